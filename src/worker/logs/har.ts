import type { Masker } from '../masking.ts';
import { type Body, type Exchange, type Header, outcomeOf, readerOf } from './exchange.ts';
import type { SocketRecord } from './web-sockets.ts';

const UNKNOWN = { httpVersion: '', cookies: [], headersSize: -1 };

const headerValue = (headers: Header[], wanted: string) =>
  headers.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';

function contentOf(body: Body | undefined) {
  if (!body) return { size: 0 };
  if ('missing' in body) return { size: 0, comment: body.missing };
  if ('text' in body) return { size: Buffer.byteLength(body.text), text: body.text };
  return { size: body.bytes.length, text: body.bytes.toString('base64'), encoding: 'base64' };
}

function timingsOf({ request }: Exchange) {
  const { requestStart, responseStart, responseEnd } = request.timing();
  const span = (from: number, to: number) => Math.max(0, Math.round((to - Math.max(from, 0)) * 1000) / 1000);
  return {
    blocked: span(0, requestStart),
    send: 0,
    wait: span(requestStart, responseStart),
    receive: span(responseStart, responseEnd),
  };
}

export async function entryOf(exchange: Exchange, masker: Masker, bodies: boolean) {
  const { request, response, startedAt } = exchange;
  const reader = readerOf(exchange, masker);
  const [sent, received, body] = await Promise.all([
    reader.requestHeaders(),
    reader.responseHeaders(),
    bodies ? reader.responseBody() : undefined,
  ]);
  const { size: bodySize, ...posted } = contentOf(reader.requestBody);
  const query = new URLSearchParams(/\?([^#]*)/.exec(reader.url)?.[1]);
  const timings = timingsOf(exchange);
  return {
    startedDateTime: new Date(startedAt).toISOString(),
    time: timings.blocked + timings.wait + timings.receive,
    request: {
      method: request.method(),
      url: reader.url,
      ...UNKNOWN,
      headers: sent,
      queryString: [...query].map(([name, value]) => ({ name, value })),
      postData: bodies && reader.requestBody ? { mimeType: headerValue(sent, 'content-type'), ...posted } : undefined,
      bodySize,
    },
    response: {
      status: response?.status() ?? 0,
      statusText: response?.statusText() ?? '',
      ...UNKNOWN,
      headers: received,
      content: { mimeType: headerValue(received, 'content-type') || 'x-unknown', ...contentOf(body) },
      redirectURL: headerValue(received, 'location'),
      bodySize: -1,
      _error: response ? undefined : outcomeOf(exchange),
    },
    cache: {},
    timings,
    _resourceType: request.resourceType(),
  };
}

/** `_webSocketMessages` is where Chrome's DevTools put a socket's messages, and look for them. */
function socketEntryOf(socket: SocketRecord, masker: Masker, bodies: boolean) {
  const { url, requestHeaders, responseHeaders, status = 0, messages } = socket;
  const content = { size: 0, mimeType: 'x-unknown' };
  return {
    startedDateTime: new Date(socket.startedAt).toISOString(),
    time: 0,
    request: {
      method: 'GET',
      url: masker.mask(url, socket.from),
      ...UNKNOWN,
      headers: requestHeaders,
      queryString: [],
      bodySize: 0,
    },
    response: { status, statusText: '', ...UNKNOWN, headers: responseHeaders, content, redirectURL: '', bodySize: 0 },
    cache: {},
    timings: { send: 0, wait: 0, receive: 0 },
    _resourceType: 'websocket',
    _webSocketMessages: (bodies ? messages : []).map(({ direction, at, text }) => {
      return {
        type: direction === 'sent' ? 'send' : 'receive',
        time: at / 1000,
        opcode: 1,
        data: masker.mask(text, socket.from),
      };
    }),
  };
}

const AT_ONCE = 20;

/** HAR 1.2, written a few entries at a time. */
export async function* harOf(
  exchanges: (Exchange | SocketRecord)[],
  { masker, bodies, version, signal }: { masker: Masker; bodies: boolean; version: string; signal: AbortSignal },
): AsyncIterable<Uint8Array> {
  yield Buffer.from(`{"log":{"version":"1.2","creator":${JSON.stringify({ name: 'Wheelhouse', version })},"entries":[`);
  for (let start = 0; start < exchanges.length; start += AT_ONCE) {
    signal.throwIfAborted();
    const batch = exchanges.slice(start, start + AT_ONCE);
    const entries = await Promise.all(
      batch.map((each) => ('request' in each ? entryOf(each, masker, bodies) : socketEntryOf(each, masker, bodies))),
    );
    yield Buffer.from(`${start > 0 ? ',' : ''}\n${entries.map((entry) => JSON.stringify(entry)).join(',\n')}`);
  }
  yield Buffer.from('\n]}}\n');
}
