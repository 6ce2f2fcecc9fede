import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { defineActionTool } from '../core/action-tool.ts';
import type { Tool } from '../tool.ts';

const button = z.enum(commands.MOUSE_BUTTONS).optional();
/** Earlier releases of Playwright MCP asked for a description of the element. */
const described = { element: z.string().optional() };
const common = { toolset: 'vision', unlistedArguments: ['element'] } as const;

const move = defineActionTool({
  ...common,
  name: 'browser_mouse_move_xy',
  description: 'Move the mouse to a point, in CSS pixels of the viewport as a screenshot shows it.',
  input: { x: z.number(), y: z.number(), ...described },
  journalled: ['x', 'y'],
  sentence: 'Move the mouse',
  act: ({ x, y, snapshot }, { send }) => send(commands.mouseMove, { to: { x, y }, snapshot }),
});

const click = defineActionTool({
  ...common,
  name: 'browser_mouse_click_xy',
  description: 'Click at a point of the viewport; says what was there and what changed.',
  input: {
    x: z.number(),
    y: z.number(),
    button,
    clickCount: z.number().multipleOf(1).min(1).max(10).optional(),
    delay: z.number().min(0).max(10_000).optional().describe('Milliseconds to hold the button'),
    ...described,
  },
  journalled: ['x', 'y', 'button', 'clickCount'],
  sentence: 'Click at a point',
  act: ({ x, y, button, clickCount, delay, snapshot }, { send }) =>
    send(commands.mouseClick, { at: { x, y }, button, count: clickCount, delayMs: delay, snapshot }),
});

const drag = defineActionTool({
  ...common,
  name: 'browser_mouse_drag_xy',
  description: 'Drag with the left button from one point of the viewport to another.',
  input: { startX: z.number(), startY: z.number(), endX: z.number(), endY: z.number(), ...described },
  journalled: ['startX', 'startY', 'endX', 'endY'],
  sentence: 'Drag between two points',
  act: ({ startX, startY, endX, endY, snapshot }, { send }) =>
    send(commands.mouseDrag, { from: { x: startX, y: startY }, to: { x: endX, y: endY }, snapshot }),
});

const buttonTool = (down: boolean) =>
  defineActionTool({
    toolset: 'vision',
    name: down ? 'browser_mouse_down' : 'browser_mouse_up',
    description: `${down ? 'Press and hold' : 'Release'} a mouse button where the mouse is.`,
    input: { button },
    journalled: ['button'],
    sentence: `${down ? 'Press' : 'Release'} a mouse button`,
    act: (args, { send }) => send(commands.mouseButton, { ...args, down }),
  });

// Past any page's end. A turn that overflows Chromium's numbers leaves the tab's wheel stuck for good.
const MAX_TURN = 100_000_000;
const bounded = (pixels: number) => Math.max(-MAX_TURN, Math.min(pixels, MAX_TURN));

const wheel = defineActionTool({
  toolset: 'vision',
  name: 'browser_mouse_wheel',
  description: 'Turn the wheel where the mouse is, by pixels; returns what came into view.',
  input: { deltaX: z.number().optional(), deltaY: z.number().optional() },
  journalled: ['deltaX', 'deltaY'],
  sentence: 'Turn the mouse wheel',
  act: ({ deltaX = 0, deltaY = 0, snapshot }, { send }) =>
    send(commands.mouseWheel, { by: { x: bounded(deltaX), y: bounded(deltaY) }, snapshot }),
});

export const visionTools: readonly Tool[] = [move, click, drag, buttonTool(true), buttonTool(false), wheel];
