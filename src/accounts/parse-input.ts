import type { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';

/** For values that reach accounts from the CLI as well as from the API. The error never repeats the value. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown, field: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new WheelhouseError('invalid_argument', `That is not a valid ${field.replaceAll('_', ' ')}.`, {
    next: `${parsed.error.issues[0]?.message}.`,
    details: { field },
  });
}
