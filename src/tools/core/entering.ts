import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { stageUploads } from '../files/saving.ts';
import { defineActionTool, TARGET_ALIASES, targetOf, targetShape } from './action-tool.ts';

export const type = defineActionTool({
  name: 'browser_type',
  description:
    "Replace a field's text and read it back. {{secret:NAME}} and {{totp:NAME}} type a stored secret without showing it.",
  input: {
    ...targetShape,
    text: z.string(),
    submit: z.boolean().optional().describe('Then press Enter'),
    slowly: z.boolean().optional().describe('Key by key, after the text that is there'),
  },
  unlistedArguments: TARGET_ALIASES,
  journalled: ['target', 'submit', 'slowly'],
  sentence: 'Type into a field',
  act: (args, { send }) =>
    send(commands.typeText, { ...args, target: targetOf(args), keyByKey: args.slowly, append: args.slowly }),
});

const fieldValue = z.preprocess(
  (value) => (typeof value === 'boolean' || typeof value === 'number' ? String(value) : value),
  z.string().describe('"true" or "false" for a checkbox or radio; an option\'s label for a combobox'),
);

export const fillForm = defineActionTool({
  name: 'browser_fill_form',
  description: 'Fill several fields in order, and read each back.',
  input: {
    fields: z
      .array(
        z.strictObject({
          ...targetShape,
          name: z.string().optional(),
          type: z.enum(commands.FIELD_TYPES).optional(),
          value: fieldValue,
        }),
      )
      .min(1)
      .max(200),
  },
  sentence: 'Fill in a form',
  act: ({ fields, snapshot }, { send }) =>
    send(commands.fillForm, { fields: fields.map((field) => ({ ...field, target: targetOf(field) })), snapshot }),
});

export const selectOption = defineActionTool({
  name: 'browser_select_option',
  description: 'Choose options by label or value, in a select or in a list or combobox that the page draws.',
  input: { ...targetShape, values: z.array(z.string()) },
  unlistedArguments: TARGET_ALIASES,
  journalled: ['target'],
  sentence: 'Choose an option',
  act: (args, { send }) => send(commands.selectOption, { ...args, target: targetOf(args) }),
});

export const pressKey = defineActionTool({
  name: 'browser_press_key',
  description: 'Press a key or chord where the focus is, such as Enter, a or Control+A.',
  input: { key: z.string().min(1).max(100) },
  sentence: 'Press a key',
  act: (args, { send }) => send(commands.pressKey, args),
});

const paths = z.array(z.string().min(1)).max(100).optional();

export const fileUpload = defineActionTool({
  name: 'browser_file_upload',
  description: "Answer the open file chooser with files from the browser's store (see browser_files). None cancels it.",
  input: { paths, ...targetShape },
  unlistedArguments: ['target', ...TARGET_ALIASES],
  journalled: ['paths', 'target'],
  sentence: 'Upload files',
  async act({ paths = [], target, ref, snapshot }, context) {
    const files = paths.length > 0 ? await stageUploads(context, paths) : [];
    return context.send(commands.upload, { files, target: target ?? ref, snapshot });
  },
});

export const drop = defineActionTool({
  name: 'browser_drop',
  description: 'Drop stored files, or data by MIME type, on `target` as if from outside the page.',
  input: { ...targetShape, paths, data: z.record(z.string(), z.string()).optional() },
  unlistedArguments: TARGET_ALIASES,
  journalled: ['target', 'paths'],
  sentence: 'Drop on an element',
  async act({ paths = [], data = {}, snapshot, ...args }, context) {
    const target = targetOf(args);
    if (paths.length === 0 && Object.keys(data).length === 0) {
      throw new WheelhouseError('invalid_argument', 'There is nothing to drop.', { next: 'Give `paths` or `data`.' });
    }
    const files = paths.length > 0 ? await stageUploads(context, paths) : [];
    return context.send(commands.drop, { target, files, data, snapshot });
  },
});
