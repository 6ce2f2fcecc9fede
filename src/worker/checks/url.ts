import type { z } from 'zod';
import type { checkUrl } from '../../protocol/commands/checks.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { urlOf } from '../session/tab.ts';
import { expectSoon, type Pass, quoted } from './expect.ts';

/** By searching and not by a regular expression, whose time would grow with each `*`. */
function matchesWildcards(text: string, pattern: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}

/** A pattern that starts with `/` is a path on any site. A query or fragment counts only if the pattern has one. */
export function matchesUrl(address: string, pattern: string): boolean {
  let compared = address;
  if (!pattern.includes('#')) compared = compared.replace(pattern.includes('?') ? /#.*/s : /[?#].*/s, '');
  if (pattern.startsWith('/')) compared = compared.replace(/^[^/]+\/\/[^/]+/, '');
  return matchesWildcards(compared, pattern) || matchesWildcards(compared, `${pattern}/`);
}

export function expectUrl(context: ActionContext, { pattern }: z.output<typeof checkUrl.params>): Promise<Pass> {
  return expectSoon(context, async () =>
    matchesUrl(urlOf(context.tab), pattern)
      ? { message: `The address matches ${quoted(pattern)}.`, step: { action: 'verify_url', value: pattern } }
      : { problem: `the address is not ${quoted(pattern)}. Only * stands for other text.` },
  );
}
