import { type Command, InvalidArgumentError, Option } from 'commander';
import { counted } from '../base/counted.ts';
import { WheelhouseError } from '../base/errors.ts';
import type { BrowserView } from '../protocol/api/browsers.ts';
import { everyItem } from './as-admin.ts';
import { addCommand, print, table } from './command.ts';
import type { HubOptions } from './hub-client.ts';

interface StartOptions extends HubOptions {
  from?: string;
  sites?: string[];
  size?: { window_width: number; window_height: number };
  persistent?: boolean;
  throwAway?: boolean;
  headless?: boolean;
  browserType?: string;
  userAgent?: string;
  proxy?: string;
  stealth?: boolean;
  recordVideo?: boolean;
  locale?: string;
  timezone?: string;
  device?: string;
  testIdAttribute?: string;
}

async function load() {
  const [client, api, admin] = await Promise.all([
    import('./hub-client.ts'),
    import('../protocol/api/browsers.ts'),
    import('../protocol/api/admin.ts'),
  ]);
  return { ...client, ...api, ...admin };
}

function parseSize(text: string): StartOptions['size'] {
  const [, width, height] = /^(\d+)[x×](\d+)$/i.exec(text.trim()) ?? [];
  if (!width) throw new InvalidArgumentError('Use WIDTHxHEIGHT, such as 1920x1080.');
  return { window_width: Number(width), window_height: Number(height) };
}

const parseSites = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',')];

function rowOf(browser: BrowserView): string[] {
  const { id, name, owner, state, health, persistent, state_reason: reason } = browser;
  return [id, name, owner.name, state, health, persistent ? 'kept' : 'throw-away', reason ?? ''];
}

async function list(options: HubOptions & { all?: boolean }): Promise<void> {
  const { withAnyHub, listBrowsers, listAllBrowsers } = await load();
  const endpoint = options.all ? listAllBrowsers : listBrowsers;
  const browsers = await withAnyHub(options, (hub) =>
    everyItem(({ cursor }) => hub.call(endpoint, { query: cursor ? { cursor } : {} })),
  );
  const header = ['ID', 'NAME', 'OWNER', 'STATE', 'HEALTH', 'PROFILE', 'WHY'];
  const none = ['No browsers yet. An agent gets one with its first call; `wheelhouse browser start` makes one now.'];
  print(options, browsers, browsers.length > 0 ? table(header, browsers.map(rowOf)) : none);
}

async function copy(from: string, body: object, options: HubOptions): Promise<void> {
  const { hubClient, copyBrowser } = await load();
  const browser = await hubClient(options).call(copyBrowser, { params: { id: from }, body });
  const { copied, name, id } = browser;
  const lines = copied && [
    `${name} (${id}) is running, with ${counted(copied.cookies, 'cookie')} and the storage of ${counted(copied.origins, 'origin')}.`,
    ...copied.warnings,
  ];
  print(
    options,
    browser,
    lines ?? [`${name} (${id}) is still being filled. \`wheelhouse browser list\` shows when it runs.`],
  );
}

async function start(name: string | undefined, options: StartOptions): Promise<void> {
  const { hubClient, createBrowser, getBrowser, startBrowser, updateBrowser } = await load();
  const hub = hubClient(options);
  const given = Object.entries({
    ...options.size,
    headless: options.headless,
    browser_type: options.browserType,
    user_agent: options.userAgent,
    proxy_server: options.proxy,
    stealth_mode: options.stealth,
    record_video: options.recordVideo,
    locale: options.locale,
    timezone: options.timezone,
    device: options.device,
    test_id_attribute: options.testIdAttribute,
  }).filter(([, value]) => value !== undefined);
  const launch = Object.fromEntries(given);

  const { from, sites } = options;
  const persistent = options.persistent ?? (name !== undefined && !options.throwAway);
  if (from !== undefined) return copy(from, { name, sites, persistent, options: launch }, options);
  if (sites) {
    throw new WheelhouseError('invalid_argument', '--sites is for a copy.', { next: 'Name the original with --from.' });
  }

  const existing = name && (await hub.call(getBrowser, { params: { id: name } }).catch(() => undefined));
  let browser: BrowserView;
  if (existing && given.length > 0) {
    const body = { options: { ...existing.options, ...launch }, restart: true };
    browser = await hub.call(updateBrowser, { params: { id: existing.id }, body });
  } else if (existing || name?.startsWith('br_')) {
    browser = await hub.call(startBrowser, { params: { id: name ?? '' } });
  } else {
    browser = await hub.call(createBrowser, { body: { name, persistent, options: launch } });
  }
  print(options, browser, [`${browser.name} (${browser.id}) is running.`]);
}

