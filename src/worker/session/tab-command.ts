import type { z } from 'zod';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { untilAborted, within } from '../../base/waiting.ts';
import type { Command } from '../../protocol/command.ts';
import type { Intent } from '../../protocol/intent.ts';
import { type Call, type Handler, handle } from '../call.ts';
import { tabClosed, watchInterruptions } from './interruptions.ts';
import type { Notices } from './notices.ts';
import { replaceBroken, revive } from './recovery.ts';
import type { Seats, Use } from './seats.ts';
import { type Tab, titleOf, urlOf } from './tab.ts';
import type { Tabs } from './tabs.ts';

const TITLE_WAIT_MS = 300;
const INTERRUPTED_ACCOUNT_MS = 5000;

export interface TabCall {
  tab: Tab;
  call: Call;
  /** Aborts as `call.signal` does, and also when a dialog opens or the tab crashes, closes or hangs. */
  signal: AbortSignal;
  /** `call.clear`, with the tab's address filled in. */
  clear(intent: Intent): Promise<void>;
}

export interface TabCommandOptions<Params> {
  /** `act` also shows the tab on the screen; `open` is an act that replaces the page. */
  use: Use;
  /** Cleared before `run`. A command that must find its target first leaves this out and calls `clear` itself. */
  intent?(params: Params): Intent;
  /** For a command that needs nothing from the page's own thread: it skips the queue and works during a dialog. */
  immediate?: boolean;
  /** Skips the queue and runs although a dialog is open, but is interrupted by the next one. */
  answersDialog?: boolean;
}

export type OnTab = <Params extends z.ZodType, Result extends z.ZodType>(
  command: Command<Params, Result>,
  options: TabCommandOptions<z.output<Params>>,
  run: (params: z.output<Params>, on: TabCall) => Promise<z.input<Result>>,
) => Handler;

interface Parts {
  tabs: Tabs;
  seats: Seats;
  notices: Notices;
  beforeEach(): void;
  afterEach(): void;
}

export function clearOn(tab: Tab, call: Call, intent: Intent): Promise<void> {
  const here = urlOf(tab);
  const url = shorten(intent.url ?? here, 4000);
  return call.clear({ ...intent, url, sentence: shorten(intent.sentence, 1000) });
}

/** Playwright's messages name the method first and end in a log. */
function fromPlaywright(error: unknown): unknown {
  const [, reason] = /^[a-z]\w+\.\w+: (?:Error: )?(.*)/.exec(messageOf(error)) ?? [];
  if (error instanceof WheelhouseError || reason === undefined) return error;
  const code = error instanceof Error && error.name === 'TimeoutError' ? 'timeout' : 'failed_precondition';
  return new WheelhouseError(code, `The browser could not do that: ${shorten(reason, 300)}`, {
    next: 'The page may have changed meanwhile. Take a snapshot, then try again.',
    cause: error,
  });
}

export function createTabCommands({ tabs, seats, notices, beforeEach, afterEach }: Parts): OnTab {
  async function withContext(error: WheelhouseError, tab: Tab): Promise<WheelhouseError> {
    const page_title = await within(titleOf(tab), TITLE_WAIT_MS, () => error).catch(() => '');
    const news = notices.take(tab);
    const details = {
      current_url: shorten(urlOf(tab), 2000),
      page_title: shorten(page_title, 200),
      ...(news.length > 0 && { notices: news }),
    };
    return error.withDetails(details);
  }

  function bringForward(tab: Tab) {
    // Chromium dismisses the dialog of a tab that loses the screen.
    if (tabs.front() !== tab && !tabs.list().some((other) => other.dialog)) void tabs.show(tab);
  }

  return (command, options, run) =>
    handle(command, async (params, call) => {
      beforeEach();
      const tab = call.tabId ? tabs.get(call.tabId) : await seats.pick(call.seat, options.use);
      const leave = options.immediate || options.answersDialog ? undefined : await tab.queue.enter(call.signal);
      const { signal, stop } = watchInterruptions(tabs, tab, call, options);
      let clearance: 'unasked' | 'refused' | 'given' = 'unasked';
      const clear = async (intent: Intent) => {
        clearance = 'refused';
        await clearOn(tab, call, intent);
        clearance = 'given';
      };
      // What a reply or an error tells of the page is a read, whatever the call was for.
      const clearAsRead = async () => {
        if (clearance === 'unasked') await clear({ action: 'browser_snapshot', sentence: 'Look at the page' });
      };
      let recovery: Promise<unknown> = Promise.resolve();
      try {
        if (call.seat) tab.lastUsedAt = Date.now();
        if (options.intent) await clear(options.intent(params));
        if (tab.restoring && options.use !== 'open') await untilAborted(tab.restoring.done, signal);
        signal.throwIfAborted();
        if (options.use !== 'read') bringForward(tab);
        const work = run(params, { tab, call, signal, clear });
        // An action makes its own account of a dialog or a close that it caused, so it gets a moment to give it.
        const result = await untilAborted(work, signal).catch((error) => {
          if (!signal.aborted || options.use === 'read' || call.signal.aborted) throw error;
          return within(work, INTERRUPTED_ACCOUNT_MS, () => error);
        });
        await clearAsRead();
        return result;
      } catch (thrown) {
        if ((clearance as string) === 'refused') throw thrown;
        let error = fromPlaywright(signal.aborted ? signal.reason : thrown);
        if (tab.crashed) throw await replaceBroken(tabs, tab, 'crashed');
        if (tab.page.isClosed()) throw tabClosed(tab);
        if (!(error instanceof WheelhouseError)) throw error;
        if (signal.aborted && (error.code === 'timeout' || call.signal.aborted)) {
          const reviving = revive(tabs, tab);
          recovery = reviving.catch(() => {});
          // Past the deadline the caller is answered first, and the next call waits in the queue for the repair.
          if (!call.signal.aborted) error = (await reviving) ?? error;
        }
        if (!call.signal.aborted) await clearAsRead();
        throw clearance === 'unasked' ? error : await withContext(error as WheelhouseError, tab);
      } finally {
        stop();
        void recovery.then(leave);
        afterEach();
      }
    });
}
