import type { ClientMessage } from '../rfb/client-messages.ts';
import { isOnUsKeyboard, type PrepareKey } from '../rfb/keysyms.ts';

const MAX_WAITING = 10_000;

interface InputQueueOptions {
  prepareKey: PrepareKey | undefined;
  deliver(message: ClientMessage): void;
  onError(error: unknown): void;
}

/** Passes a driver's input on in order. A key that the screen lacks holds up the rest until it has been prepared. */
export function createInputQueue({ prepareKey, deliver, onError }: InputQueueOptions) {
  let waiting: ClientMessage[] = [];
  let draining: Promise<void> | undefined;

  const missingKeysym = (message: ClientMessage) =>
    prepareKey && message.type === 'key' && message.down && !isOnUsKeyboard(message.keysym) && message.keysym;

  async function drain(queue: ClientMessage[]): Promise<void> {
    for (let message = queue[0]; message; message = queue[0]) {
      const keysym = missingKeysym(message);
      if (keysym) await prepareKey?.(keysym);
      const wasCleared = queue !== waiting;
      if (wasCleared) return;
      queue.shift();
      deliver(message);
    }
  }

  return {
    push(message: ClientMessage): void {
      if (waiting.length === 0 && !missingKeysym(message)) deliver(message);
      else if (waiting.push(message) === 1) draining = drain(waiting).catch(onError);
    },

    /** Resolves at once, unless the viewer is so far ahead that it must wait. */
    async hasRoom(): Promise<void> {
      if (waiting.length >= MAX_WAITING) await draining;
    },

    async drained(): Promise<void> {
      if (waiting.length > 0) await draining;
    },

    clear(): void {
      waiting = [];
    },
  };
}
