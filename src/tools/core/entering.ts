import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { stageUploads } from '../files/saving.ts';
import { defineActionTool, optionalTargetShape, TARGET_ALIASES, targetSchema, targetShape } from './action-tool.ts';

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
  ...TARGET_ALIASES,
  journalled: ['target', 'submit', 'slowly'],
  sentence: 'Type into a field',
  act: (args, { send }) => send(commands.typeText, { ...args, keyByKey: args.slowly, append: args.slowly }),
});

const fieldValue = z.preprocess(
  (value) => (typeof value === 'boolean' || typeof value === 'number' ? String(value) : value),
  z.string().describe('"true" or "false" for a checkbox or radio; an option\'s label for a combobox'),
);

/** A field's older `ref` is its `target`; its descriptions are dropped. */
const field = z.preprocess(
  (given) => (typeof given === 'object' && given !== null && 'ref' in given ? { target: given.ref, ...given } : given),
  z.object({
    target: targetSchema,
    name: z.string().optional(),
    type: z.enum(commands.FIELD_TYPES).optional(),
    value: fieldValue,
  }),
);

export const fillForm = defineActionTool({
  name: 'browser_fill_form',
  description: 'Fill several fields in order, and read each back.',
  input: { fields: z.array(field).min(1).max(200) },
  sentence: 'Fill in a form',
  act: (args, { send }) => send(commands.fillForm, args),
});

export const selectOption = defineActionTool({
  name: 'browser_select_option',
  description: 'Choose options by label or value, in a select or in a list or combobox that the page draws.',
  input: { ...targetShape, values: z.array(z.string()) },
  ...TARGET_ALIASES,
  journalled: ['target'],
  sentence: 'Choose an option',
  act: (args, { send }) => send(commands.selectOption, args),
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
  input: { paths, ...optionalTargetShape },
  ...TARGET_ALIASES,
  unlistedArguments: ['target', 'element'],
  journalled: ['paths', 'target'],
  sentence: 'Upload files',
  async act({ paths = [], target, snapshot }, context) {
    const files = paths.length > 0 ? await stageUploads(context, paths) : [];
    return context.send(commands.upload, { files, target, snapshot });
  },
});

export const drop = defineActionTool({
  name: 'browser_drop',
  description: 'Drop stored files, or data by MIME type, on `target` as if from outside the page.',
  input: { ...targetShape, paths, data: z.record(z.string(), z.string()).optional() },
  ...TARGET_ALIASES,
  journalled: ['target', 'paths'],
  sentence: 'Drop on an element',
  async act({ paths = [], data = {}, target, snapshot }, context) {
    if (paths.length === 0 && Object.keys(data).length === 0) {
      throw new WheelhouseError('invalid_argument', 'There is nothing to drop.', { next: 'Give `paths` or `data`.' });
    }
    const files = paths.length > 0 ? await stageUploads(context, paths) : [];
    return context.send(commands.drop, { target, files, data, snapshot });
  },
});
