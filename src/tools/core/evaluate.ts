import { z } from 'zod';
import { fence } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/inspection.ts';
import { FILE_SERVICES, saveFile } from '../files/save-file.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

const filename = z.string().min(1).max(1000).optional();

/** Masking can leave text that is no longer JSON, as when a secret was a number. */
function parseValue(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export const evaluate = defineTool({
  name: 'browser_evaluate',
  description: 'Run JavaScript in the page and return its value as JSON.',
  input: {
    function: z.string().min(1).describe('() => ..., or with `target`, (element) => ...'),
    target: targetSchema.optional(),
    filename: filename.describe("Save the value in the browser's files instead"),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Run a script in the page' }) },
  audit: { arguments: ['target', 'filename'] },
  async run({ function: source, target, filename, snapshot }, context) {
    const params = { source, target, toFile: filename !== undefined, snapshot };
    const { value, staged, step, ...result } = await context.send(commands.evaluate, params);
    const saved = staged && filename ? await saveFile(context, filename, staged) : undefined;
    const isCut = value !== undefined && value.json.length < value.length;
    const output = value && (isCut ? value.json : parseValue(value.json));
    if (step) {
      const options = saved && { filename };
      context.addStep({ ...step, options, result: { ...step.result, output, file: saved?.file.name } });
    }
    if (!value) return actionReply(result, saved?.line);
    const cut = `\nCut at ${value.json.length} of ${value.length} characters; \`filename\` saves all of it.`;
    const { text, data } = actionReply(result, `${fence(value.json)}${isCut ? cut : ''}`);
    return { text, data: { ...data, ...(isCut ? { truncated: true } : { value: output }) } };
  },
});
