import { z } from 'zod';
import { toolsetSchema } from '../access.ts';
import { ANY_PERSON, defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

export const tokenNameSchema = z.string().trim().min(1, 'Give it a name').max(100, 'Use at most 100 characters');

export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  account_id: z.string(),
  /** Its last four characters, to tell it from others of that name. Null for a token made by version 0.1.0. */
  ends_with: z.string().nullable(),
  account_name: z.string(),
  account_display_name: z.string(),
  /** If true, it does not work until the account is enabled again. */
  account_disabled: z.boolean(),
  /** The only browser that it reaches, if it is bound to one. */
  browser_id: z.string().nullable(),
  /** Null beside a `browser_id` means that the browser has been removed. */
  browser_name: z.string().nullable(),
  /** Null stands for every toolset but `cdp`, `desktop` and `ops`. */
  toolsets: z.array(toolsetSchema).nullable(),
  read_only: z.boolean(),
  created_at: z.number(),
  expires_at: z.number().nullable(),
  /** Set by the first call, and from then on right to within a minute. */
  last_used_at: z.number().nullable(),
  /** The token that it was rotated to. It works on until `expires_at`. */
  replaced_by: z.string().nullable(),
});
export type Token = z.infer<typeof tokenSchema>;

/** The only reply that holds the token itself. */
const issuedTokenSchema = tokenSchema.extend({ token: z.string() });

/** What a token or an OAuth grant may reach. */
export const credentialLimitsSchema = z.object({
  /** An id, or the name of one's own browser. Left out, every browser of the account. */
  browser_id: z.string().min(1).max(100).optional(),
  /** Left out, every toolset but `cdp`, `desktop` and `ops`, of which `core` is listed unasked. */
  toolsets: z.array(toolsetSchema).min(1, 'Choose at least one toolset').max(50).optional(),
  /** If true, it lists and calls only what reads. */
  read_only: z.boolean().optional(),
});

export const ownOrAllQuerySchema = pageQuerySchema.extend({
  /** `all` needs an admin. */
  scope: z.enum(['own', 'all']).default('own'),
});

export const LONGEST_LIFETIME_MS = 3650 * 86_400_000;

export const listTokens = defineEndpoint({
  method: 'GET',
  path: '/api/tokens',
  summary: 'List tokens, newest first',
  access: ANY_PERSON,
  query: ownOrAllQuerySchema,
  response: pageSchema(tokenSchema),
});

export const getToken = defineEndpoint({
  method: 'GET',
  path: '/api/tokens/:id',
  summary: "Read a token's limits and last use",
  access: ANY_PERSON,
  response: tokenSchema,
});

export const createToken = defineEndpoint({
  method: 'POST',
  path: '/api/tokens',
  summary: "Make a token for one's own account",
  access: ANY_PERSON,
  body: z.strictObject({
    name: tokenNameSchema,
    ...credentialLimitsSchema.shape,
    expires_in_ms: z.number().int().min(1).max(LONGEST_LIFETIME_MS).optional(),
  }),
  response: issuedTokenSchema,
});

export const rotateToken = defineEndpoint({
  method: 'POST',
  path: '/api/tokens/:id/rotate',
  summary: "Replace one's own token with a new one; the old one works on for the overlap, by default an hour",
  access: ANY_PERSON,
  body: z.strictObject({ overlap_ms: z.number().int().min(0).max(LONGEST_LIFETIME_MS).optional() }),
  response: issuedTokenSchema,
});

export const revokeToken = defineEndpoint({
  method: 'DELETE',
  path: '/api/tokens/:id',
  summary: 'Revoke a token, which also cuts its open streams and screens',
  access: ANY_PERSON,
  response: doneSchema,
});
