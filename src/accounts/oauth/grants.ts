import type { ExpressionBuilder } from 'kysely';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { Page, PageQuery } from '../../protocol/api/endpoint.ts';
import type { Grant } from '../../protocol/api/grants.ts';
import { newestFirst } from '../../store/pages.ts';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import {
  agentCaller,
  describeCredential,
  LISTED_COLUMNS,
  type ListedRow,
  mayManage,
  recordLastUse,
} from '../credentials.ts';
import { hashOf } from '../keys.ts';
import type { AccountTables, GrantRow } from '../tables.ts';

export const GRANT_ID_PREFIX = 'grant';
export const ACCESS_TOKEN_PREFIX = 'wha_';
export const REFRESH_TOKEN_PREFIX = 'whr_';

const TOKEN_TABLES = ['oauth_access_tokens', 'oauth_refresh_tokens'] as const;

/** A grant is active while its client holds a valid access token or refresh token. */
export function isActiveGrant(where: ExpressionBuilder<Omit<AccountTables, 'browsers'>, 'grants'>) {
  return where.or(
    TOKEN_TABLES.map((table) =>
      where.exists(
        where
          .selectFrom(table)
          .select('token')
          .whereRef('reference_id', '=', 'grants.id')
          .where('revoked', 'is', null)
          .where('expires_at', '>', new Date().toISOString()),
      ),
    ),
  );
}

const tokenHash = (token: string) => hashOf(token.slice(token.indexOf('_') + 1));

const toGrant = (row: GrantRow & ListedRow): Grant => ({ ...describeCredential(row), client_id: row.client_id });

export type Grants = ReturnType<typeof createGrants>;

/** What people have allowed OAuth clients. It reads the tokens that better-auth issues, without loading it. */
export function createGrants(context: AccountsContext) {
  const { db, record } = context;
  const withAccounts = db
    .selectFrom('grants')
    .innerJoin('people', 'people.id', 'grants.account_id')
    .leftJoin('browsers', 'browsers.id', 'grants.browser_id')
    .selectAll('grants')
    .select(LISTED_COLUMNS);

  function grantWithToken(table: (typeof TOKEN_TABLES)[number], token: string) {
    const holders = db
      .selectFrom(table)
      .select('reference_id')
      .where('token', '=', tokenHash(token))
      .where('revoked', 'is', null)
      .where('expires_at', '>', new Date().toISOString());
    return withAccounts.where('grants.id', 'in', holders);
  }

  async function end(grant: GrantRow & { account_name: string }, by: Caller): Promise<void> {
    await db.deleteFrom('grants').where('id', '=', grant.id).execute();
    await record({
      action: 'grant.revoked',
      summary: `Disconnected "${grant.name}" from ${grant.account_name}`,
      by,
      details: { grant_id: grant.id, account_id: grant.account_id, client_id: grant.client_id },
    });
  }

  return {
    list(accountId: string | undefined, page: PageQuery): Promise<Page<Grant>> {
      const query = accountId ? withAccounts.where('account_id', '=', accountId) : withAccounts;
      return newestFirst(query.where(isActiveGrant), 'grants', page, toGrant);
    },

    async revoke(id: string, by: Caller): Promise<void> {
      const grant = await withAccounts.where('grants.id', '=', id).executeTakeFirst();
      if (grant && mayManage(by, grant.account_id)) return end(grant, by);
      throw new WheelhouseError('not_found', `There is no grant ${shorten(id, 40)}.`);
    },

    /** Runs a client's revocation. If that ends the token, the whole grant ends, and with it any open stream. */
    async withRevocation<Result>(token: string, revocation: () => Promise<Result>): Promise<Result> {
      const table = token.startsWith(REFRESH_TOKEN_PREFIX) ? 'oauth_refresh_tokens' : 'oauth_access_tokens';
      const grant = await grantWithToken(table, token).executeTakeFirst();
      const result = await revocation();
      if (grant && !(await grantWithToken(table, token).executeTakeFirst())) await end(grant, agentCaller(grant));
      return result;
    },

    /** Runs a refresh. A replaced token that comes again may be stolen, so the provider ends its client's grants. */
    async withReuseDetection<Result>(token: string, refresh: () => Promise<Result>): Promise<Result> {
      const replaced = await db
        .selectFrom('oauth_refresh_tokens')
        .innerJoin('grants', 'grants.id', 'reference_id')
        .select(['grants.client_id', 'grants.account_id'])
        .where('token', '=', tokenHash(token))
        .where('revoked', 'is not', null)
        .executeTakeFirst();
      if (!replaced) return refresh();
      const active = withAccounts.where((where) => where.and(replaced)).where(isActiveGrant);
      const before = await active.execute();
      const result = await refresh();
      const left = new Set((await active.execute()).map(({ id }) => id));
      for (const { id, name, account_name } of before.filter(({ id }) => !left.has(id))) {
        await record({
          action: 'grant.revoked',
          summary: `Disconnected "${name}" from ${account_name}: a replaced refresh token was used again, and may be stolen`,
          outcome: 'unauthenticated',
          by: undefined,
          details: { grant_id: id, ...replaced, reason: 'refresh_token_reused' },
        });
      }
      return result;
    },

    async identify(token: string): Promise<Caller | undefined> {
      const row = await grantWithToken('oauth_access_tokens', token)
        .where('people.disabled', '=', 0)
        .executeTakeFirst();
      if (row) await recordLastUse(context, 'grants', row);
      return row && agentCaller(row);
    },

    async current(id: string): Promise<Caller | undefined> {
      const row = await withAccounts
        .where('grants.id', '=', id)
        .where('people.disabled', '=', 0)
        .where(isActiveGrant)
        .executeTakeFirst();
      return row && agentCaller(row);
    },
  };
}
