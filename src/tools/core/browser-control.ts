import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { shareAudienceOf } from '../../browsers/access.ts';
import { type Browser, DEFAULT_BROWSER, shownStateOf } from '../../browsers/browser.ts';
import { browserNameSchema } from '../../protocol/api/browsers.ts';
import { listTabs } from '../../protocol/commands/tabs.ts';
import { type LaunchOptions, launchOptionsSchema } from '../../protocol/launch.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { copyBrowser } from './copy-browser.ts';

const ACTIONS = ['start', 'stop', 'list', 'get_state', 'reattach', 'remove'] as const;
const MAX_LISTED = 100;
const STILL_COPYING = 'The copy goes on. Use it once get_state shows it running. If it fails, it is removed.';

const SERVICES = ['browsers', 'screens', 'accounts', 'publicUrl'] as const;
type Context = ToolContext<(typeof SERVICES)[number]>;

const SENTENCES: Record<(typeof ACTIONS)[number], string> = {
  start: 'Start a browser',
  stop: 'Stop the browser',
  list: 'List the browsers',
  get_state: "Read the browser's state",
  reattach: 'Reattach to the browser',
  remove: 'Remove the browser',
};

function summaryOf(browser: Browser) {
  const { id, name, stateReason, persistent, headless } = browser;
  return { browser_id: id, name, state: shownStateOf(browser), reason: stateReason ?? undefined, persistent, headless };
}

/** Finds the browser without creating the default one, and refuses if a person has the wheel. */
async function existing(idOrName: string | undefined, need: 'watch' | 'own', context: Context): Promise<Browser> {
  return context.browser((await context.services.browsers.existing(context.caller, idOrName, need)).id);
}

/** Absent where policy keeps the caller from listing tabs. */
async function tabsOf({ send }: Context) {
  try {
    return (await send(listTabs, {})).tabs;
  } catch (error) {
    if (error instanceof WheelhouseError && error.code === 'permission_denied') return undefined;
    throw error;
  }
}

async function stateOf(browserId: string, context: Context) {
  const { browsers, screens, accounts, publicUrl } = context.services;
  const browser = await browsers.existing(context.caller, browserId, 'watch');
  const { health, parts, options } = await browsers.view(browser, 'own');
  const running = shownStateOf(browser) === 'running' && health !== 'red';
  const secrets = await accounts.secrets.names(context.caller.account);
  return {
    ...summaryOf(browser),
    health,
    failing_parts:
      health === 'green'
        ? undefined
        : parts
            .filter(({ state }) => state !== 'running')
            .map(({ name, state, last_failure }) => ({ name, state, last_failure })),
    options: Object.keys(options).length > 0 ? options : undefined,
    controller: (await screens.control.current(browserId))?.holder.account.name,
    watch_url: `${publicUrl}/browsers/${browserId}`,
    tabs: running ? await tabsOf(context) : undefined,
    secrets: secrets.length > 0 ? secrets : undefined,
  };
}

async function list({ caller, services: { browsers, accounts } }: Context) {
  const bound = caller.browserId ? await browsers.existing(caller, undefined, 'watch') : undefined;
  const page = bound
    ? { items: [bound], next_cursor: null }
    : await browsers.page({ ownerId: caller.account.id, sharedWith: shareAudienceOf(caller) }, { limit: MAX_LISTED });
  const secrets = await accounts.secrets.names(caller.account);
  return {
    browsers: page.items.map(summaryOf),
    more: page.next_cursor ? `Only the first ${MAX_LISTED} are shown; GET /api/browsers pages through all.` : undefined,
    secrets: secrets.length > 0 ? secrets : undefined,
  };
}

