import { z } from 'zod';
import { defineEndpoint, doneSchema } from './endpoint.ts';

const toolsQuery = z.object({ tools: z.string().max(200).optional() });

export const postMcp = defineEndpoint({
  method: 'POST',
  path: '/mcp',
  summary: 'MCP over Streamable HTTP. `tools` picks toolsets, such as core,unified',
  access: { role: 'viewer' },
  query: toolsQuery,
});

export const getMcp = defineEndpoint({
  method: 'GET',
  path: '/mcp',
  summary: 'With a session id, an empty stream that shows that the client is still connected. Otherwise 405',
  access: { role: 'viewer' },
});

export const deleteMcp = defineEndpoint({
  method: 'DELETE',
  path: '/mcp',
  summary: "Frees the session's tab for the client's next session, and answers 405: the id goes on working",
  access: { role: 'viewer' },
});

export const openSse = defineEndpoint({
  method: 'GET',
  path: '/sse',
  summary: "Open the stream of MCP's legacy SSE transport",
  access: { role: 'viewer' },
  query: toolsQuery,
});

export const postSseMessage = defineEndpoint({
  method: 'POST',
  path: '/messages',
  summary: 'Send a message whose reply comes on an open SSE stream',
  access: { role: 'viewer' },
  query: z.object({ sessionId: z.string().max(100) }),
});

export const getHealth = defineEndpoint({
  method: 'GET',
  path: '/healthz',
  summary: 'Whether the process answers',
  access: 'public',
  response: doneSchema,
});

export const getReadiness = defineEndpoint({
  method: 'GET',
  path: '/readyz',
  summary: 'Whether the hub can serve calls: its store answers, and it is not shutting down',
  access: 'public',
  response: doneSchema,
});
