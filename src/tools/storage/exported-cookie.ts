import { z } from 'zod';
import { flag } from '../../config/values.ts';
import { type Cookie, SAME_SITE } from '../../protocol/commands/storage.ts';

const NO_EXPIRY = -1;
/** The end of the year 9999, the latest expiry that Playwright takes. */
const LAST_SECOND = 253_402_300_799;
const SECONDS_FROM_1601_TO_1970 = 11_644_473_600;

/** PowerShell and .NET write `HttpOnly`, and Python writes `httponly`. */
export function inAnyCase<Schema extends z.ZodObject>(schema: Schema) {
  const names = new Map(Object.keys(schema.shape).map((name) => [name.toLowerCase(), name]));
  return z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [names.get(key.toLowerCase()) ?? key, item]));
  }, schema);
}

const timeSchema = z
  .preprocess(
    (value) => (typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
    z.number('Use seconds since 1970, or -1').nullish(),
  )
  .optional();

/** A time that is too large for seconds is in milliseconds, or in Chromium's own microseconds since 1601. */
function toSeconds(time: number): number {
  if (time <= 0) return NO_EXPIRY;
  if (time <= LAST_SECOND) return time;
  return Math.min(LAST_SECOND, time < 1e16 ? time / 1000 : time / 1e6 - SECONDS_FROM_1601_TO_1970);
}

/** Text in Playwright's files, and null or an object in those of browser extensions. */
const partitionKeySchema = z.preprocess(
  (value) => (typeof value === 'string' ? { topLevelSite: value } : (value ?? {})),
  inAnyCase(z.object({ topLevelSite: z.string().nullish(), hasCrossSiteAncestor: flag.optional() })),
);

/** A cookie as Playwright, Selenium or an extension of Chrome or Firefox exports it. */
export const exportedCookieSchema = inAnyCase(
  z.object({
    name: z.string().trim(),
    value: z.string(),
    domain: z.string().trim().min(1),
    hostOnly: z.null().or(flag).optional(),
    path: z.string().default('/'),
    expires: timeSchema,
    expirationDate: timeSchema,
    expiry: timeSchema,
    httpOnly: flag.default(false),
    secure: flag.default(false),
    sameSite: z
      .string()
      .nullish()
      .transform((given) => given?.trim().toLowerCase() || 'unspecified')
      .pipe(z.enum(['strict', 'lax', 'none', 'no_restriction', 'unspecified'], `Use ${SAME_SITE.join(', ')}`)),
    partitionKey: partitionKeySchema.optional(),
    _crHasCrossSiteAncestor: flag.optional(),
  }),
).transform(({ name, value, domain, hostOnly, path, httpOnly, secure, sameSite, partitionKey, ...rest }): Cookie => {
  // Firefox gives None to a cookie that named no SameSite. Chromium treats such a one as Lax, and refuses an insecure None.
  const isNone = sameSite.startsWith('no') && secure;
  const bare = domain.replace(/^\./, '');
  return {
    name,
    value,
    // Chromium tells a cookie that covers subdomains by its leading dot.
    domain: hostOnly === false ? `.${bare}` : domain,
    path,
    expires: toSeconds(rest.expires ?? rest.expirationDate ?? rest.expiry ?? NO_EXPIRY),
    httpOnly,
    secure,
    sameSite: sameSite === 'strict' ? 'Strict' : isNone ? 'None' : 'Lax',
    partitionKey: partitionKey?.topLevelSite || undefined,
    _crHasCrossSiteAncestor: partitionKey?.hasCrossSiteAncestor ?? rest._crHasCrossSiteAncestor,
  };
});
