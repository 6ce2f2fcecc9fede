import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { originStateSchema, type StorageState } from '../../protocol/commands/storage.ts';
import { textOf } from '../files/text-encoding.ts';
import { isCookiesTxt, readCookiesTxt } from './cookies-txt.ts';
import { exportedCookieSchema, inAnyCase } from './exported-cookie.ts';

const writtenOriginSchema = inAnyCase(
  originStateSchema.extend({
    origin: z
      .url({ protocol: /^https?$/, error: 'Use an origin such as https://example.com' })
      .transform((url) => new URL(url).origin),
    localStorage: z.array(inAnyCase(originStateSchema.shape.localStorage.element)).default([]),
  }),
);

const writtenStateSchema = inAnyCase(
  z.object({ cookies: z.array(exportedCookieSchema).optional(), origins: z.array(writtenOriginSchema).optional() }),
)
  // An empty state can clear a browser, so some other JSON file must not pass for an empty state.
  .refine(({ cookies, origins }) => cookies ?? origins, 'It has neither `cookies` nor `origins`');

function invalid(name: string, why: string): WheelhouseError {
  return new WheelhouseError('invalid_argument', `${JSON.stringify(name)} is not a storage state. ${why}.`, {
    next: 'It is JSON with `cookies` and `origins`, as browser_storage_state writes it; a JSON list of cookies; or a cookies.txt. Nothing was changed.',
  });
}

// The parser that reports positions is slow, and would block the event loop on a large file.
const MAX_LOCATED_CHARACTERS = 1_000_000;

/** Names the line of the first fault of syntax, or else of what is nearest to `path`. */
function seeLine(text: string, path: readonly PropertyKey[] = []): string {
  if (text.length > MAX_LOCATED_CHARACTERS) return '';
  const faults: ParseError[] = [];
  let node: Node | undefined;
  try {
    node = parseTree(text, faults, { disallowComments: true });
  } catch {
    // Too deeply nested for the parser.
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

function parseCookiesTxt(name: string, text: string): StorageState {
  const cookies = readCookiesTxt(text).map(({ line, cookie }) => {
    if (!cookie) throw invalid(name, `A cookies.txt has seven fields with tabs between them: see line ${line}`);
    const { data, error } = exportedCookieSchema.safeParse(cookie);
    if (data) return data;
    throw invalid(name, `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}: see line ${line}`);
  });
  if (cookies.length === 0) throw invalid(name, 'It has only comments');
  return { cookies, origins: [] };
}

/** Reads Playwright's storage-state format, a JSON list of cookies, or a cookies.txt. */
export function parseStorageState(name: string, bytes: Uint8Array, encoding?: string): StorageState {
  const text = textOf(name, bytes, encoding);
  if (isCookiesTxt(text)) return parseCookiesTxt(name, text);
  const json = parseJson(name, text);
  const isList = Array.isArray(json) && json.length > 0;
  const parsed = writtenStateSchema.safeParse(isList ? { cookies: json } : json);
  if (parsed.success) return { cookies: parsed.data.cookies ?? [], origins: parsed.data.origins ?? [] };
  const { path = [], message } = parsed.error.issues[0] ?? {};
  const where = seeLine(text, path.slice(isList ? 1 : 0));
  throw invalid(name, path.length > 0 ? `${z.core.toDotPath(path)}: ${message}${where}` : String(message));
}
