import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pause } from '../base/waiting.ts';
import { unframed } from '../protocol/egress-frames.ts';

// Long enough for a hub to restart, so that a page loading meanwhile only seems slow.
const HOLD_MS = 10_000;
const RETRY_MS = 100;
const TLS_HANDSHAKE = 0x16;
const HUB_WENT_AWAY = [
  'HTTP/1.1 502 Bad Gateway',
  'x-wheelhouse-unreachable: The hub went away during the request, which the site may have received.',
  'cache-control: no-store',
  'connection: close',
  'content-length: 0',
  '\r\n',
].join('\r\n');

type DialProxy = () => Promise<Socket>;

export const throughSocket =
  (path: string): DialProxy =>
  async () => {
    const proxy = connect({ path, allowHalfOpen: true });
    await once(proxy, 'connect');
    return proxy;
  };

async function reachProxy(dialProxy: DialProxy, page: Socket): Promise<Socket | undefined> {
  const giveUpAt = Date.now() + HOLD_MS;
  while (!page.destroyed && Date.now() < giveUpAt) {
    try {
      return await dialProxy();
    } catch {
      await pause(RETRY_MS);
    }
  }
  return undefined;
}

/**
 * If the hub dies during a request, the site may have received it, so Chromium must not retry. The relay therefore
 * sends an error response, which inside TLS is a corrupt record. Either way Chromium gives up.
 */
function carry(page: Socket, proxy: Socket): void {
  let [chunks, isTunnel, encrypted, unanswered] = [0, false, false, false];
  page.on('data', (chunk: Buffer) => {
    chunks += 1;
    if (chunks === 1) isTunnel = chunk.toString('latin1', 0, 8) === 'CONNECT ';
    if (chunks === 2) encrypted = isTunnel && chunk[0] === TLS_HANDSHAKE;
    unanswered = true;
  });

  // In the middle of a plain HTTP response, extra bytes would be read as part of it.
  const fromHub = unframed(() => (encrypted || unanswered ? HUB_WENT_AWAY : undefined));
  fromHub.on('data', () => {
    unanswered = false;
  });
  proxy.on('error', () => {
    page.unpipe(proxy).resume();
    proxy.unpipe(fromHub);
    fromHub.end();
  });
  page.on('close', () => proxy.destroy());
  page.pipe(proxy).pipe(fromHub).pipe(page);
}

/** The sandbox's only way out: a loopback port for Chromium that leads to the hub's egress proxy. Returns the port. */
export async function startRelay(dialProxy: DialProxy): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, async (page) => {
    page.on('error', () => page.destroy());
    const proxy = await reachProxy(dialProxy, page);
    if (!proxy || page.destroyed) {
      page.destroy();
      proxy?.destroy();
      return;
    }
    carry(page, proxy);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
