import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { FILE_SERVICES, stageUploads } from '../files/save-file.ts';
import { ACTION_ARGUMENTS, targetSchema, unlisted } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

const paths = z.array(z.string().min(1)).max(100).optional();

export const fileUpload = defineTool({
  name: 'browser_file_upload',
  description: "Answer the open file chooser with files from the browser's store (see browser_files). None cancels it.",
  input: { paths, target: unlisted(targetSchema.optional()), ...ACTION_ARGUMENTS },
  access: { effect: 'act', services: FILE_SERVICES },
  policy: { checks: 'input', intent: () => ({ sentence: 'Upload files' }) },
  audit: { arguments: ['paths', 'target'] },
  async run({ paths = [], target, snapshot }, context) {
    const files = paths.length > 0 ? await stageUploads(context, paths) : [];
    return actionReply(await context.send(commands.upload, { files, target, snapshot }));
  },
});

export const drop = defineTool({
  name: 'browser_drop',
  description: 'Drop stored files, or data by MIME type, on `target` as if from outside the page.',
  input: { target: targetSchema, paths, data: z.record(z.string(), z.string()).optional(), ...ACTION_ARGUMENTS },
  access: { effect: 'act', services: FILE_SERVICES },
  policy: { checks: 'input', intent: () => ({ sentence: 'Drop on an element' }) },
  audit: { arguments: ['target', 'paths'] },
  async run({ paths = [], data = {}, target, snapshot }, context) {
    if (paths.length === 0 && Object.keys(data).length === 0) {
      throw new WheelhouseError('invalid_argument', 'There is nothing to drop.', { next: 'Give `paths` or `data`.' });
    }
    const files = paths.length > 0 ? await stageUploads(context, paths) : [];
    return actionReply(await context.send(commands.drop, { target, files, data, snapshot }));
  },
});
