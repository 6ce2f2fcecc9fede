import { chmodSync } from 'node:fs';
import { installed, startServer } from './peers.js';
import { oneByOne, refAfterName } from './session.js';

function fieldCommand({ role, ref, value }) {
  if (role === 'combobox') return ['select', `@${ref}`, value];
  return role === 'textbox' ? ['fill', `@${ref}`, value] : ['check', `@${ref}`];
}

function commandsOf({ action, url, ref, fields, file }, pathOf) {
  if (action === 'upload') return [['upload', `@${ref}`, pathOf(file)]];
  if (action === 'fill') return fields.map(fieldCommand);
  return [action === 'open' ? ['open', url] : ['click', `@${ref}`]];
}

const unescaped = (json) => json.replaceAll('\\"', '"').replaceAll('\\n', '\n');

/**
 * Its best options pull two ways, since batches and deltas are answered in long JSON. `batch` has those two, for the
 * fewest calls. `best` reads the fewest tokens: it looks and acts through `find` wherever that works.
 */
export async function startAgentBrowser({ chromium, display, variant }) {
  const program = installed(`agent-browser/bin/agent-browser-linux-${process.arch}`);
  // Its install script, which is not run, would do this.
  chmodSync(program, 0o755);
  // Its default tools lack `upload`. Tool lists are not counted.
  const client = await startServer([program, 'mcp', '--tools', 'all'], display, {
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
    AGENT_BROWSER_EXECUTABLE_PATH: chromium,
    AGENT_BROWSER_HEADED: '1',
    AGENT_BROWSER_ARGS: '--no-sandbox',
  });
  const call = (verb, args) => client.call(`agent_browser_${verb}`, args);
  const find = (locator) => call('find', { ...locator, action: 'text' });
  // `find` gives no ref, so what it has found gets a name that stands for its locator.
  const found = new Map();

  function toCall([verb, subject, value]) {
    if (verb === 'open') return [verb, { url: subject }];
    if (verb === 'upload') return [verb, { selector: subject, files: [value] }];
    if (found.has(subject)) return ['find', { ...found.get(subject), action: verb, text: value }];
    return [verb, { selector: subject, ...{ fill: { text: value }, select: { values: [value] } }[verb] }];
  }

  async function findControl({ role, words }) {
    const locator = { locator: 'role', value: role, name: words };
    await find(locator);
    const ref = `found${found.size}`;
    found.set(`@${ref}`, locator);
    return `${role} "${words}" [ref=${ref}]`;
  }

  // `find` cannot upload.
  const finds = (need, maySearch) => variant === 'best' && maySearch && !need.survey && !need.takesFile;

  async function lookForControl(need, maySearch) {
    if (variant === 'batch') return unescaped(await call('snapshot', { compact: true, delta: maySearch }));
    if (finds(need, maySearch)) return findControl(need);
    return call('snapshot', variant ? { compact: true } : {});
  }

  return {
    ...client,
    waitsByItself: false,
    clicksAtOnce: true,
    // Only the refs of its newest snapshot hold.
    voidsRefs: (need, maySearch) => need.kind === 'control' && !finds(need, maySearch),
    refPattern: refAfterName,
    async act(steps) {
      const commands = steps.flatMap((step) => commandsOf(step, client.pathOf));
      if (variant !== 'batch' || commands.length === 1) return oneByOne(call, commands.map(toCall));
      return [await call('batch', { commands, bail: true, omitCommand: true })];
    },
    async look(need, maySearch) {
      if (need.kind === 'control') return lookForControl(need, maySearch);
      if (variant && maySearch && need.kind === 'fact') return find({ locator: 'text', value: need.words });
      return call('get_text', { selector: 'body' });
    },
    wait: (text) => call('wait_for_text', { text }),
    async close() {
      await call('close');
      await client.close();
    },
  };
}
