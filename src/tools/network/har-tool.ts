import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { VERSION } from '../../base/installation.ts';
import { exportHar } from '../../protocol/commands/logs.ts';
import { FILE_SERVICES, saveFile, timestampedName, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const harExport = defineTool({
  name: 'browser_har_export',
  description:
    "Save the tab's network log, earlier pages included, as a HAR file. Passwords, cookies and tokens are masked.",
  input: {
    filename: z.string().min(1).optional(),
    filter: z.string().max(1000).optional().describe('URL regexp'),
    bodies: z.boolean().default(true).describe('Include request bodies, and the response bodies of the present page'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Export the network log' }) },
  audit: { arguments: ['filename', 'bodies'] },
  async run({ filename = timestampedName('network', 'har'), filter, bodies }, context) {
    await trustedBrowser(context);
    const { count, note, ...staged } = await context.send(exportHar, { filter, bodies, version: VERSION });
    return { text: `${counted(count, 'request')}.${note} ${(await saveFile(context, filename, staged)).line}` };
  },
});
