import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { defineActionTool, TARGET_ALIASES, targetOf, targetShape } from './action-tool.ts';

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
  unlistedArguments: TARGET_ALIASES,
  journalled: ['target', 'button', 'doubleClick', 'modifiers'],
  sentence: 'Click an element',
  act: (args, { send }) => send(commands.click, { ...args, target: targetOf(args), count: args.doubleClick ? 2 : 1 }),
});

export const hover = defineActionTool({
  name: 'browser_hover',
  description: 'Move the mouse over `target`.',
  input: targetShape,
  unlistedArguments: TARGET_ALIASES,
  journalled: ['target'],
  sentence: 'Hover over an element',
  act: (args, { send }) => send(commands.hover, { ...args, target: targetOf(args) }),
});

export const drag = defineActionTool({
  name: 'browser_drag',
  description: 'Drag one element onto another.',
  input: {
    startTarget: targetShape.target,
    endTarget: targetShape.target,
    startRef: targetShape.ref,
    endRef: targetShape.ref,
    startElement: targetShape.element,
    endElement: targetShape.element,
  },
  unlistedArguments: ['startRef', 'endRef', 'startElement', 'endElement'],
  journalled: ['startTarget', 'endTarget'],
  sentence: 'Drag an element',
  act: ({ startTarget, startRef, endTarget, endRef, snapshot }, { send }) =>
    send(commands.drag, {
      from: targetOf({ target: startTarget, ref: startRef }, 'startTarget'),
      to: targetOf({ target: endTarget, ref: endRef }, 'endTarget'),
      snapshot,
    }),
});

export const scroll = defineActionTool({
  name: 'browser_scroll',
  description:
    'Scroll the page, or the scroller that `target` is or lies in, and return what came into view. With only a `target` that does not scroll, brings it into view.',
  input: {
    ...targetShape,
    direction: z.enum(commands.SCROLL_DIRECTIONS).optional().describe('Default down'),
    amount: z.number().positive().optional().describe('Pixels; default most of one view'),
  },
  unlistedArguments: TARGET_ALIASES,
  journalled: ['target', 'direction', 'amount'],
  sentence: 'Scroll',
  act: ({ target, ref, direction, amount, snapshot }, { send }) =>
    send(commands.scroll, { target: target ?? ref, direction, pixels: amount, snapshot }),
});
