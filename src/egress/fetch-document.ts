import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { WheelhouseError } from '../base/errors.ts';
import { readAtMost } from '../base/read-at-most.ts';
import { canonicalHost } from '../protocol/address-rule.ts';
import type { Egress } from './egress.ts';

const TIMEOUT_MS = 10_000;
const MAX_BYTES = 64 * 1024;

async function toResponse(answer: IncomingMessage): Promise<Response> {
  const tooLarge = () => new WheelhouseError('resource_exhausted', 'The document is too large.');
  const body = await readAtMost(answer, MAX_BYTES, tooLarge);
  const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Response(body.length > 0 ? body : null, { status: answer.statusCode, headers });
}

/** GETs a small document over HTTPS for the hub itself, from wherever the rules would let a browser. Follows no redirect. */
export async function fetchDocument(
  egress: Pick<Egress, 'connect'>,
  url: URL,
  init: { headers: Headers; signal?: AbortSignal },
): Promise<Response> {
  const host = canonicalHost(url.hostname);
  if (url.protocol !== 'https:' || !host)
    throw new WheelhouseError('invalid_argument', 'Only an https:// address is fetched.');
  const signal = init.signal ?? AbortSignal.timeout(TIMEOUT_MS);
  const socket = await egress.connect({ host, port: Number(url.port || 443) }, signal);
  try {
    const asking = request({
      path: `${url.pathname}${url.search}`,
      headers: { ...Object.fromEntries(init.headers), host: url.host, 'user-agent': 'Wheelhouse' },
      signal,
      createConnection: () => connectTls({ socket, host, servername: isIP(host) ? undefined : host }),
    });
    const [answer] = await once(asking.on('error', () => {}).end(), 'response');
    return await toResponse(answer);
  } finally {
    socket.destroy();
  }
}
