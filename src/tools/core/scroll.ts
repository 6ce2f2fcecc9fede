import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { SCROLL_DIRECTIONS } from '../../protocol/step.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const scroll = defineTool({
  name: 'browser_scroll',
  description:
    'Scroll the page, or the scroller that `target` is or lies in, and return what came into view. With only a `target` that does not scroll, brings it into view.',
  input: {
    target: targetSchema.optional(),
    direction: z.enum(SCROLL_DIRECTIONS).optional().describe('Default down'),
    amount: z.number().positive().optional().describe('Pixels; default most of one view'),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Scroll' }) },
  audit: { arguments: ['target', 'direction', 'amount'] },
  run: async ({ target, direction, amount, snapshot }, { send }) =>
    actionReply(await send(commands.scroll, { target, direction, pixels: amount, snapshot })),
});
