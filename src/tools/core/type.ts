import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, targetSchema, unlisted } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const type = defineTool({
  name: 'browser_type',
  description:
    "Replace a field's text and read it back. {{secret:NAME}} and {{totp:NAME}} type a stored secret without showing it.",
  input: {
    target: targetSchema,
    text: z.string(),
    replace: z.string().min(1).optional().describe('Replace only this part, which must occur once'),
    submit: z.boolean().optional().describe('Then press Enter'),
    slowly: z.boolean().optional().describe('Key by key, after the text that is there'),
    append: unlisted(z.boolean().optional()),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Type into a field' }) },
  audit: { arguments: ['target', 'submit', 'slowly'] },
  run: async (args, { send }) =>
    actionReply(await send(commands.typeText, { ...args, keyByKey: args.slowly, append: args.append ?? args.slowly })),
});
