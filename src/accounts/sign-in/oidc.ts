import { APIError, isAPIError } from 'better-auth/api';
import { betterAuth } from 'better-auth/minimal';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import { accountNameSchema, displayNameSchema, emailSchema, usernameFrom } from '../../protocol/api/people.ts';
import { finishOidc, type SignInError } from '../../protocol/api/sign-in.ts';
import { authOptions } from '../auth-options.ts';
import type { AccountsContext } from '../context.ts';
import { hashOf } from '../keys.ts';
import { storedEmail } from '../people.ts';
import { readProfile } from './oidc-claims.ts';

const PROVIDER = 'oidc';
const DISCOVERY_TIMEOUT_MS = 10_000;

const SIGN_IN_ERRORS = new Map<string, SignInError>([
  ['no_account', 'oidc_no_account'],
  ['account_disabled', 'account_disabled'],
  ['account_not_linked', 'oidc_email_taken'],
]);

const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

function toUser(profile: Record<string, unknown>) {
  // An email that the provider has not verified counts as none: it could name someone else's account here.
  const email = profile.emailVerified === true ? (emailSchema.safeParse(profile.email).data ?? null) : null;
  const wanted = usernameFrom(String(profile.preferred_username ?? email ?? profile.name ?? '').replace(/@.*/s, ''));
  return {
    name: accountNameSchema.safeParse(wanted).data ?? 'person',
    displayName: displayNameSchema.safeParse(profile.name).data,
    email: storedEmail({ id: hashOf(`${profile.sub}`).toLowerCase(), email }),
    emailVerified: true,
    image: undefined,
  };
}

function createAuth(context: AccountsContext) {
  const { db, logger, record, settings } = context;
  const { issuer = '', client_id = '', client_secret, sign_up, sign_up_domains } = settings.oidc;
  const role = settings.accounts.sign_up_role;
  const issuerUrl = issuer.replace(/\/$/, '');
  const discoveryUrl = `${issuerUrl}/.well-known/openid-configuration`;
  const shared = authOptions(context);

  async function freeName(wanted: string): Promise<string> {
    for (let count = 1; ; count++) {
      const name = count === 1 ? wanted : `${wanted}-${count}`;
      if (!(await db.selectFrom('people').select('id').where('name', '=', name).executeTakeFirst())) return name;
    }
  }

  return betterAuth({
    ...shared,
    onAPIError: { errorURL: '/sign-in' },
    user: {
      ...shared.user,
      additionalFields: {
        role: { type: 'string', input: false, defaultValue: role },
        displayName: { type: 'string', required: false },
      },
    },
    account: { ...shared.account, updateAccountOnSignIn: false, accountLinking: { allowDifferentEmails: true } },
    databaseHooks: {
      ...shared.databaseHooks,
      user: {
        create: {
          async before(user) {
            if (sign_up || sign_up_domains.some((domain) => user.email.endsWith(`@${domain}`))) {
              return { data: { name: await freeName(user.name) } };
            }
            throw new APIError('FORBIDDEN', { code: 'no_account', message: 'No account' });
          },
          after: ({ id, name }) =>
            record({
              action: 'account.added',
              summary: `${name} signed up through OpenID Connect as ${role}`,
              by: undefined,
              details: { account_id: id, name, role },
            }),
        },
      },
      account: {
        create: {
          // The hub never acts at the provider, so it keeps nothing that could.
          before: async () => ({ data: NO_TOKENS }),
          async after({ userId, accountId }) {
            const { name } = await db
              .selectFrom('people')
              .select('name')
              .where('id', '=', userId)
              .executeTakeFirstOrThrow();
            const summary = `${name} was tied to an OpenID Connect identity`;
            await record({
              action: 'account.linked',
              summary,
              by: undefined,
              details: { account_id: userId, identity: accountId },
            });
          },
        },
      },
    },
    plugins: [
      genericOAuth({
        config: [
          {
            providerId: PROVIDER,
            discoveryUrl,
            clientId: client_id,
            clientSecret: client_secret,
            authentication: client_secret ? 'basic' : undefined,
            scopes: ['openid', 'email', 'profile'],
            requireIdTokenVerification: true,
            // A subject is unique only at its issuer, and the setting may change.
            accountSubject: ({ profile }) => `${issuerUrl}#${profile.sub}`,
            getUserInfo: (tokens) =>
              readProfile(discoveryUrl, tokens, (error) =>
                logger.warn({ cause: messageOf(error) }, "The sign-in provider's userinfo could not be read"),
              ),
            mapProfileToUser: toUser,
          },
        ],
      }),
    ],
  });
}

/** Sign-in through the OpenID Connect provider. Each step gives where the browser goes next, and its cookies. */
export async function createOidc(context: AccountsContext) {
  const { logger, publicUrl, settings } = context;
  const unreachable = (cause?: unknown) =>
    new WheelhouseError('unavailable', `The sign-in provider at ${settings.oidc.issuer} did not answer as one.`, {
      next: 'Try again. An admin can check the setting oidc.issuer, and make a sign-in link meanwhile.',
      cause,
    });
  const auth = createAuth(context);
  await within(auth.$context, DISCOVERY_TIMEOUT_MS, unreachable);

  return {
    async start(next: string, linking: Headers | undefined): Promise<{ url: string; cookies: string[] }> {
      const errorCallbackURL = linking ? next : `/sign-in?${new URLSearchParams({ next })}`;
      const body = { provider: PROVIDER, callbackURL: next, errorCallbackURL, disableRedirect: true };
      const starting = linking
        ? auth.api.linkSocialAccount({ body, headers: linking, returnHeaders: true })
        : auth.api.signInSocial({ body, returnHeaders: true });
      const { response, headers } = await starting.catch((error) => {
        throw isAPIError(error) ? unreachable(error) : error;
      });
      if (!response.url) throw unreachable();
      return { url: response.url, cookies: headers.getSetCookie() };
    },

    async finish(query: string, headers: Headers): Promise<{ url: string; cookies: string[] }> {
      const response = await auth.handler(new Request(`${publicUrl}${finishOidc.path}${query}`, { headers }));
      const url = new URL(response.headers.get('location') ?? '/sign-in?error=no_answer', publicUrl);
      const error = url.searchParams.getAll('error').at(-1);
      if (error) {
        logger.warn(
          { error, description: url.searchParams.get('error_description') },
          'An OpenID Connect sign-in failed',
        );
        url.searchParams.set('error', SIGN_IN_ERRORS.get(error) ?? 'oidc_failed');
        url.searchParams.delete('error_description');
      }
      return { url: url.href, cookies: response.headers.getSetCookie() };
    },
  };
}
