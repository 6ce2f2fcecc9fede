import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const selectOption = defineTool({
  name: 'browser_select_option',
  description: 'Choose options by label or value, in a select or in a list or combobox that the page draws.',
  input: { target: targetSchema, values: z.array(z.string()), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Choose an option' }) },
  audit: { arguments: ['target'] },
  run: async (args, { send }) => actionReply(await send(commands.selectOption, args)),
});
