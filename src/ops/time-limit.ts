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

/** When a tool call ends, whatever its work is doing. */
export interface CallBounds {
  signal: AbortSignal;
  deadline: number;
}

/** The time that work may take, with enough kept back to kill it and report what it had printed. */
export function timeForWork({ deadline }: CallBounds): number {
  const left = Math.min(Math.max(0, deadline - Date.now()), 86_400_000);
  return left - Math.min(2000, left / 4);
}
