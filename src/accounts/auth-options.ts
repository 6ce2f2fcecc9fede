import { kyselyAdapter } from '@better-auth/kysely-adapter';
import { APIError } from 'better-auth/api';
import type { BetterAuthOptions } from 'better-auth/types';
import { CamelCasePlugin } from 'kysely';
import { newId } from '../base/ids.ts';
import type { AccountsContext } from './context.ts';
import { cookieSettings } from './sign-in/sessions.ts';

const ID_PREFIXES: Record<string, string> = { user: 'acc', session: 'ses' };

/**
 * What our three better-auth instances share: one for sessions and passwords, one for OpenID Connect, one for OAuth.
 * Each is loaded on first use, so that the CLI and token calls pay for none, and a provider that is down holds up only
 * its own. None is mounted: a route of better-auth's is reached only where one of ours hands over to it.
 */
export function authOptions(context: AccountsContext) {
  const { db, keys, logger, publicUrl, settings } = context;

  async function refuseDisabled({ userId }: { userId: string }): Promise<void> {
    const person = await db.selectFrom('people').select('disabled').where('id', '=', userId).executeTakeFirst();
    if (person?.disabled) throw new APIError('FORBIDDEN', { code: 'account_disabled', message: 'Disabled' });
  }

  return {
    appName: 'Wheelhouse',
    baseURL: publicUrl,
    basePath: '/api/auth',
    secret: keys.auth,
    telemetry: { enabled: false },
    logger: {
      // Its other arguments may hold what a person typed. Most of what it calls an error is a visitor's mistake.
      log: (_level, message, ...rest) =>
        logger.warn({ part: 'better-auth', cause: rest.find((value) => value instanceof Error)?.message }, message),
    },
    // With no dialect named, it keeps to text and integers, which SQLite and PostgreSQL share.
    database: kyselyAdapter(db.withPlugin(new CamelCasePlugin())),
    user: { modelName: 'people' },
    session: {
      modelName: 'authSessions',
      expiresIn: Math.floor(settings.accounts.session_lifetime / 1000),
      disableSessionRefresh: true,
    },
    account: { modelName: 'authLogins' },
    verification: { modelName: 'authVerifications' },
    databaseHooks: { session: { create: { before: refuseDisabled } } },
    // Ours counts by account too, and knows which proxies to believe.
    rateLimit: { enabled: false },
    advanced: {
      ...cookieSettings(context),
      ipAddress: { disableIpTracking: true },
      database: { generateId: ({ model }) => newId(ID_PREFIXES[model] ?? 'auth') },
    },
  } satisfies BetterAuthOptions;
}
