import type { ClientMessage } from '../rfb/client-messages.ts';

const CLICK_BUTTONS = 0b0000111;
const WHEEL_BUTTONS = 0b1111000;

const none = () => ({ keys: 0, clicks: 0, scrolls: 0, moves: 0 });

/** How busy a driver is. It keeps no key and no place. */
export function createInputCounter() {
  let counts = none();
  let buttons = 0;

  return {
    count(message: ClientMessage): void {
      if (message.type === 'key' && message.down) counts.keys++;
      if (message.type !== 'pointer') return;
      const pressed = message.buttons & ~buttons;
      if (pressed & CLICK_BUTTONS) counts.clicks++;
      else if (pressed & WHEEL_BUTTONS) counts.scrolls++;
      else if (message.buttons === buttons) counts.moves++;
      buttons = message.buttons;
    },

    /** What has happened since the last time, if anything has. */
    takeCounts() {
      const taken = counts;
      counts = none();
      return Object.values(taken).some(Boolean) ? taken : undefined;
    },
  };
}
