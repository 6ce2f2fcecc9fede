import type { Frame } from 'playwright-core';
import { untilAborted } from '../../base/waiting.ts';
import type { ActionFact } from '../../protocol/action-facts.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { RequestWatch } from '../session/requests.ts';
import type { TabCall } from '../session/tab-command.ts';
import type { PageView, Point } from '../view/page-view.ts';
import { awaitTimers, hasStartedWork, type Settling, settle } from './settle.ts';
import { createStepRecorder, type StepRecorder } from './step-recorder.ts';

/** One action in progress on one tab. */
export interface ActionContext extends TabCall {
  session: SessionDeps;
  view: PageView;
  /** Of the element that was found last. The journal names it if the action fails before its step is authorized. */
  targetLabel?: string;
  /** What has been done so far. It makes the reply's first line, also when a dialog cuts the action short. */
  facts: ActionFact[];
  readonly steps: StepRecorder;
  /** The reply also shows what came into view. */
  scrolled: boolean;
  /** The documents in which `watchAppearance` has begun to watch. */
  readonly watchedDocuments: PageView['call'][];
  /** When the first input was sent. */
  readonly since: number | undefined;
  /** What the last wait left unfinished. */
  readonly pending: string[];
  /** Sends input, unless the call was interrupted, and starts tracking what it triggers in the tab and in `frame`. */
  input<T>(send: () => Promise<T>, frame?: Frame): Promise<T>;
  /** Makes `settle` wait for the page's activity from now on, as it does after input. */
  watchPage(): void;
  /** Waits for what the input so far has triggered. With `ifBusy`, an idle page is not waited on for a frame. */
  settle(options?: { ifBusy: boolean }): Promise<void>;
  /** Waits up to `ms` for the short timers alone, in the middle of a gesture. */
  awaitTimers(ms: number): Promise<void>;
  /** Where the viewport's corner is on the screen. Asked for once. */
  screenOrigin(): Promise<Point>;
  /** Awaits a query to the page, and rejects if the call is interrupted first. */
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
  const settling = (started: Pick<Settling, 'requests' | 'since'>): Settling => ({
    ...started,
    tab,
    frames,
    signal,
    notices: session.notices,
    deadline: call.deadline,
    stealthView: session.host.spec.stealth ? view : undefined,
  });

  function watchPage(): void {
    watch ??= { requests: tab.requests.watch(), since: Date.now() };
    unsettled = true;
  }

  return {
    ...on,
    session,
    view,
    facts: [],
    steps: createStepRecorder(tab, view, session.host.masker),
    scrolled: false,
    watchedDocuments: [],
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
    watchPage,
    async input(send, frame) {
      signal.throwIfAborted();
      on.beforeInput();
      watchPage();
      if (frame) frames.add(frame);
      return untilAborted(send(), signal);
    },
    async settle(options) {
      if (!watch || !unsettled) return;
      if (options?.ifBusy && !(await hasStartedWork(settling(watch)))) return;
      unsettled = false;
      pending = await settle(settling(watch));
    },
    async awaitTimers(ms) {
      if (watch) await awaitTimers(settling(watch), Date.now() + ms);
    },
    end: () => watch?.requests.stop(),
  };
}
