import { kyselyAdapter } from '@better-auth/kysely-adapter';
import { createAuthEndpoint } from 'better-auth/api';
import { setSessionCookie } from 'better-auth/cookies';
import { betterAuth } from 'better-auth/minimal';
import type { BetterAuthPlugin } from 'better-auth/types';
import { CamelCasePlugin } from 'kysely';
import { z } from 'zod';
import { newId } from '../base/ids.ts';
import type { AccountsContext } from './context.ts';
import { cookieSettings } from './sessions.ts';

const ID_PREFIXES: Record<string, string> = { user: 'acc', session: 'ses' };

/** Starts a session for a person whom we have identified ourselves, by a link or an invitation. */
const vouchedSignIn = {
  id: 'vouched-sign-in',
  endpoints: {
    startSession: createAuthEndpoint.serverOnly(
      { method: 'POST', body: z.object({ userId: z.string() }) },
      async (call) => {
        const user = await call.context.internalAdapter.findUserById(call.body.userId);
        if (!user) throw call.error('NOT_FOUND');
        const session = await call.context.internalAdapter.createSession(user.id);
        await setSessionCookie(call, { session, user });
        return { sessionId: session.id };
      },
    ),
  },
} satisfies BetterAuthPlugin;

export type Auth = ReturnType<typeof createAuth>;

/** better-auth, which only our own routes call: none of its routes is reachable unless one of ours hands over to it. */
export function createAuth(context: AccountsContext) {
  const { db, keys, logger, publicUrl } = context;
  return betterAuth({
    appName: 'Wheelhouse',
    baseURL: publicUrl,
    basePath: '/api/auth',
    secret: keys.auth,
    telemetry: { enabled: false },
    logger: { log: (level, message) => logger[level]({ part: 'better-auth' }, message) },
    // With no dialect named, it keeps to text and integers, which SQLite and PostgreSQL share.
    database: kyselyAdapter(db.withPlugin(new CamelCasePlugin())),
    user: { modelName: 'people' },
    session: { modelName: 'authSessions', expiresIn: 30 * 86_400, disableSessionRefresh: true },
    account: { modelName: 'authLogins' },
    verification: { modelName: 'authVerifications' },
    rateLimit: { enabled: false },
    advanced: {
      ...cookieSettings(context),
      database: { generateId: ({ model }) => newId(ID_PREFIXES[model] ?? 'auth') },
    },
    plugins: [vouchedSignIn],
  });
}
