import { z } from 'zod';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { paginate, showPage } from '../../base/paging.ts';
import { findInPage, readPage, type Sight, takeSnapshot } from '../../protocol/commands/seeing.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { pdfText, saveFile } from '../files/saving.ts';
import type { ToolContext, ToolResult } from '../tool.ts';
import { pageReply } from './page-lines.ts';

const target = z.string().min(1).max(2000).optional().describe('Ref or selector of the one part to show');
const filename = z.string().min(1).max(1000).optional().describe('Save all of it to this stored file instead');
const count = z.number().int().positive();

async function reply(context: ToolContext, { facts, text, staged }: Sight, name?: string): Promise<ToolResult> {
  const saved = name && staged ? [(await saveFile(context, name, staged)).line] : [];
  return { text: pageReply(facts, [text, ...saved].filter(Boolean).join('\n')) };
}

const snapshot = defineBrowserTool({
  name: 'browser_snapshot',
  description: 'Show the page as text, with refs to act on. Rarely needed: actions reply with what changed.',
  toolsets: ['core'],
  effect: 'read',
  input: {
    target,
    filename,
    depth: z.number().int().nonnegative().optional().describe('Levels to show'),
    boxes: z.boolean().optional().describe('Add [box=x,y,width,height]'),
    ref: target,
    element: z.string().optional(),
  },
  unlistedArguments: ['ref', 'element'],
  journalled: ['target', 'filename'],
  intent: () => ({ sentence: 'Take a snapshot' }),
  async run({ target, ref, filename, depth, boxes }, context) {
    const params = { target: target ?? ref, depth: depth || undefined, boxes, toFile: filename !== undefined };
    return reply(context, await context.send(takeSnapshot, params), filename);
  },
});

function patternOf(text: string | undefined, regex: string | undefined) {
  if (!text?.trim() === !regex) {
    throw new WheelhouseError('invalid_argument', 'Give either text or regex.', {
      next: 'Pass exactly one of the two, such as text="Checkout".',
    });
  }
  if (!regex) return { text: text ?? '' };
  const [, source = regex, flags = ''] = /^\/(.+)\/([dgimsuvy]*)$/s.exec(regex) ?? [];
  try {
    const compiled = new RegExp(source, flags.replace(/[gy]/g, ''));
    return { source, flags: compiled.flags };
  } catch (error) {
    throw new WheelhouseError('invalid_argument', `${messageOf(error)}.`, { next: 'Mend the regex, or pass text.' });
  }
}

const find = defineBrowserTool({
  name: 'browser_find',
  description: 'Search the whole page, out of view too. Gives matching snapshot lines with refs.',
  toolsets: ['core'],
  effect: 'read',
  input: {
    text: z.string().max(2000).optional().describe('Case-insensitive text'),
    regex: z.string().max(2000).optional().describe('In place of text; /pattern/i for flags'),
    maxResults: count.optional(),
    filename,
  },
  journalled: ['filename'],
  intent: () => ({ sentence: 'Search the page' }),
  async run({ text, regex, maxResults, filename }, context) {
    const params = { pattern: patternOf(text, regex), maxResults, toFile: filename !== undefined };
    return reply(context, await context.send(findInPage, params), filename);
  },
});

async function readPdf(context: ToolContext, file: string | undefined, page: number, filename?: string) {
  const { pages } = await pdfText(context, file);
  if (!pages.some((text) => text.trim())) return 'The PDF holds no text. It may be a scan: take a screenshot of it.';
  const markdown = pages.map((text, index) => `## PDF page ${index + 1}\n\n${text.trim()}`).join('\n\n');
  if (filename) return (await saveFile(context, filename, markdown)).line;
  return showPage(paginate(markdown, context.services.settings.limits.snapshot_tokens * 0.98), page);
}

const read = defineBrowserTool({
  name: 'browser_read',
  description: 'Read the page, a part of it or a PDF as Markdown, in pages.',
  toolsets: ['core'],
  effect: 'read',
  // Scrolling is put back afterwards, but it would disturb a person who has the wheel.
  effectOf: ({ scroll }) => (scroll ? 'act' : 'read'),
  input: {
    target,
    page: count.optional(),
    scroll: z.boolean().optional().describe('Scroll through to get every row of a virtual list or feed'),
    file: z.string().min(1).max(1000).optional().describe('A stored PDF to read instead'),
    filename,
  },
  journalled: ['target', 'page', 'file', 'filename'],
  intent: () => ({ sentence: 'Read the page' }),
  async run({ target, page = 1, scroll = false, file, filename }, context) {
    if (file !== undefined) {
      if (target !== undefined) {
        throw new WheelhouseError('invalid_argument', 'Give target or file, not both.', { next: 'Leave one out.' });
      }
      await context.authorize({ sentence: 'Read a stored PDF' });
      return { text: await readPdf(context, file, page, filename) };
    }
    const sight = await context.send(readPage, { target, page, scroll, toFile: filename !== undefined });
    if (sight.isPdf) return { text: pageReply(sight.facts, await readPdf(context, undefined, page, filename)) };
    return reply(context, sight, filename);
  },
});

export const seeingTools = [snapshot, find, read];
