import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { messageOf } from '../../../base/errors.ts';
import { shorten } from '../../../base/text.ts';
import { cdpClientLeft, cdpClientRefused, MAX_CDP_MESSAGE_BYTES } from '../../../protocol/commands/cdp-clients.ts';
import type { SessionDeps } from '../../session/feature.ts';
import { ALLOWED_METHODS } from './allowed-methods.ts';
import { acceptClientSocket, type ClientSocket } from './client-socket.ts';
import { createCommands } from './commands.ts';
import { type Connection, connect } from './connection.ts';
import { createContexts } from './contexts.ts';
import { createEvents } from './events.ts';
import { maskMessage } from './mask-messages.ts';
import { CdpError, noSuchSession, type Params, Refusal, type Send } from './messages.ts';
import { createStalls } from './stalls.ts';
import type { TabUse } from './tab-use.ts';
import { createTargets } from './targets.ts';

interface ClientOptions {
  actor: string;
  /** The target ids of the pages that it must not see. */
  hiddenPages: Set<string>;
  browserFrames: ReadonlySet<unknown>;
  tabUse: TabUse;
  stagedPaths(given: unknown): Promise<string[]>;
  onEnd(): void;
}

const MAX_UNANSWERED = 2000;
const MAX_JOURNALLED_REFUSALS = 20;
const CHECK_EVERY_MS = 1000;
/** `1e20` is written out in 21 digits, so a message can grow that much on its way to Chromium. */
const MAX_GROWTH = 5;

const commandSchema = z.object({
  id: z.number().int(),
  sessionId: z.string().max(100).nullish(),
  method: z.string().max(100),
  params: z.record(z.string(), z.unknown()).nullish(),
});

function parseCommand(text: string) {
  try {
    return commandSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const isTooLarge = (text: string, params: unknown) =>
  text.length * MAX_GROWTH > MAX_CDP_MESSAGE_BYTES && Buffer.byteLength(JSON.stringify(params)) > MAX_CDP_MESSAGE_BYTES;

export type Client = ReturnType<typeof createClient>;

/**
 * One client of the CDP endpoint. A command passes, in this order:
 *
 * 1. allowed-methods.ts, which refuses what is not listed;
 * 2. commands.ts, which checks or replaces addresses, paths, targets and contexts;
 * 3. worlds.ts, which keeps it out of the walker's world.
 *
 * Events pass events.ts, and all that goes to the client passes mask-messages.ts.
 */
export function createClient(session: SessionDeps, options: ClientOptions) {
  const { host, router, downloadEvents } = session;
  const { actor, tabUse } = options;
  const refusals = new Set<string>();
  let connection: Connection | undefined;
  let discovery: Connection | undefined;
  let socket: ClientSocket | undefined;
  let unanswered = 0;
  let hasEnded = false;

  const send: Send = (...command) => connection?.send(...command) ?? Promise.reject(noSuchSession());
  const targets = createTargets(options.hiddenPages, options.browserFrames);
  const contexts = createContexts(session);
  const stalls = createStalls(send, tabUse);
  const events = createEvents({
    connection: { send, forgetSession: (id) => connection?.forgetSession(id) },
    targets,
    tabUse,
    stalls,
    deliver: (sessionId, method, params) =>
      socket?.send({ method, params: maskMessage(session, method, params), sessionId }),
  });
  const { hearDownloads } = events;
  const run = createCommands({ ...options, session, targets, contexts, stalls, hearDownloads, leave: () => end() });

  const stopHearingDownloads = downloadEvents.add(events.onDownload);
  const checking = setInterval(() => {
    tabUse.touch();
    host.policy.requireApplied().catch((error) => end(messageOf(error)));
  }, CHECK_EVERY_MS).unref();

  /** Nothing more passes in either direction once this has returned. */
  function end(reason?: string): void {
    if (hasEnded) return;
    hasEnded = true;
    socket?.close(reason);
    connection?.close();
    discovery?.close();
    clearInterval(checking);
    stopHearingDownloads();
    stalls.stop();
    // A person who takes the wheel has come for those tabs.
    contexts.end(host.takeover.mode !== 'none');
    tabUse.leave();
    options.onEnd();
    if (socket) host.emit(cdpClientLeft, { actor, reason });
  }

  function describe(error: unknown) {
    if (error instanceof Refusal && !refusals.has(error.message) && refusals.size < MAX_JOURNALLED_REFUSALS) {
      refusals.add(error.message);
      host.emit(cdpClientRefused, { actor, reason: error.message });
    }
    const { code, message, data } = error instanceof CdpError ? error : new CdpError(shorten(messageOf(error), 300));
    return { code, message, data };
  }

  async function answer(sessionId: string | undefined, method: string, params: Params): Promise<Params> {
    if (!ALLOWED_METHODS.has(method)) {
      const name = /^\w+\.\w+$/.test(method) ? method : 'That method';
      throw new Refusal(`${name} is not among the methods that Wheelhouse allows. See docs/cdp.md.`, -32_601);
    }
    const on = targets.session(sessionId);
    const forward = (changed = params) => on.worlds.send(method, changed, (last) => send(sessionId, method, last));
    return maskMessage(session, method, await run({ method, params, on, forward }));
  }

  async function onMessage(text: string): Promise<void> {
    if (hasEnded) return;
    const command = parseCommand(text);
    if (!command) return end('It sent a message that is no CDP command.');
    const { id, method } = command;
    const [sessionId, params] = [command.sessionId || undefined, command.params ?? {}];
    unanswered += 1;
    try {
      if (unanswered > MAX_UNANSWERED) throw new CdpError(`A client may have ${MAX_UNANSWERED} commands unanswered.`);
      if (isTooLarge(text, params)) throw new CdpError('The command is too large.');
      socket?.send({ id, result: await answer(sessionId, method, params), sessionId });
    } catch (error) {
      socket?.send({ id, error: describe(error), sessionId });
    } finally {
      unanswered -= 1;
    }
  }

  return {
    end,
    hidesPage: targets.isHiddenPage,
    isConnected: () => socket !== undefined,

    async start(): Promise<void> {
      const onClose = () => end('The browser has stopped.');
      discovery = await connect(router, { onEvent: (_, ...event) => events.onDiscovery(...event), onClose });
      connection = await connect(router, { onEvent: events.onEvent, onClose });
      if (hasEnded) for (const each of [discovery, connection]) each.close();
      else await discovery.send(undefined, 'Target.setDiscoverTargets', { discover: true, filter: [{}] });
    },

    accept(request: IncomingMessage, head: Buffer): void {
      socket = acceptClientSocket(request, head, { onMessage, onClose: end });
      if (!socket) end();
    },
  };
}
