import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { decodeText } from '../../config/text-file.ts';
import { flag } from '../../config/values.ts';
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

/** PowerShell and .NET write `HttpOnly`, and Python writes `httponly`. */
function inAnyCase<Schema extends z.ZodObject>(schema: Schema) {
  const names = new Map(Object.keys(schema.shape).map((name) => [name.toLowerCase(), name]));
  return z.preprocess((value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [names.get(key.toLowerCase()) ?? key, item]));
  }, schema);
}

// Cookie extensions and Selenium spell a few fields their own way.
const writtenCookieSchema = inAnyCase(
  cookieSchema.extend({
    name: z.string().trim(),
    domain: z.string().trim().min(1),
    path: z.string().default('/'),
    expires: timeSchema,
    expirationDate: timeSchema,
    expiry: timeSchema,
    httpOnly: flag.default(false),
    secure: flag.default(false),
    sameSite: z
      .string()
      .nullish()
      .transform((given) => (given ?? 'unspecified').trim().toLowerCase())
      .pipe(z.enum(['strict', 'lax', 'none', 'no_restriction', 'unspecified'], `Use ${SAME_SITE.join(', ')}`))
      .transform((name) => (name === 'strict' ? 'Strict' : name.startsWith('no') ? 'None' : 'Lax')),
  }),
).transform(({ expires, expirationDate, expiry, ...cookie }) => {
  const time = expires ?? expirationDate ?? expiry ?? NO_EXPIRY;
  return { ...cookie, expires: time <= 0 ? NO_EXPIRY : time >= FIRST_MILLISECONDS ? time / 1000 : time };
});

const writtenOriginSchema = inAnyCase(
  originStateSchema.extend({
    origin: z
      .url({ protocol: /^https?$/, error: 'Use an origin such as https://example.com' })
      .transform((url) => new URL(url).origin),
    localStorage: z.array(inAnyCase(originStateSchema.shape.localStorage.element)).default([]),
  }),
);

const writtenStateSchema = inAnyCase(
  z.object({ cookies: z.array(writtenCookieSchema).optional(), origins: z.array(writtenOriginSchema).optional() }),
)
  // Importing clears what is there, so some other JSON file must not pass for an empty state.
  .refine(({ cookies, origins }) => cookies ?? origins, 'It has neither `cookies` nor `origins`');

function invalid(name: string, why: string): WheelhouseError {
  return new WheelhouseError('invalid_argument', `${JSON.stringify(name)} is not a storage state. ${why}.`, {
    next: 'It is JSON with `cookies` and `origins`, as browser_storage_state writes it. Nothing was changed.',
  });
}

// The parser that knows places is slow, and the hub has one thread.
const MAX_LOCATED_CHARACTERS = 1_000_000;

/** Names the line of the first fault of syntax, or else of what is nearest to `path`. */
function seeLine(text: string, path: readonly PropertyKey[] = []): string {
  if (text.length > MAX_LOCATED_CHARACTERS) return '';
  const faults: ParseError[] = [];
  let node: Node | undefined;
  try {
    node = parseTree(text, faults, { disallowComments: true });
  } catch {
    // Nested deeper than the stack.
    return '';
  }
  for (const key of path) {
    const isNamed = ({ children }: Node) => children?.[0]?.value.toLowerCase() === String(key).toLowerCase();
    const inside =
      node?.type === 'object' ? node.children?.find(isNamed)?.children?.[1] : node?.children?.[Number(key)];
    if (!inside) break;
    node = inside;
  }
  return `: see line ${text.slice(0, (faults[0] ?? node)?.offset).split('\n').length}`;
}

function parseJson(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message may quote a cookie.
    throw invalid(name, text.trim() === '' ? 'It is empty' : `It is not valid JSON${seeLine(text)}`);
  }
}

/** Reads Playwright's storage-state format, or a bare list of cookies. */
export function parseStorageState(name: string, bytes: Uint8Array): StorageState {
  const text = decodeText(bytes);
  const json = parseJson(name, text);
  const isList = Array.isArray(json) && json.length > 0;
  const parsed = writtenStateSchema.safeParse(isList ? { cookies: json } : json);
  if (parsed.success) return { cookies: parsed.data.cookies ?? [], origins: parsed.data.origins ?? [] };
  const { path = [], message } = parsed.error.issues[0] ?? {};
  const where = seeLine(text, path.slice(isList ? 1 : 0));
  throw invalid(name, path.length > 0 ? `${z.core.toDotPath(path)}: ${message}${where}` : String(message));
}
