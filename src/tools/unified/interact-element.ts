import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { selectorSchema } from '../../protocol/selector.ts';
import { SCROLL_DIRECTIONS } from '../../protocol/step.ts';
import { needed } from '../arguments.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { actionJson } from './replies.ts';

const SCROLL_VALUE = new RegExp(`^(${SCROLL_DIRECTIONS.join('|')})?[\\s:]*(-?\\d+)?$`);

const input = {
  action: z.enum(['click', 'type', 'hover', 'press_key', 'drag', 'scroll']),
  selector: selectorSchema.optional().describe('Must match one element. Optional for press_key and scroll'),
  value: z
    .string()
    .optional()
    .describe('type: the text. press_key: a key such as Enter. scroll: down, up, left, right, top, bottom, or pixels'),
  to: selectorSchema.optional().describe('Where a drag ends'),
  click_type: z.enum(['left', 'right', 'middle', 'double']).optional(),
  clear_first: z.boolean().optional().describe('Default true; false types after the text that is there'),
  human_like: z.boolean().optional().describe('Move the mouse along a curve, and type key by key with pauses'),
};

function scrollOf(value = '') {
  const [whole, word, number] = SCROLL_VALUE.exec(value.trim().toLowerCase()) ?? [];
  if (whole === undefined) {
    throw new WheelhouseError('invalid_argument', 'That `value` is no way to scroll.', {
      next: `Give one of ${SCROLL_DIRECTIONS.join(', ')}, a number of pixels, or both, as in "down 300".`,
    });
  }
  const pixels = number === undefined ? undefined : Number(number);
  const direction = SCROLL_DIRECTIONS.find((known) => known === word);
  return { direction: direction ?? (pixels && pixels < 0 ? 'up' : undefined), pixels: pixels && Math.abs(pixels) };
}

function interact(args: z.output<z.ZodObject<typeof input>>, { send }: ToolContext): Promise<commands.ActionResult> {
  const { action, selector, value, click_type, human_like: humanLike } = args;
  if (action === 'press_key') return send(commands.pressKey, { key: needed(value, 'value', action), target: selector });
  if (action === 'scroll') return send(commands.scroll, { target: selector, ...scrollOf(value) });
  const target = needed(selector, 'selector', action);
  switch (action) {
    case 'click':
      return send(commands.click, {
        target,
        humanLike,
        ...(click_type === 'double' ? { count: 2 } : { button: click_type }),
      });
    case 'type':
      return send(commands.typeText, {
        target,
        text: needed(value, 'value', action),
        append: args.clear_first === false,
        humanLike,
      });
    case 'hover':
      return send(commands.hover, { target, humanLike });
    case 'drag':
      return send(commands.drag, { from: target, to: needed(args.to, 'to', action), humanLike });
  }
}

export const interactElement = defineTool({
  name: 'interact_element',
  description: 'Act on one element, wait for what that started, and return what changed on the page.',
  input: { ...input, ...TAB_ARGUMENTS },
  format: 'json',
  access: { effect: 'act' },
  policy: {
    checks: 'input',
    intent: ({ action }) => ({ action: `browser_${action}`, sentence: `Interact with an element: ${action}` }),
  },
  audit: { arguments: ['action', 'selector', 'to', 'click_type', 'human_like'] },
  run: async (args, context) => actionJson(await interact(args, context)),
});
