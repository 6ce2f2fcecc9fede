import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';
import { positionSchema } from './position.ts';

export const hover = defineTool({
  name: 'browser_hover',
  description: 'Move the mouse over `target`.',
  input: { target: targetSchema, position: positionSchema.optional(), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Hover over an element' }) },
  audit: { arguments: ['target', 'position'] },
  run: async (args, { send }) => actionReply(await send(commands.hover, args)),
});
