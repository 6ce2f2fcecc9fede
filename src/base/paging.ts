import { WheelhouseError } from './errors.ts';
import { estimateTokens } from './tokens.ts';
import { fence } from './untrusted.ts';

/** Keeps a reply under 32,000 characters, however few tokens they make. */
const CHARACTERS_PER_TOKEN = 4.8;
const TABLE_RULE = /^\|(-+\|)+$/;

export const costOfText = (text: string) => Math.max(estimateTokens(text), text.length / CHARACTERS_PER_TOKEN);

function stretchesOf(line: string, characters: number): string[] {
  if (line.length <= characters) return [line];
  return line.match(new RegExp(`.{1,${characters}}(?:\\s|$)|.{1,${characters}}`, 'gsu')) ?? [];
}

/** Cuts Markdown into pages between its lines. A table that goes on over a page gets its header again. */
export function paginate(markdown: string, tokens: number): string[] {
  const pages: string[] = [];
  let page = '';
  let spent = 0;
  let header = '';
  let previous = '';
  for (const line of markdown.split('\n')) {
    if (!line.startsWith('|')) header = '';
    // In some scripts each character is a token or two.
    for (const stretch of stretchesOf(`${line}\n`, Math.floor(tokens / 4))) {
      const cost = costOfText(stretch);
      if (spent + cost > tokens && page.trim()) {
        pages.push(page.trimEnd());
        page = costOfText(header) < tokens / 2 ? header : '';
        spent = costOfText(page);
      }
      page += stretch;
      spent += cost;
    }
    if (TABLE_RULE.test(line)) header = `${previous}\n${line}\n`;
    previous = line;
  }
  if (page.trim() || pages.length === 0) pages.push(page.trimEnd());
  return pages;
}

/** One page of some Markdown, fenced, with the way to the next. */
export function showPage(pages: string[], number: number): string {
  const page = pages[number - 1];
  if (page === undefined) {
    throw new WheelhouseError('invalid_argument', `There is no page ${number}: the text has ${pages.length}.`, {
      next: `Pass a page from 1 to ${pages.length}.`,
    });
  }
  if (pages.length === 1) return page ? fence(page) : 'There is no text to read.';
  const onward = number < pages.length ? ` Cut here: page=${number + 1} has more; filename saves it all.` : '';
  return `${fence(page)}\nPage ${number} of ${pages.length}.${onward}`;
}
