import {
  createMcpHandler,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { newSecret } from '../../base/ids.ts';
import { createCancellations } from '../../mcp/cancellations.ts';
import { type Connection, createMcpServer } from '../../mcp/server.ts';
import { asWholeReply } from '../../mcp/whole-reply.ts';
import { deleteMcp, getMcp, openSse, postMcp, postSseMessage } from '../../protocol/api/transports.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { readJson } from '../body.ts';
import { openEventStream } from '../event-stream.ts';
import { type Route, route } from '../route.ts';

const KEEP_ALIVE_MS = 10_000;

const cancelledSchema = z.object({
  method: z.literal('notifications/cancelled'),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
});

function connectionOf({ registry }: Invoker, caller: Caller, tools: string | undefined): Connection {
  const asked = registry.parseToolsets(tools ?? '');
  return { caller, toolsets: asked.length > 0 ? asked : caller.listedToolsets };
}

/** The SDK refuses a client that does not name both, as curl and fetch do not unless told to. */
const BOTH_FORMS = 'application/json, text/event-stream';

const takesStreams = (accept: string | undefined) => !accept || /\*\/\*|text\/(\*|event-stream)/i.test(accept);

function streamableRoutes({ settings, logger, store }: Services, invoker: Invoker): Route[] {
  const connections = new WeakMap<object, Connection>();
  const cancellations = createCancellations(store);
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
  const notAllowed = async () => new Response(null, { status: 405, headers: { allow: 'POST' } });

  function cancel({ seat }: Caller, body: unknown): void {
    // A parse that fails is costly, and most would.
    if (Object(body).method !== 'notifications/cancelled') return;
    const { requestId } = cancelledSchema.safeParse(body).data?.params ?? {};
    if (requestId !== undefined) cancellations.cancel(seat, requestId);
  }

  return [
    route(postMcp, async ({ caller, query, http }) => {
      const parsedBody = await readJson(http, settings.limits.request_body);
      cancel(caller, parsedBody);
      const { incoming, outgoing } = http.env;
      const connection: Connection = {
        ...connectionOf(invoker, caller, query.tools),
        cancellation(requestId) {
          const { controller, end } = cancellations.begin(caller.seat, requestId);
          outgoing.once('close', () => {
            end();
            if (!outgoing.writableFinished) controller.abort();
          });
          return controller.signal;
        },
      };
      const mayStream = takesStreams(incoming.headers.accept);
      const authInfo = { token: '', clientId: caller.credential.id, scopes: [] };
      connections.set(authInfo, connection);
      http.req.raw.headers.set('accept', BOTH_FORMS);
      const response = await handler.fetch(http.req.raw, { authInfo, parsedBody });
      return mayStream ? response : asWholeReply(response, Array.isArray(parsedBody));
    }),
    route(getMcp, notAllowed),
    route(deleteMcp, notAllowed),
  ];
}

/** The transport of 2024: replies come on a stream, so this alone needs the same hub for every request. */
function sseRoutes({ settings, accounts }: Services, invoker: Invoker): Route[] {
  const sessions = new Map<string, { credentialId: string; transport: Transport }>();

  function asMessage(body: unknown): JSONRPCMessage {
    try {
      return parseJSONRPCMessage(body);
    } catch {
      throw new WheelhouseError('invalid_argument', 'The body is not a JSON-RPC message.');
    }
  }

  return [
    route(openSse, async ({ caller, query }) => {
      const server = createMcpServer(invoker, connectionOf(invoker, caller, query.tools));
      const sessionId = newSecret();
      const stream = openEventStream(accounts, caller, () => {
        sessions.delete(sessionId);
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
  return [...streamableRoutes(services, invoker), ...sseRoutes(services, invoker)];
}
