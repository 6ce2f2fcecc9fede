import { Agent, type ClientRequest, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { type Duplex, pipeline } from 'node:stream';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { hostAndPort } from '../protocol/address-rule.ts';
import { dial, forwarderOf, proxyAuthorization } from './dial.ts';
import { isProxyFailure, proxyFailure } from './proxy-errors.ts';
import { unreachable } from './refusal.ts';
import type { Route } from './routing.ts';

// Headers for one hop only, and our own, which a site must not be able to forge.
const NOT_FORWARDED = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|host|expect|x-wheelhouse-.*)$/i;

function pairsOf(message: IncomingMessage): [name: string, value: string][] {
  return message.rawHeaders.flatMap((name, index, raw) => (index % 2 === 0 ? [[name, raw[index + 1] ?? '']] : []));
}

const forwardable = (message: IncomingMessage) => pairsOf(message).filter(([name]) => !NOT_FORWARDED.test(name));

/** The path as the browser wrote it: `URL` would rewrite some of its characters. */
const pathOf = (incoming: IncomingMessage) => (incoming.url ?? '').replace(/^\w+:\/\/[^/?]*\/?/, '/');

/** Repeats a request to change protocols on `server`; its answer and all that follows pass through unread. */
export function writeUpgrade(incoming: IncomingMessage, url: URL, server: Duplex): void {
  const headers = [
    ['Host', url.host],
    ['Connection', 'Upgrade'],
    ['Upgrade', incoming.headers.upgrade],
    ...forwardable(incoming),
  ];
  const lines = [`${incoming.method} ${pathOf(incoming)} HTTP/1.1`, ...headers.map((pair) => pair.join(': '))];
  server.write(`${lines.join('\r\n')}\r\n\r\n`, 'latin1');
}

/** Forwards the plain requests of one browser connection, keeping its onward connections open for as long as it is. */
export function createForwarder(closed: AbortSignal) {
  const routes = new Map<string, Route>();
  const agents = new Map<'exposed' | 'dialled', Agent>();

  function createConnection({ host, port }: Route['destination'], done: (error: unknown, socket?: Duplex) => void) {
    const route = routes.get(hostAndPort(host, port));
    if (!route) return done(unreachable(hostAndPort(host, port), undefined));
    const connecting =
      route.exposed?.(closed) ?? dial(route, forwarderOf(route) ? 'last proxy' : 'destination', closed);
    connecting.then((socket) => done(null, socket), done);
  }

  /** An address leads to another machine once it is exposed, so the two kinds of connection are kept apart. */
  function agentFor(route: Route): Agent {
    const kind = route.exposed ? 'exposed' : 'dialled';
    const agent =
      agents.get(kind) ??
      Object.assign(new Agent({ keepAlive: true, maxTotalSockets: 64, timeout: 60_000 }), { createConnection });
    agents.set(kind, agent);
    return agent;
  }

  closed.addEventListener('abort', () => {
    for (const agent of agents.values()) agent.destroy();
  });

  function send(incoming: IncomingMessage, url: URL, route: Route): ClientRequest {
    const proxy = forwarderOf(route);
    const headers = [
      ['Host', url.host],
      ...forwardable(incoming),
      ...Object.entries(proxy ? proxyAuthorization(proxy) : {}),
    ];
    return request({
      ...route.destination,
      agent: agentFor(route),
      method: incoming.method,
      path: `${proxy ? `http://${url.host}` : ''}${pathOf(incoming)}`,
      headers: headers.flat(),
      setHost: false,
      // Browsers put up with the sloppy answers of old devices, and the answer is framed anew on its way back.
      insecureHTTPParser: true,
      maxHeaderSize: 256 * 1024,
    });
  }

  /** Rejects only while nothing has been answered. */
  return async function forward(incoming: IncomingMessage, outgoing: ServerResponse, url: URL, route: Route) {
    const where = hostAndPort(route.destination.host, route.destination.port);
    routes.set(where, route);
    const onward = send(incoming, url, route);
    outgoing.once('close', () => outgoing.writableFinished || onward.destroy());
    incoming.pipe(onward);
    let answer: IncomingMessage;
    try {
      answer = await new Promise((resolve, reject) =>
        onward.on('response', resolve).on('error', reject).on('close', reject),
      );
    } catch (error) {
      // The server closed a kept connection just then. Seeing the same, the browser retries as it would by itself.
      if (onward.reusedSocket && systemCodeOf(error) === 'ECONNRESET') return void outgoing.destroy();
      throw error instanceof WheelhouseError ? error : unreachable(where, systemCodeOf(error));
    }
    const proxy = forwarderOf(route);
    try {
      if (proxy && isProxyFailure(answer)) throw proxyFailure(proxy, route.destination, answer);
      const chunked = answer.headers['transfer-encoding'] !== undefined;
      const framing = chunked ? /^(transfer-encoding|content-length)$/i : /^transfer-encoding$/i;
      const headers = forwardable(answer).filter(
        ([name, value]) =>
          !framing.test(name) && /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !/[^\t -~\x80-\xff]/.test(value),
      );
      outgoing.sendDate = false;
      outgoing.writeHead(answer.statusCode ?? 502, answer.statusMessage, headers.flat());
    } catch (error) {
      onward.destroy();
      throw error;
    }
    // An event stream may send its head long before any data. An empty write keeps the head's bytes as they came.
    outgoing.write(Buffer.alloc(0));
    pipeline(answer, outgoing, () => {});
  };
}
