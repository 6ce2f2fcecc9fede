import { createHmac, timingSafeEqual } from 'node:crypto';
import { parse } from 'hono/utils/cookie';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { personCaller } from '../credentials.ts';

export function cookieSettings({ keys, publicUrl }: AccountsContext) {
  return { cookiePrefix: `wheelhouse-${keys.hubId}`, useSecureCookies: publicUrl.startsWith('https:') };
}

export type Sessions = ReturnType<typeof createSessions>;

/** Reads the sessions that better-auth makes, in one query and without loading it. */
export function createSessions(context: AccountsContext) {
  const { db, keys } = context;
  const { cookiePrefix, useSecureCookies } = cookieSettings(context);
  const cookieName = `${useSecureCookies ? '__Secure-' : ''}${cookiePrefix}.session_token`;

  function signedToken(cookies: string): string | undefined {
    const [token, signature] = parse(cookies, cookieName)[cookieName]?.split('.') ?? [];
    if (!token || !signature) return undefined;
    const given = Buffer.from(signature, 'base64');
    const expected = createHmac('sha256', keys.auth).update(token).digest();
    return given.length === expected.length && timingSafeEqual(given, expected) ? token : undefined;
  }

  async function findLive(column: 'auth_sessions.id' | 'token', value: string): Promise<Caller | undefined> {
    const row = await db
      .selectFrom('auth_sessions')
      .innerJoin('people', 'people.id', 'user_id')
      .select(['people.id', 'name', 'role', 'auth_sessions.id as session_id'])
      .where(column, '=', value)
      .where('expires_at', '>', new Date().toISOString())
      .where('disabled', '=', 0)
      .executeTakeFirst();
    return row && personCaller(row, { id: row.session_id, name: 'dashboard' });
  }

  return {
    async identify(cookies: string): Promise<Caller | undefined> {
      const token = signedToken(cookies);
      return token ? findLive('token', token) : undefined;
    },

    async endOthers({ account, credential }: Caller): Promise<void> {
      await db.deleteFrom('auth_sessions').where('user_id', '=', account.id).where('id', '!=', credential.id).execute();
    },

    current: (id: string) => findLive('auth_sessions.id', id),
  };
}
