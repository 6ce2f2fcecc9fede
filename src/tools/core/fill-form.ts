import { z } from 'zod';
import { shorten } from '../../base/text.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { withOwnFieldNames } from '../other-names.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

const fieldValue = z.preprocess(
  (value) => (typeof value === 'boolean' || typeof value === 'number' ? String(value) : value),
  z.string().describe('"true" or "false" for a checkbox or radio; an option\'s label for a combobox'),
);

const field = z.preprocess(
  withOwnFieldNames,
  z.object({
    target: targetSchema,
    name: z.string().optional(),
    type: z.enum(commands.FIELD_TYPES).optional(),
    value: fieldValue,
  }),
);

export const fillForm = defineTool({
  name: 'browser_fill_form',
  description: 'Fill several fields in order, and read each back.',
  input: { fields: z.array(field).min(1).max(200), ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Fill in a form' }) },
  audit: { arguments: [], summary: (targets) => shorten(`Fill in a form: ${targets.join(', ')}`, 200) },
  run: async (args, { send }) => actionReply(await send(commands.fillForm, args)),
});
