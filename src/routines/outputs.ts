import { WheelhouseError } from '../base/errors.ts';
import { withoutFences } from '../base/untrusted.ts';
import { pause } from '../base/waiting.ts';
import type { Journal } from '../journal/journal.ts';
import type { Output } from '../protocol/api/routines.ts';
import { splitExtension } from '../protocol/file-name.ts';
import type { Step, StepResult } from '../protocol/step.ts';

const DOWNLOAD_WAIT_MS = 10 * 60_000;
const POLL_MS = 100;

/** What a step gave, if anything. `downloads` are names in the browser's files. */
export function outputOf(index: number, { output, file }: StepResult, downloads: string[] = []): Output[] {
  const files = [...(file ? [file] : []), ...downloads];
  if (output === undefined && files.length === 0) return [];
  return [
    {
      name: `step_${index + 1}`,
      ...(output !== undefined && { value: typeof output === 'string' ? withoutFences(output) : output }),
      ...(files.length > 0 && { files }),
    },
  ];
}

/** Waits until the downloads that began after `since` are stored, and gives the names that they got there. */
export async function storedDownloads(
  journal: Journal,
  { browserId, since, count }: { browserId: string; since: number; count: number },
  signal?: AbortSignal,
): Promise<string[]> {
  while (count > 0) {
    const { items } = await journal.list({ kind: 'download', browser_id: browserId, since }, { limit: 500 });
    const failed = items.find(({ outcome }) => outcome !== 'ok');
    if (failed) throw new WheelhouseError('failed_precondition', failed.summary);
    if (items.length >= count) return items.map(({ details }) => String(details.name)).reverse();
    if (Date.now() - since > DOWNLOAD_WAIT_MS) {
      throw new WheelhouseError('failed_precondition', 'The download has not ended after 10 minutes.');
    }
    await pause(POLL_MS, signal);
  }
  return [];
}

/** In a run of many rows, a file that each row would write anew gets the row's number. One that is added to does not. */
export function withRowFile(step: Step, steps: readonly Step[], row: number): Step {
  const filename = step.options?.filename;
  const first = steps.find(({ options }) => options?.filename === filename);
  if (!filename || first?.options?.append || filename.includes('{{')) return step;
  const [stem, extension] = splitExtension(filename);
  return { ...step, options: { ...step.options, filename: `${stem}-row-${row}${extension}` } };
}
