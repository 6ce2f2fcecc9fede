import { Session } from 'node:inspector';

/** Longer than most agents think between two calls, which would then meet a cold heap. */
const IDLE_MS = 30_000;

/** What V8 does when memory is short: it collects all garbage, and shrinks the heap around what is left. */
function giveMemoryBack(): void {
  const session = new Session();
  session.connect();
  session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
}

/**
 * Most browsers are idle most of the time, and V8 keeps the heap of its busiest moment for as long as timers allocate
 * a little. Call the returned function whenever there is work.
 */
export function shrinkHeapWhenIdle(): () => void {
  const timer = setTimeout(giveMemoryBack, IDLE_MS).unref();
  return () => void timer.refresh();
}
