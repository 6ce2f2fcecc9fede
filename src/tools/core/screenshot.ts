import { z } from 'zod';
import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import type { Staged } from '../../protocol/commands/files.ts';
import * as commands from '../../protocol/commands/inspection.ts';
import { FILE_SERVICES, type FileContext, saveFile, timestampedName } from '../files/save-file.ts';
import { TAB_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const filename = z.string().min(1).max(1000).optional();

function formatOf(name = ''): (typeof commands.IMAGE_FORMATS)[number] {
  if (/\.jpe?g$/i.test(name)) return 'jpeg';
  return /\.webp$/i.test(name) ? 'webp' : 'png';
}

/** Nobody asked for this file, so a store that is full or closed to the caller does not cost them the screenshot. */
async function keepOriginal(context: FileContext, format: string, staged: Staged): Promise<string> {
  try {
    return (await saveFile(context, timestampedName('page', format), staged)).line;
  } catch (error) {
    return `The full picture was not saved: ${toWheelhouseError(error).message}`;
  }
}

export const takeScreenshot = defineTool({
  name: 'browser_take_screenshot',
  description: 'An image of the viewport, the full page or `target`. To act, use a snapshot.',
  input: {
    target: targetSchema.optional(),
    type: z.enum(commands.IMAGE_FORMATS).optional(),
    filename: filename.describe("Also save it in the browser's files"),
    fullPage: z.boolean().optional(),
    scale: z.enum(['css', 'device']).optional(),
    refs: z.boolean().optional().describe('Draw refs on it'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Take a screenshot' }) },
  audit: { arguments: ['target', 'filename', 'fullPage'] },
  async run({ target, filename, type = formatOf(filename), fullPage, scale, refs }, context) {
    if (fullPage && target !== undefined) {
      throw new WheelhouseError('invalid_argument', '`fullPage` and `target` exclude each other.', {
        next: 'Give one of them.',
      });
    }
    const unasked = context.caller.readOnly ? 'never' : 'if reduced';
    const { description, notices, base64, format, staged, tabId, locator } = await context.send(commands.screenshot, {
      target,
      format: type,
      fullPage,
      devicePixels: scale === 'device',
      refs,
      maxBytes: context.imageBytes,
      stageOriginal: filename === undefined ? unasked : 'always',
    });
    const saved =
      staged &&
      (filename ? (await saveFile(context, filename, staged)).line : await keepOriginal(context, type, staged));
    // One that is not saved is only a look.
    if (filename) {
      context.addStep({
        action: 'screenshot',
        locator,
        options: { filename, fullPage },
        tab: tabId,
        result: { file: filename },
      });
    }
    return {
      data: { tab_id: tabId, description },
      text: [description, ...(saved ? [saved] : []), ...notices].join('\n'),
      images: [{ mimeType: `image/${format}`, base64 }],
    };
  },
});
