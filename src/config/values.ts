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
