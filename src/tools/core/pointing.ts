import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import {
  defineActionTool,
  elementSchema,
  optionalTargetShape,
  TARGET_ALIASES,
  targetSchema,
  targetShape,
} from './action-tool.ts';

export const click = defineActionTool({
  name: 'browser_click',
  description:
    'Click `target`: a ref such as e12, or a unique selector (CSS, text=Save). Like every action, it scrolls, waits for what it started and returns what changed, so no snapshot need follow.',
  input: {
    ...targetShape,
    doubleClick: z.boolean().optional(),
    button: z.enum(commands.MOUSE_BUTTONS).optional(),
    modifiers: z.array(z.enum(commands.MODIFIERS)).optional(),
  },
  ...TARGET_ALIASES,
  journalled: ['target', 'button', 'doubleClick', 'modifiers'],
  sentence: 'Click an element',
  act: (args, { send }) => send(commands.click, { ...args, count: args.doubleClick ? 2 : 1 }),
});

export const hover = defineActionTool({
  name: 'browser_hover',
  description: 'Move the mouse over `target`.',
  input: targetShape,
  ...TARGET_ALIASES,
  journalled: ['target'],
  sentence: 'Hover over an element',
  act: (args, { send }) => send(commands.hover, args),
});

export const drag = defineActionTool({
  name: 'browser_drag',
  description: 'Drag one element onto another.',
  input: {
    startTarget: targetSchema,
    endTarget: targetSchema,
    startElement: elementSchema,
    endElement: elementSchema,
  },
  unlistedArguments: ['startElement', 'endElement'],
  olderArguments: { startRef: 'startTarget', endRef: 'endTarget' },
  journalled: ['startTarget', 'endTarget'],
  sentence: 'Drag an element',
  act: ({ startTarget, endTarget, snapshot }, { send }) =>
    send(commands.drag, { from: startTarget, to: endTarget, snapshot }),
});

export const scroll = defineActionTool({
  name: 'browser_scroll',
  description:
    'Scroll the page, or the scroller that `target` is or lies in, and return what came into view. With only a `target` that does not scroll, brings it into view.',
  input: {
    ...optionalTargetShape,
    direction: z.enum(commands.SCROLL_DIRECTIONS).optional().describe('Default down'),
    amount: z.number().positive().optional().describe('Pixels; default most of one view'),
  },
  ...TARGET_ALIASES,
  journalled: ['target', 'direction', 'amount'],
  sentence: 'Scroll',
  act: ({ target, direction, amount, snapshot }, { send }) =>
    send(commands.scroll, { target, direction, pixels: amount, snapshot }),
});
