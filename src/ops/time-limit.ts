/** Runs `work` under a signal that aborts when `outer` does, or with `timeoutError()` after `ms`. */
export async function withTimeLimit<T>(
  outer: AbortSignal,
  ms: number,
  timeoutError: () => Error,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer.throwIfAborted();
  const limit = new AbortController();
  const follow = () => limit.abort(outer.reason);
  const timer = setTimeout(() => limit.abort(timeoutError()), ms);
  outer.addEventListener('abort', follow, { once: true });
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', follow);
  }
}

/** A tool call's cancellation signal and deadline. */
export interface CallDeadline {
  signal: AbortSignal;
  deadline: number;
}

/** The time left until the deadline, less a margin for killing the command and reporting its output. */
export function workTimeoutMs({ deadline }: CallDeadline): number {
  const left = Math.min(Math.max(0, deadline - Date.now()), 86_400_000);
  return left - Math.min(2000, left / 4);
}
