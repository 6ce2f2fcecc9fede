/** Settles as `work` does, or rejects with the signal's reason first. The work itself is not stopped. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}

/** Settles as `work` does, or rejects with `timeoutError()` after `ms`. The work itself is not stopped. */
export function within<T>(work: Promise<T>, ms: number, timeoutError: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(timeoutError()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Rejects with the signal's own reason, which `timers/promises` would wrap. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  return signal ? untilAborted(elapsed, signal).finally(() => clearTimeout(timer)) : elapsed;
}

/** The wait before the next try: `firstMs` after one failure, doubling up to `maxMs`. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** Math.max(0, failures - 1), maxMs);
}

/**
 * Aborts with `signal`, or after `ms`. Use this for `AbortSignal.timeout` inside `AbortSignal.any`: nothing holds that
 * timeout there, so a garbage collection can take it, and it then never fires.
 */
export function withTimeout(signal: AbortSignal, ms: number): AbortSignal {
  const controller = new AbortController();
  const timer = setTimeout(() => end(new DOMException('The time is up.', 'TimeoutError')), ms).unref();
  const follow = () => end(signal.reason);
  function end(reason: unknown): void {
    clearTimeout(timer);
    signal.removeEventListener('abort', follow);
    controller.abort(reason);
  }
  if (signal.aborted) follow();
  else signal.addEventListener('abort', follow);
  return controller.signal;
}
