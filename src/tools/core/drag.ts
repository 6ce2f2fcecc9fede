import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';
import { positionSchema } from './position.ts';

const MAX_PATH_POINTS = 200;

export const drag = defineTool({
  name: 'browser_drag',
  description:
    "Drag one element onto another, or within one to draw, select or resize. Positions are px from their target's top left; the end may lie outside. `path`: points on the way, from startTarget's corner.",
  input: {
    startTarget: targetSchema,
    endTarget: targetSchema.optional(),
    startPosition: positionSchema.optional(),
    endPosition: positionSchema.optional(),
    path: z.array(positionSchema).max(MAX_PATH_POINTS).optional(),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Drag an element' }) },
  audit: { arguments: ['startTarget', 'endTarget', 'startPosition', 'endPosition'] },
  run: async ({ startTarget, endTarget, ...args }, { send }) =>
    actionReply(await send(commands.drag, { ...args, from: startTarget, to: endTarget })),
});
