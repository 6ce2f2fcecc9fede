import type { Account } from '../accounts/caller.ts';
import type { ShareLevel } from '../protocol/api/browsers.ts';
import { type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import type { Store } from '../store/store.ts';
import type { ShareAudience } from './browser.ts';
import type { BrowserTables } from './records.ts';

export type Shares = ReturnType<typeof createShares>;

/** Who, besides its owner, may watch or control a browser. */
export function createShares(store: Store) {
  const db = store.db.withTables<BrowserTables>();

  return {
    async levelOf(browserId: string, accountId: string, audience: ShareAudience): Promise<ShareLevel | undefined> {
      const row = await db
        .selectFrom('browser_shares')
        .select(['level', 'read_only_tokens'])
        .where((eb) => eb.and({ browser_id: browserId, account_id: accountId }))
        .executeTakeFirst();
      return audience === 'person' || row?.read_only_tokens ? row?.level : undefined;
    },

    async list(browserId: string, { limit, cursor }: PageQuery) {
      const rows = await db
        .selectFrom('browser_shares')
        .innerJoin('people', 'people.id', 'account_id')
        .select(['account_id', 'people.name as account_name', 'display_name', 'level', 'read_only_tokens'])
        .where('browser_id', '=', browserId)
        .where('people.name', '>', cursor ?? '')
        .orderBy('people.name')
        .limit(limit + 1)
        .execute();
      const shares = rows.map(({ display_name, read_only_tokens, ...share }) => ({
        ...share,
        account_display_name: display_name ?? share.account_name,
        read_only_tokens: read_only_tokens === 1,
      }));
      return toPage(shares, limit, (share) => share.account_name);
    },

    /** With `readOnlyTokens` left out, a share that exists keeps its setting. */
    async put(browserId: string, account: Account, level: ShareLevel, readOnlyTokens?: boolean): Promise<void> {
      const read_only_tokens = readOnlyTokens === undefined ? undefined : Number(readOnlyTokens);
      await db
        .insertInto('browser_shares')
        .values({ browser_id: browserId, account_id: account.id, level, read_only_tokens: read_only_tokens ?? 0 })
        .onConflict((conflict) =>
          conflict.columns(['browser_id', 'account_id']).doUpdateSet({ level, read_only_tokens }),
        )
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
