import {
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { newSecret } from '../../base/ids.ts';
import { APPS_HEADER, declaresApps } from '../../mcp/app-support.ts';
import { createApps } from '../../mcp/apps.ts';
import { createCancellations } from '../../mcp/cancellations.ts';
import {
  type ClientSessions,
  createClientSessions,
  seatOfName,
  seatOfSession,
  sessionOpensLinks,
  sessionShowsApps,
} from '../../mcp/client-seats.ts';
import { supportsUrlElicitation } from '../../mcp/elicitation.ts';
import { type Connection, createMcpServer } from '../../mcp/server.ts';
import { asWholeReply } from '../../mcp/whole-reply.ts';
import { deleteMcp, getMcp, openSse, postMcp, postSseMessage } from '../../protocol/api/transports.ts';
import { SEAT_HEADER } from '../../protocol/local-authority.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { readJson } from '../body.ts';
import { openEventStream } from '../event-stream.ts';
import { type Route, route } from '../route.ts';

const KEEP_ALIVE_MS = 10_000;
const SESSION_HEADER = 'mcp-session-id';

const cancelledSchema = z.object({
  method: z.literal('notifications/cancelled'),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
});

/** A client gives its name when it initializes, or from the 2026 protocol on in every request. */
function clientNameIn(body: unknown): string | undefined {
  const { clientInfo, _meta } = Object(Object(body).params);
  const { name } = Object(clientInfo ?? Object(_meta)[CLIENT_INFO_META_KEY]);
  return typeof name === 'string' ? name : undefined;
}

function connectionOf({ registry }: Invoker, caller: Caller, tools: string | undefined): Connection {
  const asked = registry.parseToolsets(tools ?? '');
  return { caller, toolsets: asked.length > 0 ? asked : caller.listedToolsets };
}

/** The SDK refuses a client that does not name both, as curl and fetch do not unless told to. */
const BOTH_FORMS = 'application/json, text/event-stream';

const takesStreams = (accept: string | undefined) => !accept || /\*\/\*|text\/(\*|event-stream)/i.test(accept);

function streamableRoutes(services: Services, invoker: Invoker, clients: ClientSessions): Route[] {
  const { settings, logger, store, accounts } = services;
  const connections = new WeakMap<object, Connection>();
  const cancellations = createCancellations(store);
  const apps = createApps(services, invoker.registry);
  const handler = createMcpHandler(
    ({ authInfo }) => {
      const connection = authInfo && connections.get(authInfo);
      if (!connection) throw new Error('A request reached the MCP handler with no caller.');
      return createMcpServer(invoker, connection);
    },
    {
      keepAliveMs: KEEP_ALIVE_MS,
      onerror: (error) => logger.debug({ fault: error.name }, 'An MCP request was refused'),
    },
  );
  const notAllowed = () => new Response(null, { status: 405, headers: { allow: 'POST' } });

  function cancel({ seat }: Caller, body: unknown): void {
    // A parse that fails is costly, and most would.
    if (Object(body).method !== 'notifications/cancelled') return;
    const { requestId } = cancelledSchema.safeParse(body).data?.params ?? {};
    if (requestId !== undefined) cancellations.cancel(seat, requestId);
  }

  return [
    route(postMcp, async ({ caller: { seat, ...identity }, query, http }) => {
      const parsedBody = await readJson(http, settings.limits.request_body);
      const { method, params } = Object(parsedBody);
      const sessionId = http.req.header(SESSION_HEADER) ?? '';
      // A client that names its seat has said who it is.
      const name = http.req.header(SEAT_HEADER) ? undefined : clientNameIn(parsedBody);
      const ownSeat = seatOfSession(seat, sessionId) ?? (name === undefined ? seat : seatOfName(seat, name));
      const caller = { ...identity, seat: ownSeat };
      if (method === 'tools/call' && sessionId) clients.note(seat, sessionId, 'called');
      cancel(caller, parsedBody);
      const { incoming, outgoing } = http.env;
      const mayStream = takesStreams(incoming.headers.accept);
      const showsApps = declaresApps(parsedBody) || sessionShowsApps(sessionId) || APPS_HEADER in incoming.headers;
      const connection: Connection = {
        ...connectionOf(invoker, caller, query.tools),
        opensLinks: mayStream && sessionOpensLinks(sessionId),
        apps: showsApps ? apps : undefined,
        cancellation(requestId) {
          const { controller, end } = cancellations.begin(caller.seat, requestId);
          outgoing.once('close', () => {
            end();
            if (!outgoing.writableFinished) controller.abort();
          });
          return controller.signal;
        },
      };
      const authInfo = { token: '', clientId: caller.credential.id, scopes: [] };
      connections.set(authInfo, connection);
      http.req.raw.headers.set('accept', BOTH_FORMS);
      const response = await handler.fetch(http.req.raw, { authInfo, parsedBody });
      const reply = mayStream ? response : await asWholeReply(response, Array.isArray(parsedBody));
      if (method === 'initialize' && name !== undefined && reply.ok) {
        const opensLinks = supportsUrlElicitation(Object(params).capabilities);
        reply.headers.set(SESSION_HEADER, clients.begin(seat, name, { opensLinks, showsApps }));
      }
      return reply;
    }),
    // Nothing is sent on this stream. It only shows that its client is still there.
    route(getMcp, async ({ caller, http }) => {
      const sessionId = http.req.header(SESSION_HEADER) ?? '';
      if (!seatOfSession(caller.seat, sessionId)) return notAllowed();
      clients.note(caller.seat, sessionId, 'stream opened');
      const stream = openEventStream(accounts, caller, () => clients.note(caller.seat, sessionId, 'stream closed'));
      // The client may have gone while its token was looked up.
      if (http.env.outgoing.destroyed) stream.close();
      return stream.response;
    }),
    // The place is free for the next session. No record of ended ones is kept, so the id goes on working: hence 405.
    route(deleteMcp, async ({ caller, http }) => {
      clients.note(caller.seat, http.req.header(SESSION_HEADER) ?? '', 'ended');
      return notAllowed();
    }),
  ];
}

/** The transport of 2024: replies come on a stream, so this alone needs the same hub for every request. */
function sseRoutes({ settings, accounts }: Services, invoker: Invoker, clients: ClientSessions): Route[] {
  const sessions = new Map<string, { credentialId: string; transport: Transport }>();

  function asMessage(body: unknown): JSONRPCMessage {
    try {
      return parseJSONRPCMessage(body);
    } catch {
      throw new WheelhouseError('invalid_argument', 'The body is not a JSON-RPC message.');
    }
  }

  return [
    route(openSse, async ({ caller, query, http }) => {
      const clientId = http.req.header(SEAT_HEADER) ? '' : clients.begin(caller.seat, 'sse');
      const seat = seatOfSession(caller.seat, clientId) ?? caller.seat;
      const server = createMcpServer(invoker, connectionOf(invoker, { ...caller, seat }, query.tools));
      clients.note(caller.seat, clientId, 'stream opened');
      const sessionId = newSecret();
      const stream = openEventStream(accounts, caller, () => {
        sessions.delete(sessionId);
        clients.note(caller.seat, clientId, 'ended');
        transport.onclose?.();
      });
      const transport: Transport = {
        start: async () => stream.send(`/messages?sessionId=${sessionId}`, 'endpoint'),
        send: async (message) => stream.send(JSON.stringify(message), 'message'),
        close: async () => stream.close(),
      };
      sessions.set(sessionId, { credentialId: caller.credential.id, transport });
      await server.connect(transport);
      return stream.response;
    }),
    route(postSseMessage, async ({ caller, query, http }) => {
      const session = sessions.get(query.sessionId);
      if (session?.credentialId !== caller.credential.id) {
        throw new WheelhouseError('not_found', 'That stream is not open.', { next: 'Connect to /sse again.' });
      }
      session.transport.onmessage?.(asMessage(await readJson(http, settings.limits.request_body)));
      return http.text('Accepted', 202);
    }),
  ];
}

export function mcpRoutes(services: Services, invoker: Invoker): Route[] {
  const clients = createClientSessions(services.store);
  return [...streamableRoutes(services, invoker, clients), ...sseRoutes(services, invoker, clients)];
}