/** Wakes the browser of that name, with a restart if its settings change, or makes it. Returns its id. */
async function start(
  name: string | undefined,
  persistent: boolean | undefined,
  options: LaunchOptions,
  context: Context,
) {
  const { caller, services } = context;
  const { browsers } = services;
  // With no name and nothing special asked for, the agent means the browser that its other calls use.
  const wantsAnother = name === undefined && persistent === false && !caller.browserId;
  const found = wantsAnother ? undefined : await browsers.find(caller, name);
  if (!found && !name?.startsWith('br_')) {
    const parsed = browserNameSchema.optional().safeParse(wantsAnother ? undefined : (name ?? DEFAULT_BROWSER));
    if (!parsed.success) throw new WheelhouseError('invalid_argument', `name: ${parsed.error.issues[0]?.message}.`);
    return (await browsers.launch(caller, { name: parsed.data, persistent: persistent ?? true, options })).id;
  }

  const browser = await existing(name, 'own', context);
  if (persistent !== undefined && persistent !== browser.persistent) {
    throw new WheelhouseError(
      'failed_precondition',
      `The browser ${browser.name} exists, with persistent ${browser.persistent}.`,
      {
        next: 'Leave `persistent` out to use it, or pick another name.',
      },
    );
  }
  const merged = { ...browser.options, ...options };
  if (isDeepStrictEqual(merged, browser.options)) return (await browsers.wake(browser.id, caller)).id;
  await browsers.reconfigure(caller, browser, { options: merged });
  return browser.id;
}

export const browserControl = defineTool({
  name: 'browser_control',
  description:
    'Manage browsers; the default one starts by itself. start: make or wake `name`. stop: sleep, keeping logins and tabs. remove: delete. list and get_state also name stored secrets, typed as {{secret:NAME}} or {{totp:NAME}}.',
  input: {
    action: z.enum(ACTIONS),
    name: z.string().min(1).max(100).optional(),
    persistent: z.boolean().optional().describe('false: deleted when stopped'),
    from: z.string().min(1).max(100).optional().describe('Browser to copy logins from'),
    sites: z.array(z.string()).optional(),
    ...launchOptionsSchema.shape,
    ...TAB_ARGUMENTS,
  },
  format: 'json',
  access: {
    effect: 'destroy',
    effectOf: ({ action }) =>
      action === 'remove' ? 'destroy' : action === 'start' || action === 'stop' ? 'act' : 'read',
    services: SERVICES,
  },
  policy: {
    checks: 'arguments',
    intent: ({ action, name, browser_id, from }) => {
      const named = browser_id ?? name;
      if (action === 'start' && from !== undefined) {
        return {
          sentence: `Copy the browser ${JSON.stringify(from)}${named ? ` as ${JSON.stringify(named)}` : ''}`,
          target: { name: action },
          alternatives: [{ action: 'browser_control', name: 'copy', note: 'with its logins' }],
        };
      }
      return { sentence: `${SENTENCES[action]}${named ? ` ${JSON.stringify(named)}` : ''}`, target: { name: action } };
    },
  },
  audit: {
    arguments: [
      'action',
      'name',
      'persistent',
      'from',
      'sites',
      ...Object.keys(launchOptionsSchema.shape).filter((key) => key !== 'proxy_server'),
    ],
  },
  async run({ action, name, persistent, from, sites, browser_id, tab_id: _, ...options }, context) {
    const { caller, services } = context;
    const named = browser_id ?? name;
    const done = (facts: object) => ({ json: { success: true, ...facts } });
    if (action === 'start' && from !== undefined) {
      const { id, copied } = await copyBrowser(from, { name: named, persistent, sites, options }, context);
      const copy = await context.browser(id);
      return done(copied ? { ...(await stateOf(id, context)), copied } : { ...summaryOf(copy), note: STILL_COPYING });
    }
    if (from !== undefined || sites !== undefined) {
      throw new WheelhouseError('invalid_argument', '`from` goes with the action "start", and `sites` with `from`.', {
        next: 'To copy a browser, give action "start" and its name as `from`.',
      });
    }
    if (action === 'list') return done(await list(context));

    if (action === 'stop' || action === 'remove') {
      const { id, name } = await existing(named, 'own', context);
      const cause = {
        caller,
        reason: `${action === 'stop' ? 'Stopped' : 'Removed'} by an agent of ${caller.account.name}.`,
      };
      if (action === 'remove') await services.browsers.remove(id, cause);
      const removed = action === 'remove' || (await services.browsers.stop(id, cause)).removed;
      return done({ browser_id: id, name, state: removed ? 'removed' : 'asleep' });
    }

    const { id } = await context.browser(action === 'start' ? await start(named, persistent, options, context) : named);
    if (action === 'reattach') await services.browsers.wake(id, caller);
    return done(await stateOf(id, context));
  },
});
