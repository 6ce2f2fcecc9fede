import { z } from 'zod';
import { defineEndpoint, doneSchema } from './endpoint.ts';

export const MAX_PORTS_PER_COMMAND = 20;

/** After these close codes the command exits. After any other it connects again. */
export const EXPOSE_CLOSE = { stopped: 1000, accessEnded: 4001, superseded: 4002 } as const;

const ACCESS = { role: 'operator', capability: 'expose' } as const;

export const exposedPortSchema = z
  .string()
  .regex(/^[1-9]\d{0,4}$/, 'Use a port number, such as 3000')
  .transform(Number)
  .pipe(z.number().max(65_535));

const exposeQuerySchema = z.object({
  ports: z
    .string()
    .transform((text) => [...new Set(text.split(','))])
    .pipe(z.array(exposedPortSchema).max(MAX_PORTS_PER_COMMAND))
    .describe('Port numbers, with commas between them'),
  machine: z
    .string()
    .regex(/^[\w.-]{1,64}$/, 'Use a host name')
    .describe('The name of the machine, for errors and the journal'),
  command: z
    .string()
    .regex(/^\w{8,40}$/, 'Use 8 to 40 letters and digits')
    .describe('A random id, which stays the same when the command connects again'),
  replace: z.stringbool().default(false).describe('If true, the ports are taken from a command that has them'),
});
export type ExposeQuery = z.output<typeof exposeQuerySchema>;

export const exposePorts = defineEndpoint({
  method: 'GET',
  path: '/api/expose',
  summary: "Expose ports: a WebSocket over which the account's browsers reach the caller's localhost",
  access: ACCESS,
  query: exposeQuerySchema,
});

/** What the hub tells the command, in text messages. */
export const exposeEventSchema = z.discriminatedUnion('event', [
  /** `browser` is set if the token is bound to one. */
  z.object({ event: z.literal('exposed'), account: z.string(), browser: z.string().optional() }),
  z.object({ event: z.literal('used'), browser: z.string(), port: z.number() }),
]);
export type ExposeEvent = z.infer<typeof exposeEventSchema>;

const listedPortSchema = z.object({
  port: z.number(),
  machine: z.string(),
  state: z.enum(['connected', 'disconnected', 'ended']),
  credential_name: z.string(),
  /** Set if only this browser is served. */
  browser_id: z.string().nullable(),
});
export type ListedPort = z.infer<typeof listedPortSchema>;

export const listExposedPorts = defineEndpoint({
  method: 'GET',
  path: '/api/exposed-ports',
  summary: "List the account's exposed ports",
  access: ACCESS,
  response: z.object({ items: z.array(listedPortSchema) }),
});

export const releaseExposedPort = defineEndpoint({
  method: 'DELETE',
  path: '/api/exposed-ports/:port',
  summary: "Release a port: its command ends, and the port means the hub's machine again",
  access: ACCESS,
  response: doneSchema,
});
