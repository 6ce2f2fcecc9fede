import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { VERSION } from '../../base/installation.ts';
import { exportHar } from '../../protocol/commands/logs.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { saveFile, timestampedName, trustedBrowser } from '../files/saving.ts';

export const harExport = defineBrowserTool({
  name: 'browser_har_export',
  description:
    "Save the tab's network log, earlier pages included, as a HAR file. Passwords, cookies and tokens are masked.",
  toolsets: ['network'],
  input: {
    filename: z.string().min(1).optional(),
    filter: z.string().max(1000).optional().describe('URL regexp'),
    bodies: z.boolean().default(true).describe('Include request bodies, and the response bodies of the present page'),
  },
  effect: 'read',
  intent: () => ({ sentence: 'Export the network log' }),
  journalled: ['filename', 'bodies'],
  async run({ filename = timestampedName('network', 'har'), filter, bodies }, context) {
    await trustedBrowser(context);
    const { count, ...staged } = await context.send(exportHar, { filter, bodies, version: VERSION });
    return { text: `${counted(count, 'request')}. ${(await saveFile(context, filename, staged)).line}` };
  },
});
