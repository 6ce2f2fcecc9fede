import { createHmac, timingSafeEqual } from 'node:crypto';
import { parse } from 'hono/utils/cookie';
import { type Kysely, sql } from 'kysely';
import { SESSION_KEY_HEADER, SIGNATURE_PARAMETER } from '../../protocol/session-key.ts';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { personCaller } from '../credentials.ts';
import type { AccountTables } from '../tables.ts';

export function cookieSettings({ keys, publicUrl }: AccountsContext) {
  return { cookiePrefix: `wheelhouse-${keys.hubId}`, useSecureCookies: publicUrl.startsWith('https:') };
}

/** What a person's browser is given at sign-in. `cookies` are `Set-Cookie` values. */
export interface NewSession {
  cookies: string[];
  key: string;
}

const hmac = (key: string, text: string) => createHmac('sha256', key).update(text).digest();

const isSame = (given: Buffer, expected: Buffer) =>
  given.length === expected.length && timingSafeEqual(given, expected);

/** See protocol/session-key.ts. */
function hasSessionKey(key: string, headers: Headers, urlOfGet: string | undefined): boolean {
  const given = headers.get(SESSION_KEY_HEADER);
  if (given !== null || !urlOfGet) return isSame(Buffer.from(given ?? ''), Buffer.from(key));
  const { pathname, searchParams } = new URL(urlOfGet);
  return isSame(Buffer.from(searchParams.get(SIGNATURE_PARAMETER) ?? '', 'hex'), hmac(key, pathname));
}

const DISABLED_PREFIX = 'disabled:';

/** No cookie matches the changed tokens. The rows stay so that a person can be told why they were signed out. */
export async function endSessionsOfDisabled(db: Kysely<AccountTables>, accountId: string): Promise<void> {
  const token = sql<string>`${sql.lit(DISABLED_PREFIX)} || token`;
  await db.updateTable('auth_sessions').set({ token }).where('user_id', '=', accountId).execute();
}

export type Sessions = ReturnType<typeof createSessions>;

/** Reads the sessions that better-auth makes, in one query and without loading it. */
export function createSessions(context: AccountsContext) {
  const { db, keys } = context;
  const { cookiePrefix, useSecureCookies } = cookieSettings(context);
  const cookieName = `${useSecureCookies ? '__Secure-' : ''}${cookiePrefix}.session_token`;

  function signedToken(cookies: string): string | undefined {
    const [token, signature] = parse(cookies, cookieName)[cookieName]?.split('.') ?? [];
    return token && signature && isSame(Buffer.from(signature, 'base64'), hmac(keys.auth, token)) ? token : undefined;
  }

  const keyOf = (token: string) => hmac(keys.sessions, token).toString('base64url');

  async function findValidSession(column: 'auth_sessions.id' | 'token', value: string): Promise<Caller | undefined> {
    const row = await db
      .selectFrom('auth_sessions')
      .innerJoin('people', 'people.id', 'user_id')
      .select(['people.id', 'name', 'display_name', 'role', 'auth_sessions.id as session_id'])
      .where(column, '=', value)
      .where('expires_at', '>', new Date().toISOString())
      .where('disabled', '=', 0)
      .executeTakeFirst();
    return row && personCaller(row, { id: row.session_id, name: 'dashboard' });
  }

  return {
    /** Needs the cookie and the session's key. `urlOfGet` is the address of a GET, whose signature may stand for the key. */
    async identify(headers: Headers, urlOfGet?: string): Promise<Caller | undefined> {
      const token = signedToken(headers.get('cookie') ?? '');
      return token && hasSessionKey(keyOf(token), headers, urlOfGet) ? findValidSession('token', token) : undefined;
    },

    /** Whether the request comes from a session that ended because its account was disabled. */
    async wasDisabled(headers: Headers): Promise<boolean> {
      const token = signedToken(headers.get('cookie') ?? '');
      if (!token || !hasSessionKey(keyOf(token), headers, undefined)) return false;
      const ended = db
        .selectFrom('auth_sessions')
        .select('id')
        .where('token', '=', DISABLED_PREFIX + token);
      return (await ended.executeTakeFirst()) !== undefined;
    },

    /** The session that these `Set-Cookie` values start, if any. Never pass it a cookie that came with a request. */
    async startedBy(cookies: string[]): Promise<(NewSession & { caller: Caller }) | undefined> {
      const token = signedToken(cookies.map((cookie) => cookie.split(';')[0]).join('; '));
      const caller = token && (await findValidSession('token', token));
      return caller ? { cookies, key: keyOf(token), caller } : undefined;
    },

    async endOthers({ account, credential }: Caller): Promise<void> {
      await db.deleteFrom('auth_sessions').where('user_id', '=', account.id).where('id', '!=', credential.id).execute();
    },

    current: (id: string) => findValidSession('auth_sessions.id', id),
  };
}
