// Nearly every request is a well-formed tool call, and the SDK spends more on one than the rest of the hub does: it
// makes a server, a transport and web streams, and validates the message several times. So those calls are answered
// here, just as it would. All else, and anything that is in doubt, is left to the SDK.
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import {
  classifyInboundRequest,
  isJsonContentType,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Invoker } from '../tools/invoke.ts';
import { answerCall, type Connection, SERVER_INFO } from './server.ts';

export const KEEP_ALIVE_MS = 10_000;

const MODERN_REVISION = '2026-07-28';

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

const objectSchema = z.record(z.string(), z.unknown());
const callSchema = z.strictObject({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.int(), z.string()]),
  method: z.literal('tools/call'),
  params: z.strictObject({
    // A name with other characters is encoded in its header.
    name: z.string().regex(/^[\w.-]+$/),
    arguments: objectSchema.optional(),
    _meta: objectSchema.optional(),
  }),
});

type PlainCall = z.infer<typeof callSchema> & { modern: boolean };

/** The era of a call, if the SDK finds no fault with its `_meta` or with the headers that must agree with it. */
function eraOf(version: string | undefined, method: string | undefined, _meta: unknown) {
  const body = { jsonrpc: '2.0', id: 0, method: 'tools/call', params: { _meta } };
  const { kind } = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: version,
    mcpMethodHeader: method,
    body,
  });
  if (kind === 'modern') return version === MODERN_REVISION && method === body.method ? kind : undefined;
  const known = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  return kind === 'legacy' && known ? kind : undefined;
}

// A client says the same of itself with every call.
const eras = new Map<string, ReturnType<typeof eraOf>>();
const MAX_KEPT_ERAS = 100;
const MAX_KEY_LENGTH = 2000;

const rememberedEraOf: typeof eraOf = (...given) => {
  const key = JSON.stringify(given);
  if (eras.size >= MAX_KEPT_ERAS) eras.clear();
  const era = eras.get(key) ?? eraOf(...given);
  if (key.length <= MAX_KEY_LENGTH) eras.set(key, era);
  return era;
};

/** Undefined unless the SDK would do nothing with the request but call the tool. */
export function asPlainCall(headers: IncomingHttpHeaders, body: unknown): PlainCall | undefined {
  const call = callSchema.safeParse(body).data;
  if (!call || !isJsonContentType(headers['content-type'] ?? null)) return undefined;
  const { name, _meta } = call.params;
  const era = rememberedEraOf(headers['mcp-protocol-version']?.toString(), headers['mcp-method']?.toString(), _meta);
  if (era === 'modern') return headers['mcp-name'] === name ? { ...call, modern: true } : undefined;
  const accepts = ['application/json', 'text/event-stream'].every((type) => headers.accept?.includes(type));
  return era && accepts ? { ...call, modern: false } : undefined;
}

/** A client of 2026 gets JSON. An older one gets a stream, which is kept alive while the call lasts. */
export async function answerPlainCall(
  { id, params, modern }: PlainCall,
  invoker: Invoker,
  { caller, cancellation }: Required<Connection>,
  response: ServerResponse,
): Promise<void> {
  const envelope = modern ? params._meta : undefined;
  const answered = answerCall(invoker, caller, params, { envelope, signal: cancellation(id) });
  if (modern) {
    const result = { resultType: 'complete', ...(await answered), _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ result, jsonrpc: '2.0', id }));
    return;
  }
  response.writeHead(200, STREAM_HEADERS).flushHeaders();
  const keepAlive = setInterval(() => response.write(': keepalive\n\n'), KEEP_ALIVE_MS).unref();
  const result = await answered.finally(() => clearInterval(keepAlive));
  response.end(`event: message\ndata: ${JSON.stringify({ result, jsonrpc: '2.0', id })}\n\n`);
}
