import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pause } from '../base/waiting.ts';

// Long enough for a hub to restart, so that a page loading meanwhile only seems slow.
const HOLD_MS = 10_000;
const RETRY_MS = 100;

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
    proxy.on('error', () => page.destroy());
    page.on('close', () => proxy.destroy());
    page.pipe(proxy).pipe(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
