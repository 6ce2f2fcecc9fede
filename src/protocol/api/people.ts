import { z } from 'zod';
import { roleSchema } from '../access.ts';
import { ANY_PERSON, defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

export const accountNameSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9][a-z0-9._-]{0,63}$/,
    'Use up to 64 letters from a to z, digits, dots, dashes and underscores, starting with a letter or digit',
  )
  .refine((name) => !name.startsWith('acc_'), 'Only ids start with acc_');

/** Letters that are not a plain letter with an accent. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ı: 'i',
};

/** Suggests an account's name, which may still be taken or empty: `Zoë Müller` becomes `zoe.muller`. */
export function usernameFrom(displayName: string): string {
  return displayName
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[ßæœøłđðþı]/g, (letter) => PLAIN_LETTERS[letter] ?? '')
    .replace(/[^\w\s.-]/g, '')
    .replace(/^[\s._-]+/, '')
    .trim()
    .replace(/\.?\s+/g, '.')
    .slice(0, 50);
}

export const displayNameSchema = z
  .string()
  .trim()
  .min(1, 'Enter a name')
  .max(100, 'Use at most 100 characters')
  .regex(/^[^\p{Cc}\u202a-\u202e\u2066-\u2069]*$/u, 'Use no line breaks or control characters');

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email('Use an address such as ada@example.com'));

export const PASSWORD_LENGTH = { min: 10, max: 128 };

export const passwordSchema = z
  .string()
  .min(PASSWORD_LENGTH.min, `Use at least ${PASSWORD_LENGTH.min} characters`)
  .max(PASSWORD_LENGTH.max, `Use at most ${PASSWORD_LENGTH.max} characters`);

export const personSchema = z.object({
  id: z.string(),
  /** Unique. The person signs in with it, and commands take it. */
  name: z.string(),
  /** What the dashboard calls the person. The same as `name` until one is set. */
  display_name: z.string(),
  email: z.string().nullable(),
  role: roleSchema,
  disabled: z.boolean(),
  created_at: z.number(),
});
export type Person = z.infer<typeof personSchema>;

const linkSchema = z.object({ url: z.string(), expires_at: z.number() });

const ADMIN = { role: 'admin', person: true } as const;

export const getMe = defineEndpoint({
  method: 'GET',
  path: '/api/me',
  summary: 'Say whose credential this is',
  access: { role: 'viewer' },
  response: personSchema.extend({
    kind: z.enum(['person', 'agent']),
    has_password: z.boolean(),
    /** False with no password yet, and for 15 minutes after signing in by link: the way back from a forgotten one. */
    needs_current_password: z.boolean(),
    oidc_linked: z.boolean(),
  }),
});

export const changeMe = defineEndpoint({
  method: 'PATCH',
  path: '/api/me',
  summary: "Change one's own display name",
  access: ANY_PERSON,
  body: z.strictObject({ display_name: displayNameSchema }),
  response: personSchema,
});

export const setMyPassword = defineEndpoint({
  method: 'PUT',
  path: '/api/me/password',
  summary: "Set one's own password, which ends one's other sessions",
  access: ANY_PERSON,
  body: z.strictObject({ password: passwordSchema, current_password: z.string().max(1000).optional() }),
  response: doneSchema,
});

export const createMyLink = defineEndpoint({
  method: 'POST',
  path: '/api/me/link',
  summary: 'Make a link that signs oneself in on another device, once, within 15 minutes',
  access: ANY_PERSON,
  response: linkSchema,
});

export const endMyOtherSessions = defineEndpoint({
  method: 'DELETE',
  path: '/api/me/sessions',
  summary: 'Sign out everywhere else',
  access: ANY_PERSON,
  response: doneSchema,
});

export const listPeople = defineEndpoint({
  method: 'GET',
  path: '/api/people',
  summary: 'List accounts by name',
  access: ADMIN,
  query: pageQuerySchema,
  response: pageSchema(personSchema),
});

export const addPerson = defineEndpoint({
  method: 'POST',
  path: '/api/people',
  summary: 'Add an account, which signs in by link until it has a password',
  access: ADMIN,
  body: z.strictObject({
    name: accountNameSchema,
    display_name: displayNameSchema.optional(),
    role: roleSchema,
    email: emailSchema.optional(),
  }),
  response: personSchema,
});

export const changePerson = defineEndpoint({
  method: 'PATCH',
  path: '/api/people/:id',
  summary: "Change an account's role or display name, or disable or enable it",
  access: ADMIN,
  body: z.strictObject({
    role: roleSchema.optional(),
    display_name: displayNameSchema.optional(),
    disabled: z.boolean().optional(),
  }),
  response: personSchema,
});

export const removePerson = defineEndpoint({
  method: 'DELETE',
  path: '/api/people/:id',
  summary: 'Remove an account with its browsers, tokens and secrets',
  access: ADMIN,
  response: doneSchema,
});

export const createSignInLink = defineEndpoint({
  method: 'POST',
  path: '/api/people/:id/link',
  summary: 'Make a link that signs an account in, once, within 15 minutes',
  access: ADMIN,
  response: linkSchema,
});

export const invitationSchema = z.object({
  id: z.string(),
  role: roleSchema,
  /** Whom it is meant for. It becomes the account's email; the hub sends no mail itself. */
  email: z.string().nullable(),
  invited_by: z.string(),
  created_at: z.number(),
  expires_at: z.number(),
});
export type Invitation = z.infer<typeof invitationSchema>;

export const listInvitations = defineEndpoint({
  method: 'GET',
  path: '/api/invitations',
  summary: 'List the invitations that are still open, newest first',
  access: ADMIN,
  query: pageQuerySchema,
  response: pageSchema(invitationSchema),
});

export const createInvitation = defineEndpoint({
  method: 'POST',
  path: '/api/invitations',
  summary: 'Make a link with which one person makes an account, within 7 days',
  access: ADMIN,
  body: z.strictObject({ role: roleSchema, email: emailSchema.optional() }),
  response: invitationSchema.extend({ url: z.string() }),
});

export const revokeInvitation = defineEndpoint({
  method: 'DELETE',
  path: '/api/invitations/:id',
  summary: 'Withdraw an invitation',
  access: ADMIN,
  response: doneSchema,
});
