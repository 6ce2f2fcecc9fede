import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { createListeners } from '../base/listeners.ts';
import type { Logger } from '../base/logger.ts';
import type { Recorder } from '../journal/journal.ts';
import { canonicalHost } from '../protocol/address-rule.ts';
import { createBlockJournal, type Refused } from './block-journal.ts';
import { dial } from './dial.ts';
import { createForwarder, splice, writeUpgrade } from './forward.ts';
import { createRouting, type Route, type RoutingOptions } from './routing.ts';
import type { Destination } from './rules.ts';

export interface EgressClient {
  browserId: string;
  /** The browser's own `proxy_server`. */
  upstream?: string;
  /** Further rules that an admin gave this browser. */
  allow(): string[];
}

type Listener = (refused: Refused) => void;

export interface Egress {
  /** Takes over an accepted connection that speaks the HTTP proxy protocol. */
  serve(socket: Duplex, client: EgressClient): void;
  /** Throws unless a browser, with those further rules, may use this as its own proxy. */
  checkUpstream(url: string, allow?: readonly string[]): Promise<void>;
  /** A connection for the hub's own use, under the same rules as a browser's. */
  connect(destination: Destination, signal: AbortSignal): Promise<Socket>;
  /** Listeners hear of a block before the browser does. Returns the way to stop. */
  onBlocked(listener: Listener): () => void;
  /** The same for an allowed connection that failed, of which Chromium says only that its proxy did. */
  onUnreachable(listener: Listener): () => void;
  close(): Promise<void>;
}

interface Connection {
  client: EgressClient;
  closed: AbortSignal;
  forward: ReturnType<typeof createForwarder>;
}

// Chromium keeps far fewer; the rest of the hub's descriptors are not one sandbox's to use up.
const MAX_CONNECTIONS_PER_BROWSER = 1024;

function targetOf({ method, url: written = '' }: IncomingMessage): { url: URL; destination: Destination } {
  const tunnel = method === 'CONNECT';
  const shape = tunnel ? /^[^/\\@?#]+:\d+$/ : /^(http|ws):\/\/[^/\\]/i;
  const text = tunnel ? `http://${written}` : written;
  const url = shape.test(written) && URL.canParse(text) ? new URL(text) : undefined;
  const host = url && canonicalHost(url.hostname);
  if (url && host && url.port !== '0') return { url, destination: { host, port: Number(url.port || 80) } };
  throw new WheelhouseError('invalid_argument', 'This proxy takes a whole http:// address, or CONNECT HOST:PORT.');
}

function answerTo(error: WheelhouseError) {
  const status = error.code === 'egress_blocked' ? 403 : error.code === 'invalid_argument' ? 400 : 502;
  const body = `${[error.message, error.next].filter(Boolean).join('\n')}\n`;
  const headers = {
    [status === 403 ? 'x-wheelhouse-blocked' : 'x-wheelhouse-unreachable']: error.message.replace(/[^ -~]/g, '?'),
    'content-type': 'text/plain; charset=utf-8',
    'content-length': String(Buffer.byteLength(body)),
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
    connection: 'close',
  };
  return { status, headers, body };
}

/** The proxy that is a sandbox's only way to the network. */
export function createEgress(options: RoutingOptions & { logger: Logger; journal: Recorder }): Egress {
  const { logger } = options;
  const routing = createRouting(options);
  const blocks = createBlockJournal(options.journal, logger);
  const listeners = { blocked: createListeners<Refused>(), unreachable: createListeners<Refused>() };
  const connections = new Map<Duplex, Connection>();
  const counts = new Map<string, number>();

  async function report({ browserId }: EgressClient, destination: Destination, error: WheelhouseError) {
    const blocked = error.code === 'egress_blocked';
    // The details name the browser's own proxy when that is what was blocked.
    const { host, port } = { ...destination, ...error.details };
    const refused = { browserId, host, port, reason: error.message, next: error.next ?? '' };
    listeners[blocked ? 'blocked' : 'unreachable'].emit(refused);
    if (blocked) await blocks.record(refused, error.details.cause);
  }

  /** Runs `carry` if the rules allow the request, and otherwise resolves with the answer that refuses it. */
  async function admit(request: IncomingMessage, carry: (route: Route, url: URL, from: Connection) => Promise<void>) {
    const connection = connections.get(request.socket);
    if (!connection) return undefined;
    const { client, closed } = connection;
    let destination: Destination | undefined;
    try {
      const target = targetOf(request);
      destination = target.destination;
      const route = await routing.plan(destination, client.allow(), client.upstream);
      if (!closed.aborted) await carry(route, target.url, connection);
      return undefined;
    } catch (thrown) {
      const error = toWheelhouseError(thrown);
      if (error.code === 'internal') logger.warn({ err: error.cause }, 'The egress proxy could not carry a request');
      if (destination && (error.code === 'egress_blocked' || !closed.aborted)) await report(client, destination, error);
      return answerTo(error);
    }
  }

  async function tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const refusal = await admit(request, async (route, url, { closed }) => {
      const server = await dial(route, 'destination', closed);
      if (request.method === 'CONNECT') socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
      else writeUpgrade(request, url, server);
      server.write(head);
      splice(socket, server);
    });
    if (!refusal) return;
    const headers = Object.entries(refusal.headers).map((pair) => `${pair.join(': ')}\r\n`);
    const statusLine = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\n`;
    socket.end(`${statusLine}${headers.join('')}\r\n${refusal.body}`, () => socket.destroy());
  }

  const server = createServer(
    { requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 2 * 1024 * 1024, requireHostHeader: false },
    async (request, response) => {
      const refusal = await admit(request, (route, url, { forward }) => forward(request, response, url, route));
      if (refusal) response.writeHead(refusal.status, STATUS_CODES[refusal.status], refusal.headers).end(refusal.body);
    },
  );
  server.on('connect', tunnel).on('upgrade', tunnel);

  function count(browserId: string, change: number): number {
    const total = (counts.get(browserId) ?? 0) + change;
    if (total > 0) counts.set(browserId, total);
    else counts.delete(browserId);
    return total;
  }

  return {
    serve(socket, client) {
      if (socket.destroyed) return;
      const closing = new AbortController();
      setMaxListeners(0, closing.signal);
      socket.on('error', () => socket.destroy());
      socket.once('close', () => {
        connections.delete(socket);
        count(client.browserId, -1);
        closing.abort();
      });
      if (count(client.browserId, 1) > MAX_CONNECTIONS_PER_BROWSER) return void socket.destroy(new Error('Too many'));
      connections.set(socket, { client, closed: closing.signal, forward: createForwarder(closing.signal) });
      server.emit('connection', socket);
      socket.resume();
    },
    connect: async (destination, signal) => dial(await routing.plan(destination, [], undefined), 'destination', signal),
    checkUpstream: routing.checkUpstream,
    onBlocked: listeners.blocked.add,
    onUnreachable: listeners.unreachable.add,
    async close() {
      // With an error, so that no browser takes this for a site's own close and sends a request again.
      for (const socket of connections.keys()) socket.destroy(new Error('The hub is stopping.'));
      await blocks.close();
    },
  };
}
