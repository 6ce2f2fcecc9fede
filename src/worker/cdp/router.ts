import type { ConnectOverCDPTransport as Transport } from 'playwright-core';
import { createListeners } from '../../base/listeners.ts';
import { createAttachedTargets } from './attached-targets.ts';
import { createConsoleGate, type LogRules } from './console-gate.ts';

export interface CdpMessage {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown>;
  error?: { message: string; code?: number; data?: unknown };
}

interface Client {
  transport: Transport;
  /** The session that gets the client's messages that name none. The first client has the pipe's own. */
  rootSession: string | undefined;
}

interface Pending {
  sessionId: string | undefined;
  /** No reply means that the session or the pipe has closed. */
  settle(reply?: CdpMessage): void;
}

const MAX_REPORTED_BODY_BYTES = 4 * 1024 ** 2;

/** Worded as Playwright's own errors, since callers meet both. */
const failure = (reason: string) => new Error(`cdpSession.send: ${reason}`);
const closed = () => failure('Target page, context or browser has been closed');

export type CdpRouter = ReturnType<typeof createRouter>;

/**
 * The one owner of Chromium's debugging pipe, which it shares among the worker and any number of CDP clients.
 *
 * 1. Every command gets an id of the router's, and its reply goes back to its sender under the sender's own id.
 * 2. A session belongs to the client that attached it. Only that client may use it, and only it gets its events.
 * 3. The first client has the pipe's root session. Each further one gets a browser session of its own in its place,
 *    so what it enables or attaches ends with it.
 * 4. The first client is spared a flood of console messages, but for as much of its end as a log keeps.
 */
export function createRouter(pipe: Transport, logRules: LogRules = { capacity: 1000, isPrivate: () => false }) {
  const pending = new Map<number, Pending>();
  const owners = new Map<string | undefined, Client>();
  const events = createListeners<CdpMessage>();
  const commands = createListeners<CdpMessage>();
  const endedSessions = createListeners<string>();
  const targets = createAttachedTargets();
  let adjust = ({ params }: CdpMessage) => params;
  let lastId = 0;
  let isOpen = true;

  function post({ sessionId, method, params }: CdpMessage, settle: Pending['settle']): void {
    if (!isOpen) return void setImmediate(settle);
    lastId += 1;
    pending.set(lastId, { sessionId, settle });
    // Unless told a limit, Chromium reports each request with its whole body, and a large one stalls the pipe for all.
    const limit = method === 'Network.enable' && { params: { maxPostDataSize: MAX_REPORTED_BODY_BYTES, ...params } };
    pipe.send({ id: lastId, sessionId, method, params, ...limit });
  }

  /** A command of the worker's own, on any session. */
  function send(sessionId: string | undefined, method: string, params?: object): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (sessionId !== undefined && !owners.has(sessionId)) throw closed();
      // Playwright passes an event on one turn after it came. A reply that came later must not overtake it.
      post({ sessionId, method, params: { ...params } }, (reply) =>
        setImmediate(() => {
          if (!reply) reject(closed());
          else if (reply.error) reject(failure(`Protocol error (${method}): ${reply.error.message}`));
          else resolve(reply.result);
        }),
      );
    });
  }

  function deliver({ transport, rootSession }: Client, { sessionId, ...message }: CdpMessage): void {
    transport.onmessage?.(sessionId === rootSession ? message : { ...message, sessionId });
  }

  /** Chromium never answers what was sent to a session that has since been detached. */
  function forgetSession(sessionId: string): void {
    owners.delete(sessionId);
    targets.forget(sessionId);
    endedSessions.emit(sessionId);
    for (const [id, command] of pending) {
      if (command.sessionId !== sessionId) continue;
      pending.delete(id);
      command.settle();
    }
  }

  function connect(rootSession: string | undefined, close: () => void): Transport {
    const client: Client = {
      rootSession,
      transport: {
        close,
        send({ id, sessionId = rootSession, method, params }: CdpMessage) {
          if (owners.get(sessionId) !== client) {
            const error = { code: -32001, message: 'Session with given id not found.' };
            return void setImmediate(() => deliver(client, { id, sessionId, error }));
          }
          post(
            { sessionId, method, params: adjust({ sessionId, method, params }) },
            (reply) => reply && deliver(client, { ...reply, id }),
          );
          commands.emit({ sessionId, method, params });
        },
      },
    };
    owners.set(rootSession, client);
    return client.transport;
  }

  const root = connect(undefined, () => pipe.close());
  const gate = createConsoleGate({ deliver: (event) => root.onmessage?.(event), send, ...logRules });

  function onEvent(event: CdpMessage): void {
    const { method, params, sessionId } = event;
    const client = owners.get(sessionId);
    const child = typeof params?.sessionId === 'string' ? params.sessionId : undefined;
    if (child && client && method === 'Target.attachedToTarget') owners.set(child, client);
    events.emit(event);
    if (child && client && method === 'Target.attachedToTarget') targets.noteAttached(event);
    if (client?.transport === root) gate.pass(event);
    else if (client) deliver(client, event);
    if (child && method === 'Target.detachedFromTarget') forgetSession(child);
  }

  pipe.onmessage = (message: CdpMessage) => {
    if (message.id === undefined) return onEvent(message);
    const command = pending.get(message.id);
    pending.delete(message.id);
    command?.settle(message);
  };
  pipe.onclose = (reason) => {
    isOpen = false;
    for (const { transport } of new Set(owners.values())) transport.onclose?.(reason);
    for (const command of pending.values()) command.settle();
    pending.clear();
  };

  return {
    send,
    /** Listeners get each event before its client does. */
    onEvent: events.add,
    /** Listeners get each client's commands, once they have been sent. */
    onCommand: commands.add,
    onSessionEnded: endedSessions.add,
    targets,
    /** Sets the one function that may change the parameters of a client's command. */
    adjustCommands(given: typeof adjust): void {
      adjust = given;
    },
    /** The first client. Closing it closes the pipe, which ends Chromium. */
    root,
    /** Call it before a page's log is read. */
    releaseConsole: gate.releaseAll,

    /** A further client. Closing it leaves Chromium and the other clients as they are. */
    async addClient(): Promise<Transport> {
      const { sessionId } = (await send(undefined, 'Target.attachToBrowserTarget')) as { sessionId: string };
      const transport = connect(sessionId, () => {
        for (const [owned, owner] of owners) if (owned && owner.transport === transport) forgetSession(owned);
        send(undefined, 'Target.detachFromTarget', { sessionId }).catch(() => undefined);
        transport.onclose?.();
      });
      return transport;
    },
  };
}
