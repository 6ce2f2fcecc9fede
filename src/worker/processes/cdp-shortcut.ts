import type { CDPSession, ConnectOverCDPTransport } from 'playwright-core';

/** Above Playwright's own ids, and below those of page-overrides.ts. */
const FIRST_ID = 2 ** 29;
const LAST_ID = 2 ** 30 - 1;
/** Never reaches Chromium. Playwright keeps a session's id to itself, and this is how the transport learns it. */
const CLAIM = 'Wheelhouse.claim';

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: object;
  result?: unknown;
  error?: { message: string };
}

interface Route {
  send(method: string, params?: object): Promise<unknown>;
  close(): void;
}

const claims = new Map<string, (route: Route) => void>();

/** Worded as Playwright's own, since callers meet both. */
const failure = (reason: string) => new Error(`cdpSession.send: ${reason}`);
const closed = () => failure('Target page, context or browser has been closed');

/** The transport's half of `withShortcut`. */
export function allowShortcuts(inner: ConnectOverCDPTransport): ConnectOverCDPTransport {
  const awaited = new Map<number, { sessionId: string | undefined; settle(reply?: Message): void }>();
  let lastId = FIRST_ID;
  let pipeIsOpen = true;

  function abandon(sessionId?: string): void {
    for (const [id, command] of awaited) {
      if (sessionId !== undefined && command.sessionId !== sessionId) continue;
      awaited.delete(id);
      command.settle();
    }
  }

  function routeTo(sessionId: string | undefined): Route {
    let isOpen = true;
    return {
      send: (method, params) =>
        new Promise((resolve, reject) => {
          if (!isOpen || !pipeIsOpen) throw closed();
          lastId = lastId === LAST_ID ? FIRST_ID : lastId + 1;
          awaited.set(lastId, {
            sessionId,
            settle(reply) {
              if (!reply) reject(closed());
              else if (reply.error) reject(failure(`Protocol error (${method}): ${reply.error.message}`));
              else resolve(reply.result);
            },
          });
          inner.send({ id: lastId, sessionId, method, params });
        }),
      close() {
        isOpen = false;
        abandon(sessionId);
      },
    };
  }

  const outer: ConnectOverCDPTransport = {
    send(message: Message) {
      const { id, sessionId, method, params } = message;
      const claim = method === CLAIM && claims.get(Reflect.get(params ?? {}, 'token'));
      if (!claim) return inner.send(message);
      claim(routeTo(sessionId));
      setImmediate(() => outer.onmessage?.({ id, sessionId, result: {} }));
    },
    close: () => inner.close(),
  };
  inner.onmessage = (message: Message) => {
    const { id = 0 } = message;
    if (id < FIRST_ID) return outer.onmessage?.(message);
    const command = awaited.get(id);
    awaited.delete(id);
    // Playwright passes an event on one turn after it came. A reply that came later must not overtake it.
    if (command) setImmediate(command.settle, message);
  };
  inner.onclose = (reason) => {
    outer.onclose?.(reason);
    pipeIsOpen = false;
    setImmediate(abandon);
  };
  return outer;
}

/**
 * Has the session's commands go straight to the pipe. Playwright spends about half a millisecond on each, on stack
 * traces and validation, and an action sends dozens. Events and the session's end still come through Playwright.
 */
export async function withShortcut(session: CDPSession): Promise<CDPSession> {
  const token = crypto.randomUUID();
  claims.set(token, (route) => {
    session.on('close', route.close);
    Object.assign(session, { send: route.send });
  });
  // On another transport the claim is refused, and the session stays as it is.
  await session.send(CLAIM as never, { token } as never).catch(() => {});
  claims.delete(token);
  return session;
}
