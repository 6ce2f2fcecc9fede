import { z } from 'zod';
import { defineEndpoint } from './endpoint.ts';

const MAX_OBSERVATION_CHARACTERS = 4000;

const anyObject = z.record(z.string(), z.unknown());

export const listVncTools = defineEndpoint({
  method: 'GET',
  path: '/api/vnc/mcp/tools',
  summary: 'List the tools of the vnc toolset, as MCP would',
  access: { role: 'viewer' },
  response: z.object({
    tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: anyObject })),
  }),
});

export const callVncTool = defineEndpoint({
  method: 'POST',
  path: '/api/vnc/mcp/:tool',
  summary: "Call a tool of the vnc toolset with the body as its arguments; the answer is the tool's own JSON",
  access: { role: 'viewer' },
  body: anyObject,
  response: anyObject,
});

export const addObservation = defineEndpoint({
  method: 'POST',
  path: '/api/vnc/observations/:type',
  summary: 'Add an observation to a screen, marked as from outside',
  access: { role: 'operator', capability: 'screens' },
  body: z.object({
    type: z.string().regex(/^[\w.:-]{1,64}$/, 'Use 1 to 64 letters, digits and the signs _ . : -'),
    data: z
      .unknown()
      .refine(
        (data) => JSON.stringify(data ?? null).length <= MAX_OBSERVATION_CHARACTERS,
        `Use at most ${MAX_OBSERVATION_CHARACTERS} characters of JSON`,
      )
      .optional(),
  }),
  response: z.object({ success: z.literal(true), observation: anyObject }),
});
