import { z } from 'zod';
import { foldCharacters, normalizeLabel } from '../base/text.ts';
import { type Mistake, matcher, refusing } from './values.ts';

// A pattern that can never match would quietly allow what its rule was written to stop, so it stops start-up instead.

const REGULAR_EXPRESSION = /^\/(.+)\/([a-z]*)$/s;

const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * Each part between two stars matches at its first position with no backtracking, so many stars cannot stall a match.
 */
function toGlob(written: string): RegExp {
  const [first, ...rest] = written.split('*').map(escapeRegExp);
  const last = rest.pop();
  const between = rest.map((part, index) => `(?=(.*?${part}))\\${index + 1}`).join('');
  return new RegExp(`^${first}${between}${last === undefined ? '' : `.*${last}`}$`, 'is');
}

/** `/pay|delete/i` is a regular expression. Other text matches whole, in any case, with `*` for any characters. */
export function toPattern(written: string): RegExp {
  const [, source, flags] = REGULAR_EXPRESSION.exec(written) ?? [];
  // With the flags g and y, a match would depend on the one before.
  if (source !== undefined) return new RegExp(source, flags?.replace(/[gy]/g, ''));
  return toGlob(written);
}

function isPattern(written: string): boolean {
  try {
    return toPattern(written) instanceof RegExp;
  } catch {
    return false;
  }
}

const USE_A_LIST = 'Write several values as a list, such as [one, two]';

const PATTERN_MISTAKES: Mistake[] = [
  [/^\/.+\/[a-z]*\s*[,;|\s]\s*\/.+\/[a-z]*$/, USE_A_LIST],
  [/^\/(?!.+\/[a-z]*$)/, 'A regular expression ends with a slash and lower-case flags, as in /pay/i'],
  [
    /^(?!\/)(\^|\(\?|.*(\S\|\S|\.\*\S|\\[bdsw.]))/,
    'This looks like a regular expression. Put it between slashes, as in /pay|delete/i',
  ],
];

export const pattern = refusing(matcher, PATTERN_MISTAKES).refine(isPattern, 'That is no valid regular expression');

/** Names are normalized before they are compared (`…` becomes `...`), so a pattern for them must be too. */
export const namePattern = pattern.overwrite((written) =>
  REGULAR_EXPRESSION.test(written)
    ? written.replace(/[^ -~]+/gu, (run) => escapeRegExp(foldCharacters(run)))
    : normalizeLabel(written),
);

const HOST_HINT = 'Give a host such as *.example.com or localhost:3000, with no scheme or path';

export const hostPattern = refusing(pattern, [
  [/^(?!\/).*[,;\s]/, USE_A_LIST],
  [/^\./, 'For all subdomains, write *.example.com'],
  [/^(?!\/|(\[[\da-f:*]+\]|[\p{L}\p{M}\p{N}_*-]+(\.[\p{L}\p{M}\p{N}_*-]+)*)(:[\d*]{1,5})?$)/iu, HOST_HINT],
  [/^\/.*:\\?\/\\?\/|^\/.*\w\\?\/.*\/[a-z]*$/, 'A host has no scheme or path, so this would never match'],
  [/^\/.*(?<![\\[-])[A-Z].*\/[a-hj-z]*$/, 'Hosts are in lower case. Write it so, or add the flag i'],
]);

/** A pattern may hold commas, so text is one item here and is never split. */
export const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1, 'Give at least one value'));

const REQUEST = /^(\S+)\s+(\S+)$/;
const REQUEST_HINT = 'Give a method (or *) and a path, such as "POST /checkout/*"';

export const requestPattern = refusing(matcher, [
  [/:\/\//, 'Give only the path here, and the host under `host`'],
  [/^\S*[,|]|,\s/, USE_A_LIST],
  [/^(?!(\*|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|QUERY|PROPPATCH|MKCOL|COPY|MOVE)\s+[/*]\S*$)/i, REQUEST_HINT],
  [
    /\.\*\S|[|^\\{]|\/:\w|#/,
    'A path is plain text with * for any characters. Regular expressions and :names do not work',
  ],
]);

export function parseRequestPattern(written: string): { method: string; path: RegExp } {
  const [, method = '', path = ''] = REQUEST.exec(written) ?? [];
  return { method: method.toUpperCase(), path: toGlob(path) };
}
