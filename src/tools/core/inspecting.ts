import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { fence } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/inspection.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { saveFile, timestampedName } from '../files/saving.ts';
import { actionText, optionalTargetShape, snapshotShape, TARGET_ALIASES } from './action-tool.ts';

const filename = z.string().min(1).max(1000).optional();

export const evaluate = defineBrowserTool({
  name: 'browser_evaluate',
  description: 'Run JavaScript in the page and return its value as JSON.',
  toolsets: ['core'],
  effect: 'act',
  input: {
    function: z.string().min(1).describe('() => ..., or with `target`, (element) => ...'),
    ...optionalTargetShape,
    filename: filename.describe("Save the value in the browser's files instead"),
    ...snapshotShape,
  },
  ...TARGET_ALIASES,
  unlistedArguments: ['element', 'snapshot'],
  journalled: ['target', 'filename'],
  intent: () => ({ sentence: 'Run a script in the page' }),
  async run({ function: source, target, filename, snapshot }, context) {
    const params = { source, target, toFile: filename !== undefined, snapshot };
    const { value, staged, ...outcome } = await context.send(commands.evaluate, params);
    if (staged && filename) return { text: actionText(outcome, (await saveFile(context, filename, staged)).line) };
    if (!value) return { text: actionText(outcome) };
    const cut = `\nCut at ${value.json.length} of ${value.length} characters; \`filename\` saves all of it.`;
    return { text: actionText(outcome, `${fence(value.json)}${value.json.length < value.length ? cut : ''}`) };
  },
});

function formatOf(name = ''): (typeof commands.IMAGE_FORMATS)[number] {
  if (/\.jpe?g$/i.test(name)) return 'jpeg';
  return /\.webp$/i.test(name) ? 'webp' : 'png';
}

export const takeScreenshot = defineBrowserTool({
  name: 'browser_take_screenshot',
  description: 'An image of the viewport, the full page or `target`. To act, use a snapshot: it has refs.',
  toolsets: ['core'],
  effect: 'read',
  input: {
    ...optionalTargetShape,
    type: z.enum(commands.IMAGE_FORMATS).optional(),
    filename: filename.describe("Also save it in the browser's files"),
    fullPage: z.boolean().optional(),
    scale: z.enum(['css', 'device']).optional(),
  },
  ...TARGET_ALIASES,
  journalled: ['target', 'filename', 'fullPage'],
  intent: () => ({ sentence: 'Take a screenshot' }),
  async run({ target, filename, type = formatOf(filename), fullPage, scale }, context) {
    if (fullPage && target !== undefined) {
      throw new WheelhouseError('invalid_argument', '`fullPage` and `target` exclude each other.', {
        next: 'Give one of them.',
      });
    }
    const { description, notices, base64, staged } = await context.send(commands.screenshot, {
      target,
      format: type,
      fullPage,
      devicePixels: scale === 'device',
      toFile: filename !== undefined,
    });
    const saved = staged && (await saveFile(context, filename ?? timestampedName('page', type), staged));
    return {
      text: [description, ...(saved ? [saved.line] : []), ...notices].join('\n'),
      images: [{ mimeType: `image/${type}`, base64 }],
    };
  },
});
