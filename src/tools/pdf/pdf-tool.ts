import { z } from 'zod';
import { printPdf } from '../../protocol/commands/files.ts';
import { FILE_SERVICES, saveFile, timestampedName, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const pdfSave = defineTool({
  name: 'browser_pdf_save',
  description: "Print the page to a PDF in the browser's files. A PDF that the tab shows is saved as it is.",
  input: { filename: z.string().min(1).optional(), ...TAB_ARGUMENTS },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Save the page as a PDF' }) },
  audit: { arguments: ['filename'] },
  async run({ filename, tab_id }, context) {
    await trustedBrowser(context);
    const staged = await context.send(printPdf, {});
    const { file, line } = await saveFile(context, filename ?? timestampedName('page', 'pdf'), staged);
    context.addStep({ action: 'save_pdf', options: { filename }, tab: tab_id, result: { file: file.name } });
    return { text: line, data: { file } };
  },
});
