import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { paginate, showPage } from '../../base/paging.ts';
import { readPage } from '../../protocol/commands/view.ts';
import { FILE_SERVICES, type FileContext, pdfText, saveFile } from '../files/save-file.ts';
import { saveTable } from '../files/save-table.ts';
import { tableFormatOf } from '../files/table-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { pageData, pageReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';
import { count, filename, reply, target } from './page-content.ts';

async function readPdf(context: FileContext, file: string | undefined, page: number, filename?: string) {
  const { pages } = await pdfText(context, file);
  if (!pages.some((text) => text.trim())) return 'The PDF holds no text. It may be a scan: take a screenshot of it.';
  const markdown = pages.map((text, index) => `## PDF page ${index + 1}\n\n${text.trim()}`).join('\n\n');
  if (filename) return (await saveFile(context, filename, markdown)).line;
  return showPage(paginate(markdown, context.limits.snapshot_tokens * 0.98), page);
}

export const read = defineTool({
  name: 'browser_read',
  description: 'Read the page, a part of it or a PDF as Markdown, in pages.',
  input: {
    target,
    page: count.optional(),
    scroll: z.boolean().optional().describe('Scroll through to get every row of a virtual list or feed'),
    file: z.string().min(1).max(1000).optional().describe('A stored PDF to read instead'),
    filename: filename.describe('Save all of it to this stored file instead; .csv or .json saves a table'),
    append: z.boolean().optional().describe("Add the table's rows to that file"),
    ...TAB_ARGUMENTS,
  },
  access: {
    effect: 'read',
    // Scrolling is put back afterwards, but it would disturb a person who has the wheel.
    effectOf: ({ scroll }) => (scroll ? 'act' : 'read'),
    services: FILE_SERVICES,
  },
  policy: { checks: 'target', intent: () => ({ sentence: 'Read the page' }) },
  audit: { arguments: ['target', 'page', 'file', 'filename', 'append'] },
  async run({ target, page = 1, scroll = false, file, filename, append = false }, context) {
    const format = tableFormatOf(filename);
    if (filename && format && file === undefined)
      return saveTable(context, { filename, format, target, scroll, append });
    if (format || append) {
      throw new WheelhouseError('invalid_argument', "Only a page's table can be saved as CSV or JSON, or appended.", {
        next: 'For a table, give a filename that ends in .csv or .json. For other text, one that ends in .md, without append.',
      });
    }
    if (file !== undefined) {
      if (target !== undefined) {
        throw new WheelhouseError('invalid_argument', 'Give target or file, not both.', { next: 'Leave one out.' });
      }
      await context.authorize({ sentence: 'Read a stored PDF' });
      const content = await readPdf(context, file, page, filename);
      return { text: content, data: { content } };
    }
    const sight = await context.send(readPage, { target, page, scroll, toFile: filename !== undefined });
    const pdf = sight.isPdf ? await readPdf(context, undefined, page, filename) : undefined;
    const result = pdf
      ? { text: pageReply(sight.facts, pdf), data: { ...pageData(sight.facts), content: pdf } }
      : await reply(context, sight, filename);
    context.addStep({
      action: 'read',
      locator: sight.locator,
      options: { filename, ...(scroll && { scroll }), ...(page > 1 && { page }) },
      tab: sight.facts.tabId,
      result: filename ? { file: filename } : { output: pdf ?? sight.text },
    });
    return result;
  },
});
