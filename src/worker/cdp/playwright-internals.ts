// All that relies on how Playwright works inside, and not on its API.
// test/journeys/cdp/router.test.ts checks each point.
import type { BrowserContext, CDPSession, ConnectOverCDPTransport, Request } from 'playwright-core';
import type { CdpMessage, CdpRouter } from './router.ts';

/** Never reaches Chromium. Playwright keeps a session's id to itself, and this is how the router learns it. */
const CLAIM_SESSION = 'Wheelhouse.claimSession';

/** The router's first client, with the claim answered. */
export function transportForPlaywright(router: CdpRouter): ConnectOverCDPTransport {
  const { root } = router;
  const forward = root.send.bind(root);
  root.send = (message: CdpMessage) => {
    const { id, sessionId, method } = message;
    if (method === CLAIM_SESSION) {
      // Playwright runs in this process and hands a result on as it is, so a function arrives whole.
      const result = { send: router.send.bind(router, sessionId) };
      return void setImmediate(() => root.onmessage?.({ id, sessionId, result }));
    }
    forward(message);
  };
  return root;
}

/**
 * Has the session's commands go straight to the router. Playwright spends about half a millisecond on each, on stack
 * traces and validation, and an action sends dozens. Events and the session's end still come through Playwright.
 */
export async function sendDirectly(session: CDPSession): Promise<CDPSession> {
  // On another transport the claim is refused, and the session stays as it is.
  const claimed = await session.send(CLAIM_SESSION as never).catch(() => undefined);
  return Object.assign(session, claimed);
}

interface ChannelOwner {
  _guid: string;
  _connection: {
    toImpl(owner: unknown): {
      _browserContextId: string;
      _dispatcherByGuid: Map<string, { _dispose(reason: 'gc'): void }>;
    };
  };
}

/** CDP's id of a context that Playwright has made. */
export function contextIdOf(context: BrowserContext): string {
  const { _connection: connection } = context as unknown as ChannelOwner;
  return connection.toImpl(context)._browserContextId;
}

/**
 * Playwright holds a page's last 10,000 requests, some 160 MB, and offers no way to let one go. This does early what
 * its own collector does then.
 */
export function releaseRequest(request: Request): void {
  const { _guid: guid, _connection: connection } = request as unknown as ChannelOwner;
  connection.toImpl(connection)._dispatcherByGuid.get(guid)?._dispose('gc');
}
