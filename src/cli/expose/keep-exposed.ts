import { once } from 'node:events';
import { hostname } from 'node:os';
import { WebSocket } from 'ws';
import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { backoffMs, pause } from '../../base/waiting.ts';
import { connectionFailure, failureOf, type HubAddress, urlAt } from '../../mcp/hub-api.ts';
import { EXPOSE_CLOSE, type ExposeEvent, exposeEventSchema, exposePorts } from '../../protocol/api/expose.ts';
import { type Closure, createTunnel, SOCKET_OPTIONS } from '../../protocol/tunnel.ts';
import { connectToApp } from './local-app.ts';

const HANDSHAKE_MS = 15_000;
const MAX_RETRY_MS = 2000;
/** The hub's answers that another try would not change. */
const FINAL_ERRORS = [
  'unauthenticated',
  'permission_denied',
  'failed_precondition',
  'egress_blocked',
  'invalid_argument',
];

export type Progress =
  (ExposeEvent & { hub: string }) | { event: 'disconnected'; reason: string } | { event: 'refused'; port: number };

interface Exposure {
  ports: number[];
  replace: boolean;
  findHub(): Promise<HubAddress>;
  report(progress: Progress): void;
  signal: AbortSignal;
}

function eventIn(text: string): ExposeEvent | undefined {
  try {
    return exposeEventSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function requireNotTheHub(url: URL, ports: number[]): void {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  if (!ports.includes(port) || !/^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(url.hostname)) return;
  throw new WheelhouseError('invalid_argument', `Port ${port} leads to the hub itself, which no browser may reach.`, {
    next: 'Name the port of your app.',
  });
}

/** One connection to the hub. Throws if it is refused, and otherwise resolves when it closes. */
async function serve({ ports, findHub, report, signal }: Exposure, query: Record<string, string>): Promise<Closure> {
  const hub = await findHub();
  const url = urlAt(hub, exposePorts.path, query);
  requireNotTheHub(url, ports);
  const webSocket = new WebSocket(url, { ...SOCKET_OPTIONS, headers: hub.headers, handshakeTimeout: HANDSHAKE_MS });
  const opened = once(webSocket, 'open', { signal }).catch((error) => Promise.reject(connectionFailure(url, error)));
  const refused = once(webSocket, 'unexpected-response').then(
    async ([, response]) => Promise.reject(await failureOf(url, response, 'GET')),
    () => opened,
  );
  // Listening from the start, because the first messages can arrive with the handshake.
  const tunnel = createTunnel(webSocket, (target) => {
    if (!ports.includes(target.port)) report({ event: 'refused', port: target.port });
    return connectToApp(ports, target);
  });
  webSocket.on('message', (text, isBinary) => {
    const event = isBinary ? undefined : eventIn(String(text));
    if (event) report({ ...event, hub: url.origin });
  });
  const stop = () => tunnel.close(EXPOSE_CLOSE.stopped);
  signal.addEventListener('abort', stop);
  try {
    await Promise.race([opened, refused]);
    return await tunnel.closed;
  } finally {
    signal.removeEventListener('abort', stop);
    if (tunnel.isOpen()) stop();
  }
}

/** Serves the ports until `signal` aborts, and connects again whenever the connection breaks. */
export async function keepExposed(exposure: Exposure): Promise<void> {
  const { ports, report, signal } = exposure;
  const machine =
    hostname()
      .replace(/[^\w.-]/g, '-')
      .slice(0, 64) || 'unnamed';
  const query = { ports: ports.join(), machine, command: newId('cmd') };
  let hasConnected = false;
  for (let failures = 1; !signal.aborted; failures += 1) {
    try {
      // Only the first time: a command that has been away must not take its ports back from a newer one.
      const replace = String(exposure.replace && !hasConnected);
      const { code, reason } = await serve(exposure, { ...query, replace });
      if (signal.aborted) return;
      if (code === EXPOSE_CLOSE.accessEnded) throw new WheelhouseError('unauthenticated', reason);
      if (code === EXPOSE_CLOSE.superseded) throw new WheelhouseError('failed_precondition', reason);
      [hasConnected, failures] = [true, 1];
      report({ event: 'disconnected', reason: reason || 'The connection to the hub broke.' });
    } catch (error) {
      if (signal.aborted) return;
      if (!hasConnected || FINAL_ERRORS.includes(toWheelhouseError(error).code)) throw error;
    }
    await pause(backoffMs(failures, 200, MAX_RETRY_MS), signal).catch(() => {});
  }
}
