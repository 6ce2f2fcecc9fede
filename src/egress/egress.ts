import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { createListeners } from '../base/listeners.ts';
import type { Logger } from '../base/logger.ts';
import { splice } from '../base/splice.ts';
import type { Recorder } from '../journal/journal.ts';
import { canonicalHost } from '../protocol/address-rule.ts';
import { createBlockJournal, type Refused } from './block-journal.ts';
import { dial } from './dial.ts';
import { foreignPage, released } from './exposed/errors.ts';
import type { ExposedPorts } from './exposed/exposed-ports.ts';
import { isExposableHost, isLocalRequest } from './exposed/local-request.ts';
import { createForwarder, writeUpgrade } from './forward.ts';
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
  /** Throws if the rules close this address, even when it is exposed. */
  checkExposable(destination: Destination): void;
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
  /** The loopback ports that it has asked for while they were not exposed. */
  hubPorts: Set<number>;
  /** Set inside a CONNECT to an exposed port, where the proxy goes on reading requests. */
  inside?: { url: URL; destination: Destination; secure: boolean };
}

interface EgressOptions extends RoutingOptions {
  logger: Logger;
  journal: Recorder;
  exposedPorts?: ExposedPorts;
}

// Chromium keeps far fewer; the rest of the hub's descriptors are not one sandbox's to use up.
const MAX_CONNECTIONS_PER_BROWSER = 1024;
const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';

function targetOf({ method, url: written = '' }: IncomingMessage, { inside }: Connection) {
  const tunnel = method === 'CONNECT';
  if (inside && (tunnel || !written.startsWith('/'))) throw new WheelhouseError('invalid_argument', 'Ask for a path.');
  if (inside) return inside;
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
export function createEgress(options: EgressOptions): Egress {
  const { logger, exposedPorts } = options;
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

  async function routeOf(request: IncomingMessage, destination: Destination, from: Connection): Promise<Route> {
    const { client, hubPorts, inside } = from;
    const isLoopback = isExposableHost(destination.host);
    if (isLoopback) hubPorts.add(destination.port);
    const connect = isLoopback && (await exposedPorts?.find(client.browserId, destination));
    if (!connect) {
      if (inside) throw released(destination);
      return routing.plan(destination, client.allow(), client.upstream);
    }
    hubPorts.delete(destination.port);
    routing.checkExposable(destination);
    if (request.method !== 'CONNECT' && !isLocalRequest(request.headers)) throw foreignPage(destination);
    const exposed = (signal: AbortSignal) => connect(inside?.secure === true, signal);
    return { destination, proxies: [], authorityFiles: [], exposed };
  }

  /** A browser keeps its connections, and would go on talking to the hub's machine under the exposed port's name. */
  const stopFollowing = exposedPorts?.onChange(async (ports) => {
    for (const [socket, { client, hubPorts }] of [...connections]) {
      for (const port of ports.filter((each) => hubPorts.has(each))) {
        const isExposed = await exposedPorts.isExposed(client.browserId, port).catch(() => true);
        if (isExposed && hubPorts.has(port)) socket.destroy(new Error('The port has been exposed.'));
      }
    }
  });

  /** Serves what is inside a CONNECT request by request, so that each can be asked which page sent it. */
  function readInside(socket: Duplex, url: URL, destination: Destination, from: Connection): void {
    exposedPorts?.unwrap(socket, destination.host, (plain, secure) => {
      const origin = new URL(`${secure ? 'https' : 'http'}://${url.hostname}:${destination.port}`);
      const inside = { url: origin, destination, secure };
      connections.set(plain, { ...from, forward: createForwarder(from.closed), inside });
      plain.once('close', () => connections.delete(plain));
      server.emit('connection', plain);
      plain.resume();
    });
  }

  /** Runs `carry` if the rules allow the request, and otherwise resolves with the answer that refuses it. */
  async function admit(request: IncomingMessage, carry: (route: Route, url: URL, from: Connection) => Promise<void>) {
    const connection = connections.get(request.socket);
    if (!connection) return undefined;
    const { client, closed } = connection;
    let destination: Destination | undefined;
    try {
      const target = targetOf(request, connection);
      destination = target.destination;
      const route = await routeOf(request, destination, connection);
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
    const refusal = await admit(request, async (route, url, from) => {
      if (route.exposed && request.method === 'CONNECT') {
        socket.write(ESTABLISHED);
        socket.unshift(head);
        return readInside(socket, url, route.destination, from);
      }
      const server = await (route.exposed?.(from.closed) ?? dial(route, 'destination', from.closed));
      if (request.method === 'CONNECT') socket.write(ESTABLISHED);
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
      const closed = closing.signal;
      connections.set(socket, { client, closed, forward: createForwarder(closed), hubPorts: new Set() });
      server.emit('connection', socket);
      socket.resume();
    },
    connect: async (destination, signal) => dial(await routing.plan(destination, [], undefined), 'destination', signal),
    checkUpstream: routing.checkUpstream,
    checkExposable: routing.checkExposable,
    onBlocked: listeners.blocked.add,
    onUnreachable: listeners.unreachable.add,
    async close() {
      stopFollowing?.();
      // With an error, so that no browser takes this for a site's own close and sends a request again.
      for (const socket of connections.keys()) socket.destroy(new Error('The hub is stopping.'));
      await blocks.close();
    },
  };
}
