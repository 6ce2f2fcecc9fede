import { once } from 'node:events';
import { createServer, IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { messageOf, systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { pause } from '../base/waiting.ts';
import type { Settings } from '../config/settings.ts';
import { hostAndPort } from '../protocol/address-rule.ts';
import type { HttpApp } from './app.ts';

export interface Listener {
  port: number;
  /** The address that reaches the hub from this machine. */
  localUrl: string;
  /** Starts serving. Requests that arrived earlier have been queued until now. */
  serve(app: HttpApp): void;
  /** Goes on serving for that long, but keeps no connection, so that clients move to another replica. */
  retire(ms: number): Promise<void>;
  close(): Promise<void>;
}

const FIXES: Record<string, [problem: string, next: string]> = {
  EADDRINUSE: ['is in use by another program', 'Stop that program, or pick another port with --port.'],
  EACCES: ['needs privileges that this user lacks', 'Pick a port above 1023, and put a reverse proxy in front.'],
  EADDRNOTAVAIL: ['is not an address of this machine', 'Check --host.'],
  ENOTFOUND: ['is not an address of this machine', 'Check --host.'],
};

export function localUrlOf({ host, port }: Pick<Settings, 'host' | 'port'>): string {
  return `http://${hostAndPort(host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host, port)}`;
}

/**
 * Java's HTTP client offers `Upgrade: h2c` on plain requests, which a server may ignore. Node would hand every such
 * request to the `upgrade` listener with its body unparsed, and decides that by this property.
 */
class WebSocketsOnly extends IncomingMessage {
  declare upgradeOffered: boolean;

  get upgrade(): boolean {
    return this.upgradeOffered && /\bwebsocket\b/i.test(this.headers.upgrade ?? '');
  }

  set upgrade(offered: boolean) {
    this.upgradeOffered = offered;
  }
}

/** Binds the port before anything else, since the rest of the hub needs its number. */
export async function listen({ host, port }: Pick<Settings, 'host' | 'port'>): Promise<Listener> {
  let serve: Listener['serve'] = () => undefined;
  const app = new Promise<HttpApp>((resolve) => {
    serve = resolve;
  });
  // A large upload may take any time; a connection is kept for longer than a proxy in front keeps its own.
  const server = createServer({
    IncomingMessage: WebSocketsOnly,
    requestTimeout: 0,
    headersTimeout: 90_000,
    keepAliveTimeout: 75_000,
  });
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  let retiring = false;
  server.on('request', (_, response) => {
    if (retiring) response.shouldKeepAlive = false;
  });
  server.on('request', async (request, response) => (await app).onRequest(request, response));
  server.on('upgrade', async (request, socket, head) => (await app).onUpgrade(request, socket, head));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const [problem, next] = FIXES[systemCodeOf(cause) ?? ''] ?? [`cannot be listened on: ${messageOf(cause)}`];
    throw new WheelhouseError('failed_precondition', `Port ${port} on ${host} ${problem}.`, { next, cause });
  }
  const taken = (server.address() as AddressInfo).port;
  return {
    port: taken,
    localUrl: localUrlOf({ host, port: taken }),
    serve,
    async retire(ms) {
      retiring = true;
      if (ms > 0) await pause(ms);
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      // Replies already made get a moment to leave; streams and screens would never end by themselves.
      for (const socket of sockets) socket.end();
      const timer = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, 200);
      await closed;
      clearTimeout(timer);
    },
  };
}
