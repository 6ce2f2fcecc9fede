import { z } from 'zod';
import { toolsetSchema } from '../access.ts';
import { ANY_PERSON, defineEndpoint, doneSchema, pageSchema } from './endpoint.ts';
import { credentialLimitsSchema, ownOrAllQuerySchema, tokenSchema } from './tokens.ts';

/** What a person has allowed an MCP client through OAuth. Its `name` is the client's own word. */
export const grantSchema = tokenSchema
  .omit({ ends_with: true, expires_at: true, replaced_by: true })
  .extend({ client_id: z.string() });
export type Grant = z.infer<typeof grantSchema>;

/** The whole query string of `/consent`, without the `?`. The hub has signed it. */
const requestSchema = z.string().min(1).max(8000);

export const getConsent = defineEndpoint({
  method: 'GET',
  path: '/api/consent',
  summary: 'Read what an MCP client asks for',
  access: ANY_PERSON,
  query: z.object({ request: requestSchema }),
  response: z.object({
    /** Chosen by the client, and proof of nothing. */
    client_name: z.string(),
    /** The host that publishes the client's metadata document, if it has one. This the hub has checked. */
    client_host: z.string().nullable(),
    /** Where the answer goes: an origin, or an application's scheme such as `cursor:`. */
    redirect_to: z.string(),
    /** The answer goes to a program on the person's own computer. */
    redirect_is_local: z.boolean(),
    /** Those that the client's address names with `?tools=`, to tick in advance. */
    toolsets: z.array(toolsetSchema).nullable(),
  }),
});

export const decideConsent = defineEndpoint({
  method: 'POST',
  path: '/api/consent',
  summary: 'Allow or refuse an MCP client: either way, send the browser to `url`',
  access: ANY_PERSON,
  body: z.strictObject({ request: requestSchema, allow: z.boolean(), ...credentialLimitsSchema.shape }),
  response: z.object({ url: z.string() }),
});

export const listGrants = defineEndpoint({
  method: 'GET',
  path: '/api/grants',
  summary: 'List the clients that are connected through OAuth, newest first',
  access: ANY_PERSON,
  query: ownOrAllQuerySchema,
  response: pageSchema(grantSchema),
});

export const revokeGrant = defineEndpoint({
  method: 'DELETE',
  path: '/api/grants/:id',
  summary: 'Disconnect a client, which also cuts its open streams and screens',
  access: ANY_PERSON,
  response: doneSchema,
});
