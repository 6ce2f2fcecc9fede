import { z } from 'zod';

// The environment, and people who quote what they write, give text where a number, flag or list is meant.

function scaled(units: Record<string, number>, hint: string) {
  return z.union([z.number(), z.string()], hint).transform((value, context) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]*)$/.exec(String(value).trim().toLowerCase()) ?? [];
    const factor = Object.hasOwn(units, unit) ? units[unit] : undefined;
    if (amount !== undefined && factor !== undefined) return Math.round(Number(amount) * factor);
    context.addIssue(hint);
    return z.NEVER;
  });
}

/** Written as seconds or like `30m`; parsed to milliseconds. */
export const duration = scaled(
  { '': 1000, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 },
  'Use seconds, or a number with ms, s, m, h or d, such as 30m',
);

/** Written as bytes or like `500MB`; parsed to bytes. */
export const size = scaled(
  { '': 1, b: 1, kb: 1024, mb: 1024 ** 2, gb: 1024 ** 3 },
  'Use bytes, or a number with KB, MB or GB, such as 500MB',
);

export const flag = z.preprocess(
  (value) => (typeof value === 'boolean' ? String(value) : String(value).trim()),
  z.stringbool('Use true or false'),
);

export function whole(min: number, max: number) {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value),
    z.int(`Use a whole number from ${min} to ${max}`).min(min).max(max),
  );
}

export function oneOf<const Names extends readonly [string, ...string[]]>(names: Names) {
  return z.preprocess((value) => (typeof value === 'string' ? value.trim().toLowerCase() : value), z.enum(names));
}

/** A YAML list, or text with commas between the items. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => {
    if (typeof value === 'number') return [value];
    if (typeof value !== 'string') return value;
    return value
      .split(',')
      .map((part) => part.trim())
      .filter(Boolean);
  }, z.array(item));
}

export const text = z.string().trim().min(1);

/** What a wrong value looks like, and what to write instead. */
export type Mistake = [looksLike: RegExp, hint: string];

/** Refuses text with the hint of the first mistake that it shows. */
export function refusing(schema: z.ZodString, mistakes: Mistake[]): z.ZodString {
  return schema.check(({ value, issues }) => {
    const [, message] = mistakes.find(([looksLike]) => looksLike.test(value)) ?? [];
    if (message && issues.length === 0) issues.push({ code: 'custom', message, input: value });
  });
}

/** Text that is used for matching. A typo in it would raise no error later: it would just never match. */
export const matcher = refusing(text, [
  [/^["'`´“”„‘’‚«»]/, 'It starts with a quotation mark, which would be part of the value'],
  [/\p{Cc}/u, 'It holds a control character. In YAML, text with a backslash goes in single quotes'],
]);

/** One name or glob of an allow or deny list. */
export const listedName = refusing(matcher, [
  [/[,;]/, 'It holds several values. Write them as a list, such as [one, two]'],
  [/\p{Default_Ignorable_Code_Point}/u, 'It holds an invisible character. Type it again'],
  [/^[\u2010-\u2015\u2212]|\w[\u2010-\u2015\u2212]\w/, 'It holds a typographic dash. Type plain hyphens'],
  [/^\/.+\/[a-z]?$|^\^/, 'This list takes names and globs such as app-*, not regular expressions'],
]);

/** As `listedName`, for a kind of name that never has a space. */
export const listedWord = refusing(listedName, [[/\s/, 'It holds a space. Put commas between several values']]);

/** A duration for a timer. At 0 nothing could ever finish, and Node fires a timer of 25 days at once. */
export const timeout = duration.pipe(z.number().min(1, 'Use more than 0').max(86_400_000, 'Use at most a day'));