export function addBrowser(program: Command): void {
  const group = program
    .command('browser')
    .description('list, start, copy, stop, restart or remove browsers, and read their logs')
    .addHelpText('after', '\nExample:\n  wheelhouse browser list');
  const add = (usage: string, description: string, example: string) =>
    addCommand(group, { usage, description, example: `browser ${example}`, json: true }).option(
      '--user <name>',
      'act as this account (default: owner)',
    );

  add('list', "list an account's browsers", 'list --all').option('--all', "list every account's").action(list);

  add('start [name]', 'wake a browser or make one; with no name, a one-off', 'start shop --size 1920x1080')
    .option('--from <browser>', 'copy the logins of this browser')
    .option('--sites <hosts>', 'with --from: only those of these sites, with commas between them', parseSites)
    .option('--size <WxH>', 'the size of its screen', parseSize)
    .addOption(
      new Option('--persistent', 'keep its profile when it stops (default with a name)').conflicts('throwAway'),
    )
    .option('--throw-away', 'remove it when it stops (default with no name)')
    .option('--headless', 'no screen')
    .option('--browser-type <type>', 'chromium, chrome or edge')
    .option('--user-agent <text>', "in place of the browser's own")
    .option('--proxy <url>', 'an upstream proxy')
    .option('--stealth', 'do not tell pages that it is automated')
    .option('--record-video', 'record video whenever it runs')
    .option('--locale <tag>', 'the language that pages see, such as de-DE')
    .option('--timezone <zone>', 'the time zone that pages see, such as Europe/Berlin')
    .option('--device <name>', 'the device that each new tab emulates, such as "Pixel 7"')
    .option('--test-id-attribute <name>', 'in place of data-testid')
    .action(start);

  add('stop <browser>', 'put a browser to sleep; a throw-away one is removed', 'stop default').action(
    async (id: string, options: HubOptions) => {
      const { withAnyHub, stopBrowser } = await load();
      const result = await withAnyHub(options, (hub) => hub.call(stopBrowser, { params: { id } }));
      print(options, result, [`${id} ${result.removed ? 'was a throw-away, and is gone' : 'is asleep'}.`]);
    },
  );

  add('restart <browser>', 'restart a browser, keeping its logins and tabs', 'restart default').action(
    async (id: string, options: HubOptions) => {
      const { hubClient, restartBrowser } = await load();
      const browser = await hubClient(options).call(restartBrowser, { params: { id } });
      print(options, browser, [`${browser.name} (${browser.id}) is running again.`]);
    },
  );

  add('remove <browser>', 'remove a browser with its logins and files', 'remove shop').action(
    async (id: string, options: HubOptions) => {
      const { withAnyHub, removeBrowser } = await load();
      const result = await withAnyHub(options, (hub) => hub.call(removeBrowser, { params: { id } }));
      print(options, result, [`${id} is gone.`]);
    },
  );

  add('logs <browser>', "print what a browser's worker, display and Chromium wrote", 'logs default --lines 50')
    .option('--lines <count>', 'how many of the last lines', '200')
    .action(async (id: string, options: HubOptions & { lines: string }) => {
      const { withAnyHub, readBrowserLogs } = await load();
      const query = { lines: options.lines };
      const logs = await withAnyHub(options, (hub) => hub.call(readBrowserLogs, { params: { id }, query }));
      print(options, logs, logs.lines);
    });
}
