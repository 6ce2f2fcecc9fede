import { z } from 'zod';
import { browserViewSchema } from './browsers.ts';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

export const isolationSchema = z.object({
  /** False under `--isolation none`. */
  sandboxed: z.boolean(),
  /** Each boundary, whether it is really in force here, and a sentence on how or why not. */
  boundaries: z.array(z.object({ name: z.string(), in_force: z.boolean(), detail: z.string() })),
});
export type Isolation = z.infer<typeof isolationSchema>;

export const getSystem = defineEndpoint({
  method: 'GET',
  path: '/api/system',
  summary: "Read the hub's version, address and the isolation in force",
  access: { role: 'viewer' },
  response: z.object({ version: z.string(), public_url: z.string(), runtime: z.string(), isolation: isolationSchema }),
});

export const listAllBrowsers = defineEndpoint({
  method: 'GET',
  path: '/api/admin/browsers',
  summary: "List every account's browsers, with the memory and CPU of each part",
  access: { role: 'admin', person: true },
  query: pageQuerySchema,
  response: pageSchema(browserViewSchema),
});

export const controlBrowserPart = defineEndpoint({
  method: 'POST',
  path: '/api/admin/browsers/:id/parts/:part',
  summary: 'Stop or restart one part of a browser; for the worker, that is the whole browser',
  access: { role: 'admin', person: true },
  body: z.strictObject({ action: z.enum(['stop', 'restart']) }),
  response: doneSchema,
});
