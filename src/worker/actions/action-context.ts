import type { Frame } from 'playwright-core';
import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { untilAborted } from '../../base/waiting.ts';
import type { Command } from '../../protocol/command.ts';
import type { ActionResult, actionResultSchema } from '../../protocol/commands/actions.ts';
import type { Handler } from '../call.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { RequestWatch } from '../session/requests.ts';
import { urlOf } from '../session/tab.ts';
import type { TabCall, TabCommandOptions } from '../session/tab-command.ts';
import type { PageView, Point } from '../view/page-view.ts';
import { actionResultOf } from './action-result.ts';
import { failIfUnreachable } from './arrival.ts';
import { noticePrompt } from './browser-prompt.ts';
import { settle } from './settle.ts';

/** One action in progress on one tab. */
export interface ActionContext extends TabCall {
  session: SessionDeps;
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
export function beginAction(session: SessionDeps, on: TabCall): ActionContext & { end(): void } {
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
  session: SessionDeps,
  on: TabCall,
  snapshot: boolean | undefined,
  work: (context: ActionContext) => Promise<void>,
): Promise<ActionResult> {
  const { tab, signal, call } = on;
  const before = { url: urlOf(tab), at: Date.now() };
  const context = beginAction(session, on);
  try {
    await work(context);
    await context.settle();
    failIfUnreachable(context);
    await noticePrompt(context);
    return await actionResultOf(context, before, snapshot !== false);
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    const dialogOpened = cause instanceof WheelhouseError && cause.code === 'dialog_open';
    // A dialog, or a tab that closes itself, is a result of the input and no failure of it.
    if (context.since === undefined || call.signal.aborted || !(dialogOpened || tab.page.isClosed())) throw error;
    const outcome = await actionResultOf(context, before, false);
    // Tabs also close when the browser dies.
    if (!session.context.browser()?.isConnected()) throw error;
    return outcome;
  } finally {
    context.end();
  }
}

export function onAction<Params extends z.ZodType<{ snapshot?: boolean }>>(
  session: SessionDeps,
  command: Command<Params, typeof actionResultSchema>,
  options: Partial<TabCommandOptions<z.output<Params>>>,
  work: (context: ActionContext, params: z.output<Params>) => Promise<void>,
): Handler {
  return session.onTab(command, { use: 'act', ...options }, (params, on) =>
    perform(session, on, params.snapshot, (context) => work(context, params)),
  );
}
