// One step of a run: its tool call, and the waits for people and limits that may come between.
import { WheelhouseError } from '../base/errors.ts';
import { pause } from '../base/waiting.ts';
import type { Requests } from '../guard/requests.ts';
import type { Step } from '../protocol/step.ts';
import type { Control } from '../screens/lease.ts';
import type { Notice } from './run-records.ts';
import { isRepeatable } from './step-kinds.ts';
import type { CallOptions, CallOutcome, ToolCalls } from './tool-calls.ts';

const LEASE_POLL_MS = 250;
const RESTART_WAIT_MS = 2000;
const MAX_RESTART_WAITS = 5;

export interface StepDeps {
  tools: ToolCalls;
  requests: Requests;
  control: Control;
}

export interface StepRun {
  /** Notes that a call is about to be made, and gives its options. Throws if the run is not to go on. */
  beforeCall(): Promise<CallOptions>;
  afterCall(outcome: CallOutcome): void;
  showPause(notice: Notice): Promise<void>;
  /** Notes that no call is under way. `awaits` is a request that the step has made and must not make again. */
  park(notice: Notice | undefined, awaits?: string): Promise<void>;
  /** Aborts when the run is cancelled, or the hub shuts down. */
  signal: AbortSignal;
  awaits?: string;
  /** If true, a repeat could act on the site twice, although the step is of a kind that can be repeated. */
  sendsData: boolean;
}

const cutOffByTakeover = () =>
  new WheelhouseError('outcome_unknown', 'A person took the wheel while the step was under way.');

/** Resolves with the step's last call. Only a call that is known to have done nothing, or nothing lasting, is repeated. */
export async function performStep(step: Step, run: StepRun, { tools, requests, control }: StepDeps) {
  let { awaits } = run;
  let restartWaits = 0;
  const waitingFor = async (id: string): Promise<Notice> => ({
    code: 'approval_pending',
    message: (await requests.get(id))?.summary ?? '',
    request_id: id,
  });
  for (;;) {
    let shown: Promise<void> | undefined;
    // A call waits a while for a decision before it answers, and the run is paused from the start of that.
    const onPending = (id: string) => {
      shown = waitingFor(id)
        .then(run.showPause)
        .catch(() => undefined);
    };
    const options = { ...(await run.beforeCall()), onPending };
    const outcome = await (awaits
      ? tools.call('ask_human', { action: 'wait', request_id: awaits }, options)
      : tools.perform(step, options));
    run.afterCall(outcome);
    await shown;
    const { error, begun } = outcome;
    if (!error) return outcome;
    const { request_id: requestId, retry_after_seconds: retryAfter, held_request: heldRequest } = error.details;

    if (error.code === 'approval_pending' && typeof requestId === 'string') {
      // A click whose request is held has been made. Anything else that waits for an approval has not.
      if (heldRequest || step.action === 'ask_human') awaits = requestId;
      await run.park(await waitingFor(requestId), awaits);
      await requests.waitFor(requestId, Number.POSITIVE_INFINITY, run.signal, ({ state }) => state !== 'pending');
    } else if (error.code === 'human_in_control') {
      if (begun && !awaits && (run.sendsData || !isRepeatable(step))) return { ...outcome, error: cutOffByTakeover() };
      await run.park({ code: error.code, message: `${error.details.controller} has the wheel.` }, awaits);
      do await pause(LEASE_POLL_MS, run.signal);
      while (await control.current(options.browserId));
    } else if (!begun && typeof retryAfter === 'number') {
      await run.park(undefined, awaits);
      await pause(retryAfter * 1000, run.signal);
    } else if (!begun && error.code === 'unavailable' && restartWaits++ < MAX_RESTART_WAITS) {
      await run.park(undefined, awaits);
      await pause(RESTART_WAIT_MS, run.signal);
    } else {
      return { ...outcome, begun: begun || awaits !== undefined };
    }
  }
}
