import type { SessionDeps } from '../../session/feature.ts';
import { beforeClosing, type Contexts } from './contexts.ts';
import { CdpError, type Params, Refusal, type TargetInfo } from './messages.ts';
import type { Stalls } from './stalls.ts';
import type { TabUse } from './tab-use.ts';
import type { ClientSession, Targets } from './targets.ts';

interface Command {
  method: string;
  params: Params;
  on: ClientSession;
  /** Sends the command on to Chromium, by default as it came. */
  forward(params?: Params): Promise<Params>;
}

type Handler = (command: Command) => Params | Promise<Params>;

interface Deps {
  session: SessionDeps;
  targets: Targets;
  contexts: Contexts;
  tabUse: TabUse;
  stalls: Stalls;
  stagedPaths(given: unknown): Promise<string[]>;
  hearDownloads(on: ClientSession, wanted: boolean): void;
  leave(): void;
}

// Chromium repeats each event for every session.
const MAX_SESSIONS = 500;

const SENDS_INPUT = /^(Input\.|Page\.(navigate|reload|bringToFront))/;
const CHANGES_PAGE =
  /^(Runtime\.(evaluate|callFunctionOn)|DOM\.(set|remove|focus)|Page\.(setDocumentContent|handleJavaScriptDialog)|WebMCP\.invokeTool)/;
const ANSWERS_REQUEST = /^Fetch\.(continue|fail|fulfill)/;

/** Chromium gets the parsed form, so no spelling means something else to it. */
function webAddress(method: string, given: unknown): string {
  const url = URL.parse(String(given));
  if (!url) throw new CdpError('Cannot navigate to invalid URL');
  if (/^((https?|data):|blob:https?:|about:blank($|[?#]))/.test(url.href)) return url.href;
  throw new Refusal(`${method} is refused for this address. Only http:, https:, data: and about:blank can be opened.`);
}

function requireFlat({ method, params }: Command): void {
  if (params.flatten !== true) throw new Refusal(`${method} needs flatten: true.`);
}

/** The allowed commands that are checked, changed or answered here. Returns the function that runs any allowed one. */
export function createCommands(deps: Deps): Handler {
  const { session, targets, contexts, tabUse, stalls } = deps;
  const { host, tabs } = session;

  function requireRoomForSession(): void {
    if (targets.sessionCount() >= MAX_SESSIONS) throw new CdpError(`A client may have ${MAX_SESSIONS} sessions.`);
  }

  async function closePage(pageId: string | undefined, { forward }: Command): Promise<Params> {
    await beforeClosing(session, [tabUse.tabOf(pageId) ?? []].flat());
    return forward();
  }

  /** Chromium dismisses the dialog of a tab that loses the screen. */
  const unlessDialog: Handler = ({ forward }) => (tabs.list().some(({ dialog }) => dialog) ? {} : forward());

  const handlers: Record<string, Handler> = {
    'Browser.close'() {
      setImmediate(deps.leave);
      return {};
    },
    // The window fills the live screen, and stays there. A viewport is emulated inside it.
    'Browser.setWindowBounds': () => ({}),
    'Browser.setContentsSize': () => ({}),
    // Every download goes to the browser's files.
    'Browser.setDownloadBehavior'({ params, on }) {
      deps.hearDownloads(on, params.eventsEnabled === true);
      return {};
    },
    'Page.setDownloadBehavior': () => ({}),

    'DOM.setFileInputFiles': async ({ params, forward }) =>
      forward({ ...params, files: await deps.stagedPaths(params.files) }),
    'Input.dispatchDragEvent'({ params, forward }) {
      const data: Params = Object(params.data);
      if (data.files === undefined) return forward();
      return deps.stagedPaths(data.files).then((files) => forward({ ...params, data: { ...data, files } }));
    },
    // With this code, a key that the page does not handle would go on to Chromium's own shortcuts.
    'Input.dispatchKeyEvent': ({ params, forward }) => forward({ ...params, nativeVirtualKeyCode: undefined }),

    // A page's interception comes before the rules on requests, so they judge what it has made of a request.
    'Fetch.enable'({ on, forward }) {
      if (on.type !== 'browser') return forward();
      throw new Refusal('Fetch.enable is refused for the whole browser. Enable it for each page.');
    },
    'Fetch.continueRequest': ({ method, params, forward }) =>
      forward({ ...params, url: params.url === undefined ? undefined : webAddress(method, params.url) }),

    'Page.navigate': ({ method, params, forward }) => forward({ ...params, url: webAddress(method, params.url) }),
    'Page.bringToFront': unlessDialog,
    'Page.close': (command) => closePage(command.on.pageId, command),

    'Target.activateTarget'(command) {
      tabUse.show(targets.require(command.params).targetId);
      return unlessDialog(command);
    },
    'Target.closeTarget': (command) => closePage(targets.require(command.params).targetId, command),
    'Target.attachToTarget'(command) {
      requireFlat(command);
      requireRoomForSession();
      targets.require(command.params);
      return command.forward();
    },
    'Target.attachToBrowserTarget'({ forward }) {
      requireRoomForSession();
      return forward();
    },
    'Target.setAutoAttach'(command) {
      if (command.params.autoAttach === false) return command.forward();
      requireFlat(command);
      requireRoomForSession();
      return command.forward();
    },
    async 'Target.getTargetInfo'({ params, forward }) {
      if (params.targetId !== undefined) targets.require(params);
      return { targetInfo: targets.shown((await forward()).targetInfo as TargetInfo) };
    },
    async 'Target.getTargets'({ forward }) {
      const all = (await forward()).targetInfos as TargetInfo[];
      return { targetInfos: all.filter(targets.isVisible).map(targets.shown) };
    },

    async 'Target.createTarget'({ method, params, forward }) {
      const { browserContextId, newWindow, background, forTab, focus, hidden } = params;
      if (hidden) throw new Refusal('Target.createTarget is refused for a hidden target, which no screen would show.');
      const url = webAddress(method, params.url || 'about:blank');
      const { maxTabs } = host.spec.limits;
      if (targets.pageCount() + stalls.opening() >= maxTabs) {
        throw new CdpError(`This browser has ${maxTabs} tabs (browser.max_tabs_per_browser). Close one first.`);
      }
      const created = await stalls.whileOpening(() =>
        forward({ url, browserContextId, newWindow, background, forTab, focus }),
      );
      tabUse.act(String(created.targetId));
      return created;
    },
    async 'Target.createBrowserContext'({ params }) {
      if (params.proxyServer || params.proxyBypassList || params.originsWithUniversalNetworkAccess) {
        throw new Refusal(
          "Target.createBrowserContext is refused with a proxy or network access of its own. Set the browser's proxy_server.",
        );
      }
      return { browserContextId: await contexts.create() };
    },
    'Target.disposeBrowserContext': ({ params }) => contexts.dispose(params.browserContextId).then(() => ({})),
  };

  return (command) => {
    const { method, params, on } = command;
    if (SENDS_INPUT.test(method) || CHANGES_PAGE.test(method)) tabUse.act(on.pageId);
    if (SENDS_INPUT.test(method)) tabUse.show(on.pageId);
    if (ANSWERS_REQUEST.test(method)) stalls.answered(params.requestId);
    return handlers[method]?.(command) ?? command.forward();
  };
}
