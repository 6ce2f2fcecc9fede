import { z } from 'zod';
import { defineEndpoint, doneSchema } from './endpoint.ts';
import { accountNameSchema, displayNameSchema, emailSchema, invitationSchema, passwordSchema } from './people.ts';

/** Why the hub sent someone to `/sign-in?error=`. */
export type SignInError =
  'link_expired' | 'oidc_failed' | 'oidc_no_account' | 'oidc_email_taken' | 'account_disabled' | 'session_ended';

const codeSchema = z.string().max(200);

/** A path on this hub, and never an address that a browser would take for another host. */
const nextSchema = z
  .string()
  .max(8000)
  .regex(/^\/(?![/\\])[\x21-\x7e]*$/, 'Use a path on this hub, such as /browsers');

const signedInSchema = doneSchema.extend({
  session_key: z.string().describe('Send it beside the cookie, as the header wheelhouse-session-key'),
});

const redirectSchema = z.object({ url: z.string() });

export const getSignInMethods = defineEndpoint({
  method: 'GET',
  path: '/api/auth/methods',
  summary: 'Say which ways to sign in this hub offers',
  access: 'public',
  response: z.object({ password: z.boolean(), sign_up: z.boolean(), oidc: z.object({ name: z.string() }).nullable() }),
});

export const openSignInLink = defineEndpoint({
  method: 'GET',
  path: '/api/auth/link',
  summary: 'Use a sign-in link: sets the session cookie and goes on to the dashboard, with #session_key',
  access: 'public',
  query: z.object({ code: codeSchema.default('') }),
});

export const signIn = defineEndpoint({
  method: 'POST',
  path: '/api/auth/sign-in',
  summary: 'Sign in with a name or email, and a password',
  access: 'public',
  body: z.strictObject({ name: z.string().max(254), password: z.string().max(1000) }),
  response: signedInSchema,
});

export const signUp = defineEndpoint({
  method: 'POST',
  path: '/api/auth/sign-up',
  summary: 'Make an account and sign in, where open sign-up is on',
  access: 'public',
  body: z.strictObject({
    name: accountNameSchema,
    display_name: displayNameSchema.optional(),
    email: emailSchema.optional(),
    password: passwordSchema,
  }),
  response: signedInSchema,
});

export const signOut = defineEndpoint({
  method: 'POST',
  path: '/api/auth/sign-out',
  summary: 'End this session',
  access: { role: 'viewer', person: true },
  response: doneSchema,
});

export const getInvitation = defineEndpoint({
  method: 'GET',
  path: '/api/auth/invitation',
  summary: 'Read an invitation without using it up',
  access: 'public',
  query: z.object({ code: codeSchema }),
  response: invitationSchema,
});

export const acceptInvitation = defineEndpoint({
  method: 'POST',
  path: '/api/auth/invitation',
  summary: 'Accept an invitation: makes the account and signs it in',
  access: 'public',
  /** The password is left out where passwords are off, or by someone who will only use links or OpenID Connect. */
  body: z.strictObject({
    code: codeSchema,
    name: accountNameSchema,
    display_name: displayNameSchema.optional(),
    password: passwordSchema.optional(),
  }),
  response: signedInSchema,
});

export const startOidcSignIn = defineEndpoint({
  method: 'POST',
  path: '/api/auth/oidc',
  summary: 'Begin to sign in through the OpenID Connect provider: send the browser to `url`',
  access: 'public',
  body: z.strictObject({ next: nextSchema.default('/') }),
  response: redirectSchema,
});

export const startOidcLinking = defineEndpoint({
  method: 'POST',
  path: '/api/me/oidc',
  summary: "Begin to tie one's account to an identity at the OpenID Connect provider: send the browser to `url`",
  access: { role: 'viewer', person: true },
  body: z.strictObject({ next: nextSchema.default('/') }),
  response: redirectSchema,
});

export const finishOidc = defineEndpoint({
  method: 'GET',
  path: '/api/auth/callback/oidc',
  summary: 'Where the OpenID Connect provider sends the browser back to',
  access: 'public',
});
