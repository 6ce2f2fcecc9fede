import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { decodeText } from '../../config/text-file.ts';
import { cookieSchema, originStateSchema, SAME_SITE, type StorageState } from '../../protocol/commands/storage.ts';

const NO_EXPIRY = -1;
/** In seconds this is the year 5138, so a larger number is in milliseconds. */
const FIRST_MILLISECONDS = 1e11;

const timeSchema = z
  .preprocess(
    (value) => (typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
    z.number('Use seconds since 1970, or -1').nullish(),
  )
  .optional();

// Cookie extensions and Selenium spell a few fields their own way.
const writtenCookieSchema = cookieSchema
  .extend({
    name: z.string().trim(),
    domain: z.string().trim().min(1),
    path: z.string().default('/'),
    expires: timeSchema,
    expirationDate: timeSchema,
    expiry: timeSchema,
    httpOnly: z.boolean().default(false),
    secure: z.boolean().default(false),
    sameSite: z
      .string()
      .nullish()
      .transform((given) => (given ?? 'unspecified').toLowerCase())
      .pipe(z.enum(['strict', 'lax', 'none', 'no_restriction', 'unspecified'], `Use ${SAME_SITE.join(', ')}`))
      .transform((name) => (name === 'strict' ? 'Strict' : name.startsWith('no') ? 'None' : 'Lax')),
  })
  .transform(({ expires, expirationDate, expiry, ...cookie }) => {
    const time = expires ?? expirationDate ?? expiry ?? NO_EXPIRY;
    return { ...cookie, expires: time <= 0 ? NO_EXPIRY : time >= FIRST_MILLISECONDS ? time / 1000 : time };
  });

const writtenOriginSchema = originStateSchema.extend({
  origin: z
    .url({ protocol: /^https?$/, error: 'Use an origin such as https://example.com' })
    .transform((url) => new URL(url).origin),
  localStorage: originStateSchema.shape.localStorage.default([]),
});

const writtenStateSchema = z
  .object({ cookies: z.array(writtenCookieSchema).optional(), origins: z.array(writtenOriginSchema).optional() })
  // Importing clears what is there, so some other JSON file must not pass for an empty state.
  .refine(({ cookies, origins }) => cookies ?? origins, 'It has neither `cookies` nor `origins`');

function invalid(name: string, why: string): WheelhouseError {
  return new WheelhouseError('invalid_argument', `${JSON.stringify(name)} is not a storage state. ${why}.`, {
    next: 'It is JSON with `cookies` and `origins`, as browser_storage_state writes it. Nothing was changed.',
  });
}

function parseJson(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message may quote a cookie.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const line = position && text.slice(0, Number(position)).split('\n').length;
    throw invalid(name, `It is not valid JSON${line ? `: see line ${line}` : ''}`);
  }
}

/** Reads Playwright's storage-state format, or a bare list of cookies. */
export function parseStorageState(name: string, bytes: Uint8Array): StorageState {
  const json = parseJson(name, decodeText(bytes));
  const parsed = writtenStateSchema.safeParse(Array.isArray(json) && json.length > 0 ? { cookies: json } : json);
  if (parsed.success) return { cookies: parsed.data.cookies ?? [], origins: parsed.data.origins ?? [] };
  const { path = [], message } = parsed.error.issues[0] ?? {};
  throw invalid(name, path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : String(message));
}
