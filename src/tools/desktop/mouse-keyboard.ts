import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { secretsNamedIn } from '../../protocol/secret-placeholder.ts';
import type { ClientMessage } from '../../screens/rfb/client-messages.ts';
import { parseChord, pressKeys } from '../../screens/rfb/keysyms.ts';
import { pressChords, typeText } from '../../screens/rfb/typing.ts';
import { defineTool } from '../tool.ts';
import {
  coordinateSchema,
  type OnScreen,
  onScreen,
  requireOnScreen,
  SCREEN_SERVICES,
  vncTypeSchema,
} from './on-screen.ts';

const BUTTONS = ['left', 'middle', 'right', 'wheel_up', 'wheel_down', 'wheel_left', 'wheel_right'] as const;
const DRAG_STEPS = 10;
// Programs merge pointer moves that come at once, and would see a drag as a jump.
const DRAG_STEP_MS = 15;

const MAY_DROP =
  'This VNC server has no Unicode clipboard, and may drop characters that its keyboard lacks. Check the screen.';

interface Point {
  x: number;
  y: number;
}

const pointer = ({ x, y }: Point, buttons = 0): ClientMessage => ({ type: 'pointer', buttons, x, y });

async function drag({ client, signal }: OnScreen, from: Point, to: Point, buttons: number, modifiers: number[]) {
  const keys = pressKeys(modifiers);
  let at = from;
  const release = () => client.send(pointer(at), ...keys.slice(modifiers.length));
  // An abort closes the connection, and a server would leave the button down.
  signal.addEventListener('abort', release);
  client.send(...keys.slice(0, modifiers.length), pointer(from), pointer(from, buttons));
  for (let step = 1; step <= DRAG_STEPS; step++) {
    await pause(DRAG_STEP_MS, signal);
    const along = (axis: keyof Point) => Math.round(from[axis] + ((to[axis] - from[axis]) * step) / DRAG_STEPS);
    at = { x: along('x'), y: along('y') };
    client.send(pointer(at, buttons));
  }
  await pause(DRAG_STEP_MS, signal);
  signal.removeEventListener('abort', release);
  release();
}

export const desktopMouseClick = defineTool({
  name: 'desktop_mouse_click',
  description:
    'Click at a point of the screen. Also moves the pointer (clicks 0), turns the wheel, and drags (to_x, to_y).',
  input: {
    vnc_type: vncTypeSchema,
    x: coordinateSchema,
    y: coordinateSchema,
    button: z.enum(BUTTONS).default('left'),
    clicks: z.number().int().min(0).max(50).default(1).describe('2 for a double click; for the wheel, its notches'),
    modifiers: z
      .array(z.enum(['Shift', 'Control', 'Alt', 'Meta']))
      .max(4)
      .default([]),
    to_x: coordinateSchema.optional(),
    to_y: coordinateSchema.optional(),
  },
  format: 'json',
  access: { effect: 'act', services: SCREEN_SERVICES },
  policy: {
    checks: 'target',
    intent: ({ x, y, to_x }) => ({
      sentence: `${to_x === undefined ? 'Click at' : 'Drag from'} (${x}, ${y}) on the screen`,
    }),
  },
  audit: { arguments: ['vnc_type', 'x', 'y', 'button', 'clicks', 'modifiers', 'to_x', 'to_y'] },
  async run({ vnc_type, x, y, button, clicks, modifiers, to_x, to_y }, context) {
    if ((to_x === undefined) !== (to_y === undefined)) {
      throw new WheelhouseError('invalid_argument', 'A drag needs both to_x and to_y.', {
        next: 'Pass both, or neither.',
      });
    }
    const from = { x, y };
    const to = to_x === undefined || to_y === undefined ? undefined : { x: to_x, y: to_y };
    const buttons = 1 << BUTTONS.indexOf(button);
    const held = modifiers.flatMap(parseChord);
    return onScreen(context, vnc_type, 'act', async (target) => {
      for (const point of [from, to ?? from]) requireOnScreen(point, target.client.size);
      const presses = Array.from({ length: clicks }, () => [pointer(from, buttons), pointer(from)]).flat();
      if (to) await drag(target, from, to, buttons, held);
      else target.client.send(...pressKeys(held, [pointer(from), ...presses]));
      await target.client.flush();
      return { json: { success: true, ...(to ?? from) } };
    });
  },
});

export const desktopKeyboardType = defineTool({
  name: 'desktop_keyboard_type',
  description:
    'Type text, in any script, into whatever has the focus. A newline is Enter, and a tab is Tab. A line with more than ASCII may go in by the clipboard.',
  input: {
    vnc_type: vncTypeSchema,
    text: z
      .string()
      .min(1)
      .max(5000)
      .regex(/^(?:[\t\n\r]|[^\p{Cc}\p{Cs}])*$/u, 'No key types a control character: use desktop_special_key'),
  },
  format: 'json',
  access: { effect: 'act', services: SCREEN_SERVICES },
  policy: {
    checks: 'target',
    // Nothing tells whether the focus is in a password field or a terminal.
    intent: ({ text }) => ({ sentence: 'Type on the screen', content: text, concealed: true }),
  },
  audit: { arguments: ['vnc_type'] },
  async run({ vnc_type, text }, context) {
    if (secretsNamedIn(text).length > 0) {
      throw new WheelhouseError('invalid_argument', 'A stored secret is typed only into a page of its own origins.', {
        next: 'Use browser_type, which knows the origin of the field.',
      });
    }
    return onScreen(context, vnc_type, 'act', async (keyboard) => {
      const { sure } = await typeText(keyboard, text);
      return { json: { success: true, characters: [...text].length, ...(!sure && { warning: MAY_DROP }) } };
    });
  },
});

export const desktopSpecialKey = defineTool({
  name: 'desktop_special_key',
  description: 'Press a key or a chord, such as Enter, Escape, F5, PageDown or Control+Shift+t.',
  input: {
    vnc_type: vncTypeSchema,
    key: z.string().min(1).max(100),
    times: z.number().int().min(1).max(100).default(1),
  },
  format: 'json',
  access: { effect: 'act', services: SCREEN_SERVICES },
  policy: {
    checks: 'target',
    // A single character is typed text, which is never journalled.
    intent: ({ key }) =>
      [...key].length > 1
        ? { sentence: `Press ${key} on the screen` }
        : { sentence: 'Press a key on the screen', content: key, concealed: true },
  },
  audit: { arguments: ['vnc_type', 'times'] },
  async run({ vnc_type, key, times }, context) {
    const chord = parseChord(key);
    return onScreen(context, vnc_type, 'act', async (keyboard) => {
      await pressChords(keyboard, Array<number[]>(times).fill(chord));
      return { json: { success: true } };
    });
  },
});
