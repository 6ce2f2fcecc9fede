import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { MODIFIERS, MOUSE_BUTTONS } from '../../protocol/step.ts';
import { ACTION_ARGUMENTS, targetSchema, unlisted } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';
import { positionSchema } from './position.ts';

export const click = defineTool({
  name: 'browser_click',
  description:
    'Click `target`: a ref such as e12, or a unique selector (CSS, text=Save). Like every action, it scrolls, waits for what it started and returns what changed, so no snapshot need follow.',
  input: {
    target: targetSchema,
    doubleClick: z.boolean().optional(),
    clickCount: unlisted(z.number().int().min(1).max(10).optional()),
    button: z.enum(MOUSE_BUTTONS).optional(),
    modifiers: z.array(z.enum(MODIFIERS)).optional(),
    position: positionSchema.optional().describe("CSS px from the target's top left"),
    hold: z.number().min(0).max(10_000).optional().describe('ms before release'),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Click an element' }) },
  audit: { arguments: ['target', 'button', 'doubleClick', 'clickCount', 'modifiers', 'position', 'hold'] },
  run: async ({ doubleClick, clickCount = 1, hold, ...args }, { send }) =>
    actionReply(await send(commands.click, { ...args, count: doubleClick ? 2 : clickCount, holdMs: hold })),
});
