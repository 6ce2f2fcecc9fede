// What browser_snapshot, browser_find and browser_read share.
import { z } from 'zod';
import type { Sight } from '../../protocol/commands/view.ts';
import { type FileContext, saveFile } from '../files/save-file.ts';
import { tableFormatOf } from '../files/table-file.ts';
import { targetSchema } from '../page-arguments.ts';
import { pageData, pageReply } from '../page-reply.ts';
import type { ToolResult } from '../tool.ts';

export const target = targetSchema.optional().describe('Ref or selector of the one part to show');
export const filename = z.string().min(1).max(1000).optional().describe('Save all of it to this stored file instead');
export const count = z.number().int().positive();

const NOT_A_TABLE = 'It holds snapshot lines. browser_read saves a table as CSV or JSON.';

export async function reply(context: FileContext, { facts, text, staged }: Sight, name?: string): Promise<ToolResult> {
  const saved = name && staged ? await saveFile(context, name, staged) : undefined;
  return {
    text: pageReply(facts, [text, saved?.line, saved && tableFormatOf(name) && NOT_A_TABLE].filter(Boolean).join('\n')),
    data: { ...pageData(facts), content: text, file: saved?.file },
  };
}
