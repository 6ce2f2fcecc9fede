import { z } from 'zod';
import { toolsetSchema } from '../access.ts';
import { effectSchema } from '../call-details.ts';
import { stepSchema } from '../step.ts';
import { ANY_PERSON, defineEndpoint, doneSchema } from './endpoint.ts';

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
        effect: effectSchema,
        input_schema: z.record(z.string(), z.unknown()),
      }),
    ),
  }),
});

export const listToolsets = defineEndpoint({
  method: 'GET',
  path: '/api/toolsets',
  summary: 'List the toolsets that a token can be given',
  access: { role: 'viewer' },
  response: z.object({
    toolsets: z.array(z.object({ name: toolsetSchema, description: z.string(), granted_by_default: z.boolean() })),
  }),
});

const toolReplySchema = z.object({
  /** False when the tool ran and its own news is bad, such as a command that exited with 1. */
  success: z.boolean(),
  /** What an MCP client would show to its model. */
  text: z.string(),
  /** The same result as data. For `browser_evaluate`, `value` is the script's value. */
  data: z.record(z.string(), z.unknown()),
  /** The same as `data`, from the tools that reply with JSON. */
  result: z.record(z.string(), z.unknown()).optional(),
  /** What the call did in the page: each action, its target, its value and what followed. */
  steps: z.array(stepSchema).optional(),
  images: z.array(z.object({ mime_type: z.string(), base64: z.string() })).optional(),
});

export type ToolReply = z.infer<typeof toolReplySchema>;

export const callTool = defineEndpoint({
  method: 'POST',
  path: '/api/tools/:name',
  summary: 'Call a tool with the body as its arguments. A failed call answers with the status of its error code',
  access: { role: 'viewer' },
  body: z.record(z.string(), z.unknown()),
  response: toolReplySchema,
});

export const startHeldCall = defineEndpoint({
  method: 'POST',
  path: '/api/held-calls',
  summary:
    'Call a tool as a person. If a rule holds the call, the answer is `approval_pending` at once, and the hub runs it on approval',
  access: ANY_PERSON,
  body: z.strictObject({ tool: z.string().max(100), arguments: z.record(z.string(), z.unknown()) }),
  response: toolReplySchema,
});

export const getHeldCall = defineEndpoint({
  method: 'GET',
  path: '/api/held-calls/:id',
  summary: "Read how one's own held call stands, by its request's id. A call that failed answers with its error",
  access: ANY_PERSON,
  response: z.object({ state: z.enum(['waiting', 'running', 'done']), reply: toolReplySchema.optional() }),
});

export const cancelHeldCall = defineEndpoint({
  method: 'DELETE',
  path: '/api/held-calls/:id',
  summary: "Withdraw one's own held call, so that it never runs",
  access: ANY_PERSON,
  response: doneSchema,
});
