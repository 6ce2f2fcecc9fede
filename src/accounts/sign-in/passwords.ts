import type { Kysely } from 'kysely';
import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import type { AttemptLimit, Attempts } from '../attempts.ts';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import type { AccountTables } from '../tables.ts';
import type { SessionAuth } from './session-auth.ts';
import type { Sessions } from './sessions.ts';

/** For this long after signing in by link, a person can set a password without giving the old one. */
const RESET_WINDOW_MS = 15 * 60_000;

export async function storePassword(db: Kysely<AccountTables>, accountId: string, hash: string): Promise<void> {
  const now = new Date().toISOString();
  const login = { id: newId('auth'), user_id: accountId, account_id: accountId, created_at: now };
  await db
    .insertInto('auth_logins')
    .values({ ...login, provider_id: 'credential', password: hash, updated_at: now })
    .onConflict((conflict) =>
      conflict.columns(['provider_id', 'account_id']).doUpdateSet({ password: hash, updated_at: now }),
    )
    .execute();
}

export function requirePasswordsOn({ settings }: AccountsContext): void {
  if (settings.accounts.passwords) return;
  throw new WheelhouseError('failed_precondition', 'Passwords are turned off on this hub.', {
    next: 'Sign in through single sign-on, or ask an admin for a sign-in link.',
    details: { setting: 'accounts.passwords' },
  });
}

/** The tightest limit is per account and address, so that a stranger's guesses do not lock the account's owner out. */
export function passwordAttemptLimits({ settings }: AccountsContext, account: string, address: string): AttemptLimit[] {
  const limit = settings.accounts.sign_in_attempts;
  const setting = 'accounts.sign_in_attempts';
  return [
    { key: ['guesses from', address], limit: limit * 5, setting },
    { key: ['guesses at', account, 'from', address], limit, setting },
    { key: ['guesses at', account], limit: limit * 10, setting },
  ];
}

interface Deps {
  auth(): Promise<SessionAuth>;
  attempts: Attempts;
  sessions: Sessions;
}

/** Sets a person's password, and says which sign-in methods the person has. */
export function createPasswords(context: AccountsContext, { auth, attempts, sessions }: Deps) {
  const { db, record } = context;

  async function loginsOf({ account, credential }: Caller) {
    const logins = await db.selectFrom('auth_logins').selectAll().where('user_id', '=', account.id).execute();
    const recentLinkSession = await db
      .selectFrom('auth_sessions')
      .select('id')
      .where('id', '=', credential.id)
      .where('by_link', '=', 1)
      .where('created_at', '>', new Date(Date.now() - RESET_WINDOW_MS).toISOString())
      .executeTakeFirst();
    const hash = logins.find((login) => login.provider_id === 'credential')?.password ?? undefined;
    return {
      hash,
      currentHash: recentLinkSession ? undefined : hash,
      oidcLinked: logins.some((login) => login.provider_id === 'oidc'),
    };
  }

  async function verifyCurrentPassword(
    caller: Caller,
    hash: string,
    password: string | undefined,
    address: string,
  ): Promise<void> {
    const limits = passwordAttemptLimits(context, caller.account.id, address);
    await attempts.take(limits);
    if (password && (await (await auth()).verifyPassword({ hash, password }))) return attempts.refund(limits);
    throw new WheelhouseError('invalid_argument', `The current password is ${password ? 'wrong' : 'needed'}.`, {
      next: 'If it is forgotten, sign in with a link from an admin and set a new one within 15 minutes.',
      details: { field: 'current_password' },
    });
  }

  return {
    async describe(caller: Caller) {
      const { hash, currentHash, oidcLinked } = await loginsOf(caller);
      return { has_password: Boolean(hash), needs_current_password: Boolean(currentHash), oidc_linked: oidcLinked };
    },

    async set(caller: Caller, given: { password: string; current_password?: string }, address: string): Promise<void> {
      requirePasswordsOn(context);
      const { currentHash } = await loginsOf(caller);
      if (currentHash) await verifyCurrentPassword(caller, currentHash, given.current_password, address);
      await storePassword(db, caller.account.id, await (await auth()).hashPassword(given.password));
      await db.updateTable('auth_sessions').set({ by_link: 0 }).where('id', '=', caller.credential.id).execute();
      await sessions.endOthers(caller);
      await record({ action: 'password.set', summary: `${caller.account.name} set a password`, by: caller });
    },
  };
}
