import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { fence } from '../../base/untrusted.ts';
import { takeHeapSnapshot } from '../../protocol/commands/debugging.ts';
import { formatSize } from '../../protocol/file-name.ts';
import { FILE_SERVICES, requireMaySave, saveFile, timestampedName, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const EXTENSION = 'heapsnapshot';

export const heapSnapshot = defineTool({
  name: 'browser_heap_snapshot',
  description: "Save the page's JavaScript heap to a file for Chrome's DevTools, and list its largest classes.",
  input: { filename: z.string().min(1).max(1000).optional(), ...TAB_ARGUMENTS },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Take a heap snapshot' }) },
  audit: { arguments: ['filename'] },
  async run({ filename = timestampedName('heap', EXTENSION) }, context) {
    await trustedBrowser(context);
    requireMaySave(context);
    const { staged, ...summary } = await context.send(takeHeapSnapshot, {});
    // DevTools tells a file's kind by its name.
    const name = filename.endsWith(`.${EXTENSION}`) ? filename : `${filename}.${EXTENSION}`;
    const { file, line } = await saveFile(context, name, staged);
    const { objects, bytes, detachedNodes, largest, stringsWithheld } = summary;
    const lines = [
      line,
      `${formatSize(bytes)} in ${counted(objects, 'object')}, with ${counted(detachedNodes, 'detached DOM node')}. Largest by their own size:`,
      fence(largest.map((each) => `${each.name} x${each.objects}: ${formatSize(each.bytes)}`).join('\n')),
      stringsWithheld && 'The contents of strings are left out, because this browser has held a secret.',
    ];
    return { text: lines.filter(Boolean).join('\n'), data: { file, ...summary } };
  },
});
