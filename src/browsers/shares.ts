import type { Account } from '../accounts/caller.ts';
import type { ShareLevel } from '../protocol/api/browsers.ts';
import { type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { Store } from '../store/store.ts';
import type { BrowserTables } from './records.ts';

export type Shares = ReturnType<typeof createShares>;

/** Who, besides its owner, may watch or control a browser. */
export function createShares(store: Store) {
  const db = store.db.withTables<BrowserTables>();

  return {
    async levelOf(browserId: string, accountId: string): Promise<ShareLevel | undefined> {
      const row = await db
        .selectFrom('browser_shares')
        .select('level')
        .where((eb) => eb.and({ browser_id: browserId, account_id: accountId }))
        .executeTakeFirst();
      return row?.level;
    },

    async list(browserId: string, { limit, cursor }: PageQuery) {
      const rows = await db
        .selectFrom('browser_shares')
        .innerJoin('people', 'people.id', 'account_id')
        .select(['account_id', 'people.name as account_name', 'level'])
        .where('browser_id', '=', browserId)
        .where('people.name', '>', cursor ?? '')
        .orderBy('people.name')
        .limit(limit + 1)
        .execute();
      return toPage(rows, limit, (share) => share.account_name);
    },

    async put(browserId: string, account: Account, level: ShareLevel): Promise<void> {
      await db
        .insertInto('browser_shares')
        .values({ browser_id: browserId, account_id: account.id, level })
        .onConflict((conflict) => conflict.columns(['browser_id', 'account_id']).doUpdateSet({ level }))
        .execute();
    },

    async delete(browserId: string, account: Account): Promise<void> {
      await db
        .deleteFrom('browser_shares')
        .where((eb) => eb.and({ browser_id: browserId, account_id: account.id }))
        .execute();
    },
  };
}
