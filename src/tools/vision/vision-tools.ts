import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { MOUSE_BUTTONS } from '../../protocol/step.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool, type Tool } from '../tool.ts';

const button = z.enum(MOUSE_BUTTONS).optional();

const move = defineTool({
  name: 'browser_mouse_move_xy',
  description: 'Move the mouse to a point, in CSS pixels of the viewport as a screenshot shows it.',
  input: { x: z.number(), y: z.number(), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Move the mouse' }) },
  audit: { arguments: ['x', 'y'] },
  run: async ({ x, y, snapshot }, { send }) => actionReply(await send(commands.mouseMove, { to: { x, y }, snapshot })),
});

const click = defineTool({
  name: 'browser_mouse_click_xy',
  description: 'Click at a point of the viewport; says what was there and what changed.',
  input: {
    x: z.number(),
    y: z.number(),
    button,
    clickCount: z.number().multipleOf(1).min(1).max(10).optional(),
    delay: z.number().min(0).max(10_000).optional().describe('Milliseconds to hold the button'),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Click at a point' }) },
  audit: { arguments: ['x', 'y', 'button', 'clickCount'] },
  run: async ({ x, y, button, clickCount, delay, snapshot }, { send }) =>
    actionReply(await send(commands.mouseClick, { at: { x, y }, button, count: clickCount, delayMs: delay, snapshot })),
});

const drag = defineTool({
  name: 'browser_mouse_drag_xy',
  description: 'Drag with the left button from one point of the viewport to another.',
  input: { startX: z.number(), startY: z.number(), endX: z.number(), endY: z.number(), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Drag between two points' }) },
  audit: { arguments: ['startX', 'startY', 'endX', 'endY'] },
  run: async ({ startX, startY, endX, endY, snapshot }, { send }) =>
    actionReply(await send(commands.mouseDrag, { from: { x: startX, y: startY }, to: { x: endX, y: endY }, snapshot })),
});

const buttonTool = (down: boolean) =>
  defineTool({
    name: down ? 'browser_mouse_down' : 'browser_mouse_up',
    description: `${down ? 'Press and hold' : 'Release'} a mouse button where the mouse is.`,
    input: { button, ...ACTION_ARGUMENTS },
    access: { effect: 'act' },
    policy: { checks: 'input', intent: () => ({ sentence: `${down ? 'Press' : 'Release'} a mouse button` }) },
    audit: { arguments: ['button'] },
    run: async (args, { send }) => actionReply(await send(commands.mouseButton, { ...args, down })),
  });

// Past any page's end. A turn that overflows Chromium's numbers leaves the tab's wheel stuck for good.
const MAX_TURN = 100_000_000;
const bounded = (pixels: number) => Math.max(-MAX_TURN, Math.min(pixels, MAX_TURN));

const wheel = defineTool({
  name: 'browser_mouse_wheel',
  description: 'Turn the wheel where the mouse is, by pixels; returns what came into view.',
  input: { deltaX: z.number().optional(), deltaY: z.number().optional(), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Turn the mouse wheel' }) },
  audit: { arguments: ['deltaX', 'deltaY'] },
  run: async ({ deltaX = 0, deltaY = 0, snapshot }, { send }) =>
    actionReply(await send(commands.mouseWheel, { by: { x: bounded(deltaX), y: bounded(deltaY) }, snapshot })),
});

export const visionTools: readonly Tool[] = [move, click, drag, buttonTool(true), buttonTool(false), wheel];
