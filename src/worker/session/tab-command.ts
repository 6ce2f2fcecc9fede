import type { z } from 'zod';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { untilAborted, within } from '../../base/waiting.ts';
import type { Command } from '../../protocol/command.ts';
import { type Intent, MAX_CONTENT_CHARACTERS, type ShownAs } from '../../protocol/intent.ts';
import { type Call, type Handler, handle } from '../call.ts';
import type { Guard } from '../guard/guard.ts';
import { tabClosed, watchInterruptions } from './interruptions.ts';
import type { Notices } from './notices.ts';
import { recoverTab, recoveryEnded, replaceBroken } from './recovery.ts';
import type { Seats, Use } from './seats.ts';
import { type Tab, titleOf, urlOf } from './tab.ts';
import type { Tabs } from './tabs.ts';

const TITLE_WAIT_MS = 300;
const PAUSE_MS = 3000;
const INTERRUPTED_REPLY_MS = 5000;

export const READ_INTENT: Intent = { action: 'browser_snapshot', sentence: 'Look at the page', incidentalRead: true };

/** The options of a command that only reads its page. */
export const readOptions = (sentence: string, shownAs?: ShownAs) =>
  ({ use: 'read', intent: (): Intent => ({ shownAs, sentence }) }) as const;

export interface TabCall {
  tab: Tab;
  call: Call;
  /** Aborts as `call.signal` does, and also when a dialog opens or the tab crashes, closes or hangs. */
  signal: AbortSignal;
  /** `call.authorize`, with the tab's address filled in. */
  authorize(intent: Intent): Promise<void>;
  /** Call it before each input. It throws unless the command has been authorized. */
  beforeInput(): void;
}

export interface TabCommandOptions<Params> {
  /** `act` also shows the tab on the screen; `open` is an act that replaces the page. */
  use: Use;
  /** Authorized before `run`. A command that must find its target first leaves this out and calls `authorize` itself. */
  intent?(params: Params): Intent;
  /** For a command that needs nothing from the page's own thread: it skips the queue and works during a dialog. */
  immediate?: boolean;
  /** Skips the queue and runs although a dialog is open, but is interrupted by the next one. */
  answersDialog?: boolean;
  /** Whether a page that is unloaded since a sleep is loaded first. By default it is, unless `open` or `immediate`. */
  needsPage?(params: Params): boolean;
  /** If true, it works by the page's text and controls, and does not wait for pictures that are still loading. */
  ignoresPictures?: boolean;
}

export type OnTab = <Params extends z.ZodType, Result extends z.ZodType>(
  command: Command<Params, Result>,
  options: TabCommandOptions<z.output<Params>>,
  run: (params: z.output<Params>, on: TabCall) => Promise<z.input<Result>>,
) => Handler;

interface Deps {
  tabs: Tabs;
  seats: Seats;
  notices: Notices;
  guard: Guard;
  beforeEach(): void;
  afterEach(): void;
}

export function authorizeOn(tab: Tab, call: Pick<Call, 'authorize'>, intent: Intent): Promise<void> {
  const here = urlOf(tab);
  const url = shorten(intent.url ?? here, 4000);
  // The hub makes the last cut, after masking, so that it leaves no half of a password.
  const content = intent.content?.slice(0, 2 * MAX_CONTENT_CHARACTERS);
  return call.authorize({ ...intent, url, content, sentence: shorten(intent.sentence, 1000) });
}

/** Playwright's messages start with the method's name and end with a call log. */
function fromPlaywright(error: unknown): unknown {
  const [, reason] = /^[a-z]\w+\.\w+: (?:Error: )?(.*)/.exec(messageOf(error)) ?? [];
  if (error instanceof WheelhouseError || reason === undefined) return error;
  const code = error instanceof Error && error.name === 'TimeoutError' ? 'timeout' : 'failed_precondition';
  return new WheelhouseError(code, `The browser could not do that: ${shorten(reason, 300)}`, {
    next: 'The page may have changed meanwhile. Take a snapshot, then try again.',
    cause: error,
  });
}

/** A page that crashed, froze or vanished under an action may have acted first, so the caller must not simply repeat it. */
export function asOutcomeUnknown(error: unknown, interrupted: boolean): unknown {
  if (!(error instanceof WheelhouseError) || error.code !== 'unavailable') return error;
  const { message, details } = error;
  if (!interrupted && !details.document_left) return error;
  const next = details.document_left ? 'Take a snapshot to see where things stand.' : error.next;
  return new WheelhouseError('outcome_unknown', `${message} It may or may not have acted first.`, { next, details });
}

