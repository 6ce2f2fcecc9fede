import { WheelhouseError } from '../../base/errors.ts';

// Lets the worker's and the link's timeouts fire first, since their errors have more detail.
const DEADLINE_MARGIN_MS = 250;

const timedOut = (ms: number) =>
  new WheelhouseError('timeout', `The call did not end within limits.call_timeout (${ms / 1000} s).`, {
    next: 'Check what happened before you repeat it.',
    details: { limit: 'limits.call_timeout' },
  });

export type CallClock = ReturnType<typeof startCallClock>;

/** Aborts a call at its deadline. `answerEarly` replies to the caller of a call that keeps running after that reply. */
export function startCallClock(
  controller: AbortController,
  timeoutMs: number,
  answerEarly: (reply: WheelhouseError) => void,
) {
  const nextDeadline = () => Date.now() + timeoutMs - DEADLINE_MARGIN_MS;
  const answerBy = nextDeadline();
  const limit = setTimeout(() => controller.abort(timedOut(timeoutMs)), timeoutMs);
  let answer: NodeJS.Timeout | undefined;

  const clock = {
    deadline: answerBy,
    answeredEarly: false,

    /** Restarts the timeout. The caller's own wait is not extended, so it may get `meanwhile` as its reply. */
    restart(meanwhile: WheelhouseError): void {
      limit.refresh();
      clock.deadline = nextDeadline();
      answer ??= setTimeout(() => {
        clock.answeredEarly = true;
        answerEarly(meanwhile);
      }, answerBy - Date.now());
    },

    stop(): void {
      clearTimeout(limit);
      clearTimeout(answer);
    },
  };
  return clock;
}

// A query cannot be cancelled, so a call that has been aborted is given up on after this long.
const CLEAN_UP_MS = 1500;

/** A signal that aborts shortly after `signal`, with the same reason, which gives a call time to clean up. */
export function abortsAfterGrace(signal: AbortSignal) {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new AbortController();
  const begin = () => {
    timer = setTimeout(() => overdue.abort(signal.reason), CLEAN_UP_MS);
  };
  if (signal.aborted) begin();
  else signal.addEventListener('abort', begin);
  return {
    signal: overdue.signal,
    stop() {
      clearTimeout(timer);
      signal.removeEventListener('abort', begin);
    },
  };
}
