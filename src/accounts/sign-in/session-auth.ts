import { createAuthEndpoint, isAPIError } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import type { BetterAuthPlugin } from 'better-auth/types';
import { z } from 'zod';
import { authOptions } from '../auth-options.ts';
import type { AccountsContext } from '../context.ts';

const trustedSignIn = {
  id: 'vouched-sign-in',
  endpoints: {
    startSession: createAuthEndpoint.serverOnly(
      { method: 'POST', body: z.object({ userId: z.string() }) },
      async (call) => {
        const user = await call.context.internalAdapter.findUserById(call.body.userId);
        if (!user) throw call.error('NOT_FOUND');
        await setSessionCookie(call, { session: await call.context.internalAdapter.createSession(user.id), user });
      },
    ),
  },
} satisfies BetterAuthPlugin;

export type SessionAuth = Awaited<ReturnType<typeof createSessionAuth>>;

/** Sessions and passwords. What starts or ends a session gives its `Set-Cookie` values. */
export async function createSessionAuth(context: AccountsContext) {
  const { api, $context } = betterAuth({
    ...authOptions(context),
    emailAndPassword: { enabled: true, disableSignUp: true },
    plugins: [trustedSignIn],
  });
  const { password: passwords } = await $context;

  return {
    hashPassword: passwords.hash,
    verifyPassword: passwords.verify,

    /** For a person whom we have identified ourselves, by a link or an invitation. */
    async startSession(userId: string): Promise<string[]> {
      return (await api.startSession({ body: { userId }, returnHeaders: true })).headers.getSetCookie();
    },

    async signIn(email: string, password: string): Promise<string[] | 'wrong' | 'disabled'> {
      try {
        return (await api.signInEmail({ body: { email, password }, returnHeaders: true })).headers.getSetCookie();
      } catch (error) {
        if (!isAPIError(error) || error.statusCode >= 500) throw error;
        return error.body?.code === 'account_disabled' ? 'disabled' : 'wrong';
      }
    },

    async signOut(headers: Headers): Promise<string[]> {
      return (await api.signOut({ headers, returnHeaders: true })).headers.getSetCookie();
    },
  };
}
