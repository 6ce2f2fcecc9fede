import { z } from 'zod';
import { printPdf } from '../../protocol/commands/files.ts';
import { FILE_SERVICES, saveFile, timestampedName, trustedBrowser } from '../files/saving.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const pdfSave = defineTool({
  name: 'browser_pdf_save',
  description: "Print the page to a PDF in the browser's files. A PDF that the tab shows is saved as it is.",
  input: { filename: z.string().min(1).optional(), ...TAB_ARGUMENTS },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Save the page as a PDF' }) },
  audit: { arguments: ['filename'] },
  async run({ filename = timestampedName('page', 'pdf') }, context) {
    await trustedBrowser(context);
    return { text: (await saveFile(context, filename, await context.send(printPdf, {}))).line };
  },
});
