import { buffer } from 'node:stream/consumers';
import { WheelhouseError } from '../../base/errors.ts';
import { readTable, tableDataSchema } from '../../protocol/commands/view.ts';
import { describeFile } from '../../protocol/file-name.ts';
import { pageData, pageReply } from '../page-reply.ts';
import type { ToolResult } from '../tool.ts';
import { type FileContext, requireMaySave, trustedBrowser } from './save-file.ts';
import { describeTableFile, type TableFormat, toTableFile } from './table-file.ts';

/** Both the table and the file that it is added to are held in the hub's memory. */
const MAX_BYTES = 16 * 1024 ** 2;

interface TableRequest {
  filename: string;
  format: TableFormat;
  target?: string;
  scroll: boolean;
  append: boolean;
}

function tooLarge(what: string, next: string): WheelhouseError {
  return new WheelhouseError('resource_exhausted', `${what} is over ${MAX_BYTES / 1024 ** 2} MB.`, { next });
}

/** Reads one table of the page, and saves it in the browser's file store or adds it to a file there. */
export async function saveTable(context: FileContext, request: TableRequest): Promise<ToolResult> {
  const { filename, format, target, scroll, append } = request;
  const { files } = context.services;
  requireMaySave(context);
  const { id: browserId } = await trustedBrowser(context);
  const { facts, note, staged, locator } = await context.send(readTable, { target, scroll, append });
  const json = await files.readStaged(staged, browserId, MAX_BYTES, context.signal);
  if (!json) throw tooLarge('The table', 'Show fewer rows on the page.');
  const table = tableDataSchema.parse(JSON.parse(json.toString()));

  return files.withName(browserId, filename, async (existing) => {
    const earlier = append ? existing : undefined;
    if (earlier && earlier.size > MAX_BYTES) throw tooLarge('The file', 'Go on in a file of another name.');
    const content = toTableFile(format, table, earlier && (await buffer(await files.open(earlier))));
    const file = await files.save({ browserId, name: filename, source: 'saved', bytes: Buffer.from(content.text) });
    context.note({ file_id: file.id, file_name: file.name });
    const options = { filename, ...(scroll && { scroll }), ...(append && { append }) };
    context.addStep({ action: 'read', locator, options, tab: facts.tabId, result: { file: file.name } });
    const lines = [`Saved ${describeFile(file)}.`, ...describeTableFile(table, content), note];
    return {
      text: pageReply(facts, lines.filter(Boolean).join('\n')),
      data: { ...pageData(facts), file, header: table.header, added: table.rows.length, rows: content.rows, note },
    };
  });
}
