import { z } from 'zod';
import { toolsetSchema } from '../access.ts';
import { defineEndpoint } from './endpoint.ts';

export const listTools = defineEndpoint({
  method: 'GET',
  path: '/api/tools',
  summary: 'List the tools that the caller may call, in the toolsets named by `tools` or else in all',
  access: { role: 'viewer' },
  query: z.object({ tools: z.string().max(200).optional() }),
  response: z.object({
    tools: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        toolsets: z.array(toolsetSchema),
        effect: z.enum(['read', 'act', 'destroy']),
        input_schema: z.record(z.string(), z.unknown()),
      }),
    ),
  }),
});

export const callTool = defineEndpoint({
  method: 'POST',
  path: '/api/tools/:name',
  summary: 'Call a tool with the body as its arguments. A failed call answers with the status of its error code',
  access: { role: 'viewer' },
  body: z.record(z.string(), z.unknown()),
  response: z.object({
    /** False when the tool ran and its own news is bad, such as a command that exited with 1. */
    success: z.boolean(),
    /** A tool replies with `text` or with `result`. */
    text: z.string().optional(),
    result: z.record(z.string(), z.unknown()).optional(),
    images: z.array(z.object({ mime_type: z.string(), base64: z.string() })).optional(),
  }),
});
