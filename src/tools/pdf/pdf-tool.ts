import { z } from 'zod';
import { printPdf } from '../../protocol/commands/files.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { saveFile, timestampedName, trustedBrowser } from '../files/saving.ts';

export const pdfSave = defineBrowserTool({
  name: 'browser_pdf_save',
  description: "Print the page to a PDF in the browser's files. A PDF that the tab shows is saved as it is.",
  toolsets: ['pdf'],
  input: { filename: z.string().min(1).optional() },
  effect: 'read',
  intent: () => ({ sentence: 'Save the page as a PDF' }),
  journalled: ['filename'],
  async run({ filename = timestampedName('page', 'pdf') }, context) {
    await trustedBrowser(context);
    return { text: (await saveFile(context, filename, await context.send(printPdf, {}))).line };
  },
});
