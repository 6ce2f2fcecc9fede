import type { Accounts } from '../accounts/accounts.ts';
import type { Caller } from '../accounts/caller.ts';

export interface EventStream {
  response: Response;
  /** `data` must hold no line break, which JSON never does. */
  send(data: string, event?: string): void;
  close(): void;
}

// Shorter than the idle timeout of any proxy in common use.
const KEEP_ALIVE_MS = 10_000;
// A client that has stopped reading is dropped before it costs more than this.
const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

/** Server-sent events that last no longer than the caller's credential. `onClose` runs once, however it ends. */
export function openEventStream(accounts: Accounts, caller: Caller, onClose: () => void): EventStream {
  const watch = accounts.watch(caller);
  const keepAlive = setInterval(() => write(': keep-alive\n\n'), KEEP_ALIVE_MS);
  let sink: ReadableStreamDefaultController<Uint8Array> | undefined;

  function end(): void {
    if (!sink) return;
    sink = undefined;
    clearInterval(keepAlive);
    watch.stop();
    onClose();
  }

  function close(): void {
    sink?.close();
    end();
  }

  function write(text: string): void {
    sink?.enqueue(Buffer.from(text));
    if ((sink?.desiredSize ?? 0) < 0) close();
  }

  const body = new ReadableStream<Uint8Array>(
    {
      start(controller) {
        sink = controller;
      },
      cancel: end,
    },
    new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES }),
  );
  watch.signal.addEventListener('abort', close);
  write(': open\n\n');

  const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
  return {
    response: new Response(body, { headers }),
    send: (data, event) => write(`${event ? `event: ${event}\n` : ''}data: ${data}\n\n`),
    close,
  };
}
