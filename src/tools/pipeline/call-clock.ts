import { WheelhouseError } from '../../base/errors.ts';

// The worker's and the link's own deadlines come first, since they can say more.
const DEADLINE_MARGIN_MS = 250;

const timedOut = (ms: number) =>
  new WheelhouseError('timeout', `The call did not end within limits.call_timeout (${ms / 1000} s).`, {
    next: 'Check what happened before you repeat it.',
    details: { limit: 'limits.call_timeout' },
  });

export type CallClock = ReturnType<typeof startCallClock>;

/** Ends a call when its time is up. `answerEarly` replies to the caller of one that goes on past that reply. */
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

    /** Gives the work its whole time anew. The caller waits no longer for that, and may get `meanwhile` instead. */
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
const WIND_UP_MS = 1500;

/** A signal that aborts a moment after `signal` does, with the same reason: time enough for a call to wind up. */
export function watchOverdue(signal: AbortSignal) {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new AbortController();
  const begin = () => {
    timer = setTimeout(() => overdue.abort(signal.reason), WIND_UP_MS);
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
