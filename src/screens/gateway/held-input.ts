import { ProtocolError } from '../../base/byte-reader.ts';
import type { ClientMessage } from '../rfb/client-messages.ts';

const MAX_HELD_KEYS = 256;

/** What a driver has left pressed or on the clipboard, so that it can be undone when the driver loses the wheel. */
export function createHeldInput() {
  const keys = new Set<number>();
  let pointer = { buttons: 0, x: 0, y: 0 };
  let filledClipboard = false;

  return {
    note(message: ClientMessage): void {
      if (message.type === 'pointer') pointer = message;
      else if (message.type === 'cutText') filledClipboard = true;
      else if (message.type === 'key' && message.down) keys.add(message.keysym);
      else if (message.type === 'key') keys.delete(message.keysym);
      if (keys.size > MAX_HELD_KEYS) throw new ProtocolError('No keyboard has that many keys held down.');
    },

    /** What a person copies inside the browser passes no viewer, so in private the clipboard is taken to be filled. */
    notePrivateInput(): void {
      filledClipboard = true;
    },

    release(): ClientMessage[] {
      const messages = [...keys].reverse().map((keysym): ClientMessage => ({ type: 'key', down: false, keysym }));
      if (pointer.buttons !== 0) messages.push({ type: 'pointer', buttons: 0, x: pointer.x, y: pointer.y });
      // What a person pasted may be a password, which the next driver could paste again.
      if (filledClipboard) messages.push({ type: 'cutText', extended: false, body: Buffer.alloc(0) });
      keys.clear();
      pointer = { buttons: 0, x: 0, y: 0 };
      filledClipboard = false;
      return messages;
    },
  };
}
