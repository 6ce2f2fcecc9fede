import { WheelhouseError } from '../../base/errors.ts';
import { newSecret } from '../../base/ids.ts';
import { openSignInLink } from '../../protocol/api/sign-in.ts';
import type { Account, Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { hashOf } from '../keys.ts';

const LIFETIME_MS = 15 * 60_000;

export type Links = ReturnType<typeof createLinks>;

/** Links that sign a person in, once. */
export function createLinks({ db, publicUrl, record }: AccountsContext) {
  return {
    /** With `resetsPassword`, whoever follows it may set a password without knowing the old one. */
    async create(
      account: Account & { disabled?: boolean },
      by?: Caller,
      { resetsPassword = true } = {},
    ): Promise<{ url: string; expires_at: number }> {
      if (account.disabled) {
        throw new WheelhouseError('failed_precondition', `${account.name} is disabled, and cannot sign in.`, {
          next: `Enable the account first: wheelhouse user enable ${account.name}`,
        });
      }
      const code = newSecret();
      const expires_at = Date.now() + LIFETIME_MS;
      await db
        .insertInto('sign_in_links')
        .values({ hash: hashOf(code), account_id: account.id, resets_password: resetsPassword ? 1 : 0, expires_at })
        .execute();
      const summary = `Made a sign-in link for ${account.name}`;
      await record({ action: 'link.created', summary, by, details: { account_id: account.id } });
      return { url: `${publicUrl}${openSignInLink.path}?code=${code}`, expires_at };
    },

    /** Consumes the link. Undefined if it is unknown, used or expired. */
    async redeem(code: string): Promise<{ accountId: string; resetsPassword: boolean } | undefined> {
      const link = await db
        .deleteFrom('sign_in_links')
        .where('hash', '=', hashOf(code))
        .returningAll()
        .executeTakeFirst();
      if (!link || link.expires_at <= Date.now()) return undefined;
      return { accountId: link.account_id, resetsPassword: link.resets_password === 1 };
    },
  };
}
