import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const handleDialog = defineTool({
  name: 'browser_handle_dialog',
  description: "Answer the open dialog, or a prompt of the browser's own.",
  input: { accept: z.boolean(), promptText: z.string().optional(), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Answer a dialog' }) },
  audit: { arguments: ['accept'] },
  run: async (args, { send }) => actionReply(await send(commands.answerDialog, args)),
});
