import type { Frame } from 'playwright-core';
import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { untilAborted } from '../../base/waiting.ts';
import type { Command } from '../../protocol/command.ts';
import type { Outcome, outcomeSchema } from '../../protocol/commands/actions.ts';
import type { Handler } from '../call.ts';
import type { SessionParts } from '../session/feature.ts';
import type { RequestWatch } from '../session/requests.ts';
import { urlOf } from '../session/tab.ts';
import type { TabCall, TabCommandOptions } from '../session/tab-command.ts';
import type { PageView, Point } from '../view/page-view.ts';
import { failIfUnreachable } from './arrival.ts';
import { noticePrompt } from './browser-prompt.ts';
import { outcomeOf } from './outcome.ts';
import { settle } from './settle.ts';

/** One action in progress on one tab. */
export interface Acting extends TabCall {
  session: SessionParts;
  view: PageView;
  /** What has been done so far. It is the reply's first line, also when a dialog cuts the action short. */
  done: string;
  /** The reply also shows what came into view. */
  scrolled: boolean;
  /** When the first input was sent. */
  readonly since: number | undefined;
  /** What the last wait left unfinished. */
  readonly pending: string[];
  /** Sends input, unless the call has been interrupted, and watches what it sets off in the tab and in `frame`. */
  input<T>(send: () => Promise<T>, frame?: Frame): Promise<T>;
  /** Waits for what the input so far has set off. */
  settle(): Promise<void>;
  /** Where the viewport's corner is on the screen. Asked for once. */
  screenOrigin(): Promise<Point>;
  /** Waits for an answer of the page, but not past an interruption. */
  ask<T>(question: Promise<T>): Promise<T>;
}

/** A command that sends input uses `perform`; one that only looks may use this alone. */
export function beginActing(session: SessionParts, on: TabCall): Acting & { end(): void } {
  const { tab, signal, call } = on;
  const frames = new Set<Frame>();
  let watch: { requests: RequestWatch; since: number } | undefined;
  const view = session.views.of(tab.page);
  let origin: Promise<Point> | undefined;
  let unsettled = false;
  let pending: string[] = [];

  return {
    ...on,
    session,
    view,
    done: '',
    scrolled: false,
    get since() {
      return watch?.since;
    },
    get pending() {
      return pending;
    },
    screenOrigin() {
      origin ??= view.call('viewport').catch(() => ({ x: 0, y: 0 }));
      return origin;
    },
    ask: (question) => untilAborted(question, signal),
    async input(send, frame) {
      signal.throwIfAborted();
      watch ??= { requests: tab.requests.watch(), since: Date.now() };
      unsettled = true;
      if (frame) frames.add(frame);
      return untilAborted(send(), signal);
    },
    async settle() {
      if (!watch || !unsettled) return;
      unsettled = false;
      pending = await settle({ ...watch, tab, frames, signal, notices: session.notices, deadline: call.deadline });
    },
    end: () => watch?.requests.stop(),
  };
}

/** Runs `work`, waits for what it started, and makes the account of it. */
export async function perform(
  session: SessionParts,
  on: TabCall,
  snapshot: boolean | undefined,
  work: (acting: Acting) => Promise<void>,
): Promise<Outcome> {
  const { tab, signal, call } = on;
  const before = { url: urlOf(tab), at: Date.now() };
  const acting = beginActing(session, on);
  try {
    await work(acting);
    await acting.settle();
    failIfUnreachable(acting);
    await noticePrompt(acting);
    return await outcomeOf(acting, before, snapshot !== false);
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    const dialogOpened = cause instanceof WheelhouseError && cause.code === 'dialog_open';
    // A dialog, or a tab that closes itself, is a result of the input and no failure of it.
    if (acting.since === undefined || call.signal.aborted || !(dialogOpened || tab.page.isClosed())) throw error;
    const outcome = await outcomeOf(acting, before, false);
    // Tabs also close when the browser dies.
    if (!session.context.browser()?.isConnected()) throw error;
    return outcome;
  } finally {
    acting.end();
  }
}

export function onAction<Params extends z.ZodType<{ snapshot?: boolean }>>(
  session: SessionParts,
  command: Command<Params, typeof outcomeSchema>,
  options: Partial<TabCommandOptions<z.output<Params>>>,
  work: (acting: Acting, params: z.output<Params>) => Promise<void>,
): Handler {
  return session.onTab(command, { use: 'act', ...options }, (params, on) =>
    perform(session, on, params.snapshot, (acting) => work(acting, params)),
  );
}
