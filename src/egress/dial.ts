import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { SocksClient } from 'socks';
import { messageOf, systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { untilAborted } from '../base/waiting.ts';
import { hostAndPort } from '../protocol/address-rule.ts';
import type { ProxyAddress } from '../protocol/proxy-address.ts';
import { connectionRefused, credentialsRefused, nameOfHop, proxyFailure } from './proxy-errors.ts';
import { unreachable } from './refusal.ts';
import type { Route } from './routing.ts';
import type { Destination } from './rules.ts';

const CONNECT_TIMEOUT_MS = 30_000;

export function proxyAuthorization({ credentials }: ProxyAddress): Record<string, string> {
  if (!credentials) return {};
  const pair = Buffer.from(`${credentials.username}:${credentials.password}`);
  return { 'Proxy-Authorization': `Basic ${pair.toString('base64')}` };
}

async function httpTunnel(socket: Socket, proxy: ProxyAddress, to: Destination): Promise<Socket> {
  const path = hostAndPort(to.host, to.port);
  const headers = { Host: path, Connection: 'keep-alive', ...proxyAuthorization(proxy) };
  const connectRequest = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [answer, , head] = await once(connectRequest, 'connect');
  if (answer.statusCode < 200 || answer.statusCode > 299) throw proxyFailure(proxy, to, answer);
  if (head.length > 0) socket.unshift(head);
  return socket;
}

async function socksTunnel(socket: Socket, proxy: ProxyAddress, to: Destination): Promise<Socket> {
  const { host, port, credentials } = proxy;
  try {
    const tunnel = await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host, port, userId: credentials?.username, password: credentials?.password },
      destination: { host: to.host, port: to.port },
    });
    return tunnel.socket;
  } catch (error) {
    if (/authentication/i.test(messageOf(error))) throw credentialsRefused(proxy);
    throw connectionRefused(proxy, to, messageOf(error));
  }
}

/** Hands the socket the addresses that were judged, so that no second lookup can answer differently. */
function fixedLookup(addresses: string[]): LookupFunction {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_name, _options, answer) => process.nextTick(answer, null, found);
}

const secureContexts = new WeakMap<string[], SecureContext>();

/** Made once: parsing the public authorities takes tens of milliseconds. */
function secureContextFor(authorityFiles: string[]): SecureContext | undefined {
  if (authorityFiles.length === 0) return undefined;
  const context =
    secureContexts.get(authorityFiles) ??
    createSecureContext({ ca: [...rootCertificates, ...authorityFiles.map((path) => readFileSync(path))] });
  secureContexts.set(authorityFiles, context);
  return context;
}

/** The last proxy, if it takes plain requests as they are: many refuse a tunnel to port 80. */
export function forwarderOf(route: Route): ProxyAddress | undefined {
  const last = route.proxies.at(-1);
  return last?.scheme === 'socks5' ? undefined : last;
}

/** Connects along the route, to its destination or only as far as its last proxy. */
export async function dial(route: Route, end: 'destination' | 'last proxy', cancel: AbortSignal): Promise<Socket> {
  const [first = route.destination, ...further] = [...route.proxies, route.destination];
  if (end === 'last proxy') further.pop();
  const lookup = route.addresses && fixedLookup(route.addresses);
  const tcp = connect({ host: first.host, port: first.port, lookup, autoSelectFamily: true, noDelay: true });
  let socket = tcp.setKeepAlive(true, 60_000).on('error', () => {});
  let hop: Destination | ProxyAddress = first;

  async function secure(): Promise<void> {
    if (!('scheme' in hop) || hop.scheme !== 'https') return;
    const { host } = hop;
    const secureContext = secureContextFor(route.authorityFiles);
    socket = connectTls({ socket, host, secureContext, servername: isIP(host) ? undefined : host }).on(
      'error',
      () => {},
    );
    await once(socket, 'secureConnect');
  }

  async function connectAllHops(): Promise<Socket> {
    await once(tcp, 'connect');
    await secure();
    for (const [index, next] of further.entries()) {
      const proxy = route.proxies[index];
      if (proxy) socket = await (proxy.scheme === 'socks5' ? socksTunnel : httpTunnel)(socket, proxy, next);
      hop = next;
      await secure();
    }
    return socket;
  }

  const timer = setTimeout(
    () => socket.destroy(Object.assign(new Error('No answer'), { code: 'ETIMEDOUT' })),
    CONNECT_TIMEOUT_MS,
  );
  try {
    return await untilAborted(connectAllHops(), cancel);
  } catch (error) {
    socket.destroy();
    tcp.destroy();
    throw error instanceof WheelhouseError ? error : unreachable(nameOfHop(hop), systemCodeOf(error));
  } finally {
    clearTimeout(timer);
  }
}
