import { z } from 'zod';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

export const secretNameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit',
  );

/** Where on its origins the password may be typed: into password fields only, or into any field. */
const fieldsSchema = z.enum(['password', 'any']);

/** No reply ever holds a value. */
export const secretSchema = z.object({
  name: z.string(),
  origins: z.array(z.string()),
  fields: fieldsSchema,
  /** The placeholders that work: `{{secret:NAME}}` for the password, `{{totp:NAME}}` for the current code. */
  forms: z.array(z.enum(['secret', 'totp'])),
  updated_at: z.number(),
  last_used_at: z.number().nullable(),
});
export type Secret = z.infer<typeof secretSchema>;

const OPERATOR = { role: 'operator', person: true } as const;

export const listSecrets = defineEndpoint({
  method: 'GET',
  path: '/api/secrets',
  summary: "List one's secrets by name, without their values",
  access: OPERATOR,
  query: pageQuerySchema,
  response: pageSchema(secretSchema),
});

export const putSecret = defineEndpoint({
  method: 'PUT',
  path: '/api/secrets/:name',
  summary: 'Store a password, a TOTP seed or both; a value that is left out is kept, and null removes it',
  access: OPERATOR,
  body: z.strictObject({
    /** Such as `https://example.com`. A bare host means HTTPS, and a whole address is cut to its origin. */
    origins: z.array(z.string().max(2000)).min(1, 'Name at least one site').max(50),
    /** Left out, it is `password` for a new secret, and stays as it is for one that exists. */
    fields: fieldsSchema.optional(),
    password: z.string().min(1).max(10_000).nullish(),
    /** Base32 as sites show it, or the `otpauth://` address in their QR code. */
    totp_seed: z.string().min(1).max(2000).nullish(),
  }),
  response: secretSchema,
});

export const removeSecret = defineEndpoint({
  method: 'DELETE',
  path: '/api/secrets/:name',
  summary: 'Remove a secret',
  access: OPERATOR,
  response: doneSchema,
});
