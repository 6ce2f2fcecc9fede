import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { scratchFolder } from '../machine.js';
import { browserToolCalls, connect, oneByOne, refAfterName, savedIn } from './session.js';

export const installed = (path) => join(PACKAGE_ROOT, 'bench/peers/node_modules', path);

export async function startServer([command, ...args], display, variables = {}) {
  const home = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, DISPLAY: display, ...variables };
  const client = await connect(new StdioClientTransport({ command, args, env, cwd: home, stderr: 'ignore' }));
  return { ...client, pathOf: (file) => savedIn(home, file) };
}

/** At its best: no snapshot or code in replies, no pause after an action, and `browser_find` in place of snapshots. */
export async function startPlaywrightMcp({ chromium, display, variant }) {
  const best = variant === 'best';
  const options = best ? ['--snapshot-mode=none', '--codegen=none', '--timeout-settle=0'] : [];
  const program = [process.execPath, installed('@playwright/mcp/cli.js')];
  const client = await startServer([...program, '--executable-path', chromium, '--no-sandbox', ...options], display);
  const { call } = client;
  // It cannot click a file input that is mostly clipped, so it clicks the words that the input lies over.
  const aimed = (step) => (step.action === 'upload' ? { ...step, ref: `text=${step.beside}` } : step);
  return {
    ...client,
    waitsByItself: true,
    refPattern: refAfterName,
    act: (steps) =>
      oneByOne(
        call,
        steps.flatMap((step) => browserToolCalls(aimed(step), client.pathOf)),
      ),
    look: ({ kind, words, survey }, maySearch) =>
      best && kind !== 'text' && !survey && maySearch
        ? call('browser_find', { text: words })
        : call('browser_snapshot'),
    wait: (text) => call('browser_wait_for', { text }),
    async close() {
      await call('browser_close');
      await client.close();
    },
  };
}

/** At its best: an action that is to be followed by a look brings its snapshot along. */
export async function startDevtoolsMcp({ chromium, display, variant }) {
  const program = [process.execPath, installed('chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js')];
  const options = [
    '--executablePath',
    chromium,
    '--chromeArg=--no-sandbox',
    '--no-usage-statistics',
    '--no-performance-crux',
  ];
  const client = await startServer([...program, ...options], display, { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' });
  const call = (name, args) => client.call(name, { pageId: 1, ...args });
  function toCall({ action, url, ref, fields, file }, includeSnapshot) {
    if (action === 'open') return ['navigate_page', { url }];
    if (action === 'click') return ['click', { uid: ref, includeSnapshot }];
    if (action === 'upload') return ['upload_file', { uid: ref, filePaths: [client.pathOf(file)], includeSnapshot }];
    return ['fill_form', { elements: fields.map(({ ref, value }) => ({ uid: ref, value })), includeSnapshot }];
  }
  return {
    ...client,
    // Its wait replies with a snapshot, so after a slow step it is the cheaper way to look.
    waitsByItself: false,
    refPattern: (role, name) => new RegExp(`uid=(\\w+) ${role} ${name ? `"\\s*${name}` : '(?!")'}`),
    act(steps, looking) {
      const looks = (step) => Boolean(variant === 'best' && looking && !looking.late && step === steps.at(-1));
      return oneByOne(
        call,
        steps.map((step) => toCall(step, looks(step))),
      );
    },
    look: () => call('take_snapshot'),
    wait: (text) => call('wait_for', { text: [text] }),
  };
}
