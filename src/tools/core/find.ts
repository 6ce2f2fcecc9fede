import { z } from 'zod';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { findInPage } from '../../protocol/commands/view.ts';
import { FILE_SERVICES } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { count, filename, reply } from './page-content.ts';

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

export const find = defineTool({
  name: 'browser_find',
  description: 'Search the whole page, out of view too. Gives matching snapshot lines with refs.',
  input: {
    text: z.string().max(2000).optional().describe('Case-insensitive text'),
    regex: z.string().max(2000).optional().describe('In place of text; /pattern/i for flags'),
    maxResults: count.optional(),
    filename,
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Search the page' }) },
  audit: { arguments: ['filename'] },
  async run({ text, regex, maxResults, filename }, context) {
    const params = { pattern: patternOf(text, regex), maxResults, toFile: filename !== undefined };
    return reply(context, await context.send(findInPage, params), filename);
  },
});
