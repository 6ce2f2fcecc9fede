import { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import { duration, oneOf, whole } from '../config/values.ts';
import { JOURNAL_KINDS } from '../protocol/api/journal.ts';

const isoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

// A bare number is refused: it could be seconds ago, a year, or a time since 1970.
const moment = z.string().transform((text, context) => {
  if (isoTime.safeParse(text).success) return Date.parse(text);
  const ago = /[a-z]$/i.test(text) ? duration.safeParse(text).data : undefined;
  if (ago !== undefined) return Date.now() - ago;
  context.addIssue('Use a time ago such as 90m or 7d, a date such as 2026-01-31, or a time such as 2026-01-31T09:00Z');
  return z.NEVER;
});

const flagsSchema = z.object({
  kind: oneOf(JOURNAL_KINDS).optional(),
  action: z.string().optional(),
  outcome: z.string().optional(),
  user: z.string().optional(),
  browser: z.string().optional(),
  since: moment.optional(),
  until: moment.optional(),
  limit: whole(1, 1_000_000_000).optional(),
});

/** The journal filter, and the limit, that the flags of `wheelhouse audit` ask for. */
export function parseAuditFlags(flags: object) {
  const { data, error } = flagsSchema.safeParse(flags);
  if (error) {
    const problems = error.issues.map(({ path, message }) => `--${path.join('')} is wrong. ${message}.`);
    throw new WheelhouseError('invalid_argument', problems.join('\n'));
  }
  const { user, browser, ...rest } = data;
  return { ...rest, account_name: user, browser_id: browser };
}