/** A person can open pages that no agent may, such as the browser's settings. */
function refuseInnerPage(tab: Tab): void {
  if (!showsInnerPage(tab)) return;
  throw new WheelhouseError('permission_denied', `Tab ${tab.id} shows one of the browser's own pages.`, {
    next: 'Navigate to a web address, or use another tab.',
  });
}

export const showsInnerPage = (tab: Tab) => !/^(https?|about|data|blob|chrome-error):/.test(urlOf(tab));

/** Remembers how the hub answered, because a call that it refused may be told nothing of the page. */
function authorizationFor(tab: Tab, call: Pick<Call, 'authorize'>) {
  let state: 'unasked' | 'refused' | 'given' = 'unasked';
  async function authorize(intent: Intent) {
    state = 'refused';
    await authorizeOn(tab, call, intent);
    state = 'given';
  }
  return {
    authorize,
    state: () => state,
    /** What a reply or an error tells of the page is a read, whatever the call was for. */
    async ensure() {
      if (state === 'unasked') await authorize(READ_INTENT);
    },
  };
}

export function createTabCommands({ tabs, seats, notices, guard, beforeEach, afterEach }: Deps): OnTab {
  async function pick(call: Call, use: Use): Promise<Tab> {
    const tab = call.tabId ? tabs.get(call.tabId) : await untilAborted(seats.pick(call.seat, use), call.signal);
    if (!tab.crashed || use !== 'open') return tab;
    await replaceBroken(tabs, tab, 'crashed');
    notices.add(`The page that tab ${tab.id} showed before had crashed.`, tab);
    return tabs.get(tab.id);
  }

  /** Turns a thrown error into the one that the caller sees, and recovers a tab that crashed or hangs. */
  async function explain(thrown: unknown, { tab, call, signal }: TabCall): Promise<unknown> {
    if (tab.crashed) return replaceBroken(tabs, tab, 'crashed');
    if (tab.page.isClosed()) return tabClosed(tab);
    if (!signal.aborted) return fromPlaywright(thrown);
    if (signal.reason?.code !== 'timeout') return signal.reason;
    const recovering = recoverTab(tabs, tab).catch(() => undefined);
    // Past the deadline the caller is answered first, and the next call waits in the queue for the repair.
    return call.signal.aborted ? signal.reason : ((await recovering) ?? signal.reason);
  }

  async function withContext(error: WheelhouseError, tab: Tab): Promise<WheelhouseError> {
    const title = await within(titleOf(tab), TITLE_WAIT_MS, () => error).catch(() => '');
    const news = notices.take(tab);
    return error.withDetails({
      current_url: shorten(urlOf(tab), 2000),
      page_title: shorten(title, 200),
      ...(news.length > 0 && { notices: news }),
    });
  }

  return (command, options, run) =>
    handle(command, async (params, call) => {
      beforeEach();
      const { use, intent, immediate, answersDialog } = options;
      const tab = await pick(call, use);
      const leave = immediate || answersDialog ? undefined : await tab.queue.enter(call.signal);
      const { signal, stop } = watchInterruptions(tabs, tab, call, options);
      const guarded = guard.begin(tab, call, [command.name, params]);
      const authorization = authorizationFor(tab, guarded);
      const crashedBefore = tab.crashed;
      const on = { tab, call, signal, authorize: authorization.authorize, beforeInput: guarded.beforeInput };
      try {
        // In a pause, a person may have turned to another tab.
        const outOfSight = tabs.front() !== tab || Date.now() - tab.lastUsedAt > PAUSE_MS;
        if (call.seat) tab.lastUsedAt = Date.now();
        if (intent) await on.authorize(intent(params));
        if (use !== 'open' && call.seat) refuseInnerPage(tab);
        if (use !== 'open' && !immediate) guard.refuseWhileNavigationHeld(tab);
        signal.throwIfAborted();
        if (use !== 'read' && outOfSight) tabs.show(tab);
        const work = run(params, on);
        // An action reports a dialog or a close that it caused by itself, so give it a moment to do so.
        const result = await untilAborted(work, signal).catch((error) => {
          if (!signal.aborted || use === 'read' || call.signal.aborted) throw error;
          return within(work, INTERRUPTED_REPLY_MS, () => error);
        });
        await authorization.ensure();
        return result;
      } catch (thrown) {
        if (authorization.state() === 'refused') throw thrown;
        const explained = await explain(thrown, on);
        const begun = use === 'act' && authorization.state() === 'given' && !crashedBefore;
        const error = begun ? asOutcomeUnknown(explained, signal.aborted) : explained;
        if (!(error instanceof WheelhouseError)) throw error;
        if (!call.signal.aborted) await authorization.ensure();
        throw authorization.state() === 'given' ? await withContext(error, tab) : error;
      } finally {
        stop();
        guarded.end();
        void recoveryEnded(tab).then(leave);
        afterEach();
      }
    });
}
