import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, targetSchema, unlisted } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const pressKey = defineTool({
  name: 'browser_press_key',
  description: 'Press a key or chord where the focus is, such as Enter, a or Control+A.',
  input: { key: z.string().min(1).max(100), target: unlisted(targetSchema.optional()), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Press a key' }) },
  audit: { arguments: [] },
  run: async (args, { send }) => actionReply(await send(commands.pressKey, args)),
});
