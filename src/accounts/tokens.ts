import { WheelhouseError } from '../base/errors.ts';
import { newId, newSecret } from '../base/ids.ts';
import { shorten } from '../base/text.ts';
import type { Page, PageQuery } from '../protocol/api/endpoint.ts';
import { type Token, tokenNameSchema } from '../protocol/api/tokens.ts';
import { newestFirst } from '../store/pages.ts';
import type { Account, Caller } from './caller.ts';
import type { AccountsContext } from './context.ts';
import {
  agentCaller,
  DATA_FOLDER,
  describeCredential,
  LISTED_COLUMNS,
  type ListedRow,
  mayManage,
  recordLastUse,
  storedToolsets,
} from './credentials.ts';
import { hashOf } from './keys.ts';
import { parseInput } from './parse-input.ts';
import type { TokenRow } from './tables.ts';

/** Lets a secret scanner tell what a token is. */
const TOKEN_PREFIX = 'wh_';

const DEFAULT_OVERLAP_MS = 3_600_000;

export interface NewToken {
  account: Account;
  name: string;
  browserId?: string;
  toolsets?: readonly string[];
  readOnly?: boolean;
  expiresInMs?: number;
}

/** The only time that the token itself is seen. */
type IssuedToken = Token & { token: string };

function toToken(row: TokenRow & ListedRow): Token {
  const { ends_with, expires_at, replaced_by } = row;
  return { ...describeCredential(row), ends_with, expires_at, replaced_by };
}

function newTokenRow(
  limits: Pick<TokenRow, 'account_id' | 'name' | 'browser_id' | 'toolsets' | 'read_only'>,
  lifetimeMs?: number,
) {
  const token = `${TOKEN_PREFIX}${newSecret()}`;
  const now = Date.now();
  const row: TokenRow = {
    ...limits,
    id: newId('tok'),
    hash: hashOf(token),
    ends_with: token.slice(-4),
    created_at: now,
    expires_at: lifetimeMs === undefined ? null : now + lifetimeMs,
    last_used_at: null,
    replaced_by: null,
  };
  return { token, row };
}

export function createTokens(context: AccountsContext) {
  const { db, record } = context;
  const withAccounts = db
    .selectFrom('tokens')
    .innerJoin('people', 'people.id', 'tokens.account_id')
    .leftJoin('browsers', 'browsers.id', 'tokens.browser_id')
    .selectAll('tokens')
    .select(LISTED_COLUMNS);

  const stored = async (id: string) =>
    toToken(await withAccounts.where('tokens.id', '=', id).executeTakeFirstOrThrow());

  const findValidBy = (column: 'tokens.id' | 'tokens.hash', value: string) =>
    withAccounts
      .where(column, '=', value)
      .where('people.disabled', '=', 0)
      .where((where) => where.or([where('expires_at', 'is', null), where('expires_at', '>', Date.now())]))
      .executeTakeFirst();

  async function get(id: string, by: Caller): Promise<Token> {
    const row = await withAccounts.where('tokens.id', '=', id).executeTakeFirst();
    if (row && mayManage(by, row.account_id)) return toToken(row);
    // The token itself, given in place of its id, must not come back in an error that may be logged.
    const shown = id.startsWith(TOKEN_PREFIX) ? 'with that id' : shorten(id, 40);
    throw new WheelhouseError('not_found', `There is no token ${shown}.`, {
      next: 'Ids start with tok_. They are listed under Tokens, and by `wheelhouse token list`.',
    });
  }

  function recordChange(verb: 'Created' | 'Rotated' | 'Revoked', token: Token, by: Caller | undefined) {
    const { id, account_id, browser_id, toolsets, read_only, expires_at, replaced_by } = token;
    return record({
      action: `token.${verb.toLowerCase()}`,
      summary: `${verb} the token "${token.name}" of ${token.account_name}`,
      by,
      details: { token_id: id, account_id, browser_id, toolsets, read_only, expires_at, replaced_by },
    });
  }

  return {
    get,

    async create(
      { account, name, browserId, toolsets, readOnly, expiresInMs }: NewToken,
      by?: Caller,
    ): Promise<IssuedToken> {
      const limits = {
        account_id: account.id,
        name: parseInput(tokenNameSchema, name, 'name'),
        browser_id: browserId ?? null,
        toolsets: storedToolsets(toolsets),
        read_only: Number(readOnly ?? false),
      };
      const { token, row } = newTokenRow(limits, expiresInMs);
      await db.insertInto('tokens').values(row).execute();
      const created = await stored(row.id);
      await recordChange('Created', created, by);
      return { ...created, token };
    },

    /** Newest first: one account's, or everyone's. */
    list(accountId: string | undefined, page: PageQuery): Promise<Page<Token>> {
      const query = accountId ? withAccounts.where('account_id', '=', accountId) : withAccounts;
      return newestFirst(query, 'tokens', page, toToken);
    },

    /** Issues a token with the same name, limits and lifetime. The old one works on for the overlap. */
    async rotate(id: string, by: Caller, overlapMs = DEFAULT_OVERLAP_MS): Promise<IssuedToken> {
      const old = await get(id, by);
      const { account_id, name, browser_id } = old;
      // The new token acts as its owner, and goes to whoever rotates.
      if (account_id !== by.account.id && by.credential.id !== DATA_FOLDER.id) {
        throw new WheelhouseError('permission_denied', `Only ${old.account_display_name} can rotate this token.`, {
          next: 'If it may have leaked, revoke it.',
        });
      }
      const { token, row } = newTokenRow(
        { account_id, name, browser_id, toolsets: storedToolsets(old.toolsets), read_only: Number(old.read_only) },
        old.expires_at === null ? undefined : old.expires_at - old.created_at,
      );
      const ending = { replaced_by: row.id, expires_at: Math.min(old.expires_at ?? Infinity, Date.now() + overlapMs) };
      await db.transaction().execute(async (transaction) => {
        const claimed = await transaction
          .updateTable('tokens')
          .set(ending)
          .where('id', '=', id)
          .where('replaced_by', 'is', null)
          .returning('id')
          .executeTakeFirst();
        if (!claimed) {
          throw new WheelhouseError('failed_precondition', `The token "${name}" has been rotated already.`, {
            next: 'Rotate the one that replaced it.',
            details: { replaced_by: old.replaced_by },
          });
        }
        await transaction.insertInto('tokens').values(row).execute();
      });
      await recordChange('Rotated', { ...old, ...ending }, by);
      return { ...(await stored(row.id)), token };
    },

    async revoke(id: string, by: Caller): Promise<Token> {
      const token = await get(id, by);
      await db.deleteFrom('tokens').where('id', '=', id).execute();
      await recordChange('Revoked', token, by);
      return token;
    },

    async identify(token: string): Promise<Caller | undefined> {
      const row = await findValidBy('tokens.hash', hashOf(token));
      if (row) await recordLastUse(context, 'tokens', row);
      return row && agentCaller(row);
    },

    async current(id: string): Promise<Caller | undefined> {
      const row = await findValidBy('tokens.id', id);
      return row && agentCaller(row);
    },
  };
}
