import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { fenceEscaped } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/debugging.ts';
import { FILE_SERVICES, requireMaySave, saveFile, stageUploads } from '../files/save-file.ts';
import { TAB_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { elementLabel } from './element-label.ts';

type Comparison = Omit<z.output<typeof commands.compareScreenshot.result>, 'image' | 'staged'>;

const fileName = z.string().min(1).max(1000);
const sizeOf = ({ width, height }: Comparison['now']) => `${width}x${height}`;

function describeComparison({ before, now, changedPixels, totalRegions, regions, ignoredCaret }: Comparison): string {
  const resized = sizeOf(before) !== sizeOf(now);
  const percent = (100 * changedPixels) / (now.width * now.height);
  const share = percent < 0.1 ? 'under 0.1' : percent.toFixed(1);
  const regionLines = regions.map(({ x, y, width, height, elements, more }, index) => {
    const labels = [...elements.map(elementLabel), ...(more > 0 ? [`${more} more`] : [])];
    return `${index + 1}. ${width}x${height} at ${x},${y}: ${labels.join(', ') || 'no element is there now'}`;
  });
  const sentences = [
    resized && `The picture was ${sizeOf(before)}, and is now ${sizeOf(now)}.`,
    totalRegions === 0 && (resized ? 'The part that both have is the same.' : `No difference in ${sizeOf(now)}.`),
    totalRegions > 0 && `${share}% of ${resized ? 'it' : sizeOf(now)} differs, in ${counted(totalRegions, 'region')}.`,
    totalRegions > regions.length && `These are the largest ${regions.length}.`,
    ignoredCaret && 'A text cursor was ignored.',
  ];
  const summary = sentences.filter(Boolean).join(' ');
  return regions.length > 0 ? `${summary}\n${fenceEscaped(regionLines.join('\n'))}` : summary;
}

export const compareScreenshot = defineTool({
  name: 'browser_compare_screenshot',
  description:
    'Compare the viewport, the full page or `target` with a saved screenshot. Lists the regions and refs that differ.',
  input: {
    baseline: fileName.describe('A PNG that browser_take_screenshot saved'),
    target: targetSchema.optional(),
    fullPage: z.boolean().optional(),
    image: z.boolean().optional().describe('Also show the page with the regions outlined'),
    filename: fileName.optional().describe('Save that picture as a PNG'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Compare a screenshot' }) },
  audit: { arguments: ['baseline', 'target', 'fullPage', 'filename'] },
  async run({ baseline: name, target, fullPage, image: inline, filename }, context) {
    if (fullPage && target !== undefined) {
      throw new WheelhouseError('invalid_argument', '`fullPage` and `target` exclude each other.', {
        next: 'Give the one that the baseline was taken with.',
      });
    }
    if (filename) requireMaySave(context);
    const [baseline] = await stageUploads(context, [name]);
    if (!baseline) throw new Error('The baseline was not staged.');
    const { image, staged, ...comparison } = await context.send(commands.compareScreenshot, {
      baseline,
      target,
      fullPage,
      maxBytes: inline ? context.imageBytes : undefined,
      toFile: filename !== undefined,
    });
    const saved = staged && filename ? await saveFile(context, filename, staged) : undefined;
    return {
      text: [describeComparison(comparison), saved?.line].filter(Boolean).join('\n'),
      data: { ...comparison, file: saved?.file },
      images: image && [{ mimeType: `image/${image.format}`, base64: image.base64 }],
    };
  },
});
