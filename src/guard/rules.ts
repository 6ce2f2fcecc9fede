import { type Caller, requireRole } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import type { Journal } from '../journal/journal.ts';
import { hasRole } from '../protocol/access.ts';
import type { PageQuery } from '../protocol/api/endpoint.ts';
import type { NewRule, RuleConditions, RuleView } from '../protocol/api/rules.ts';
import { newestFirst } from '../store/pages.ts';
import type { Store } from '../store/store.ts';

/** Whose browsers a rule covers. With no owner, everyone's; with no browser, all of the owner's. */
export interface RuleScope {
  ownerId: string | null;
  browserId: string | null;
}

/** A rule that a person added in the dashboard. It is never changed, so its id stands for its content. */
export interface StoredRule extends RuleConditions, RuleScope, Pick<NewRule, 'name' | 'decision'> {
  id: string;
}

interface RuleRow {
  id: string;
  owner_id: string | null;
  browser_id: string | null;
  name: string;
  decision: StoredRule['decision'];
  /** JSON. */
  conditions: string;
  created_by: string;
  created_at: number;
  /** 1 if it came with a copy of a browser. */
  copied: number;
}

type Named = { id: string; name: string };
type Tables = { rules: RuleRow; people: Named; browsers: Named };

// Every call is matched against all of its account's rules and the hub's.
const MAX_RULES_PER_OWNER = 100;
// Counted apart, so that an agent's copies cannot keep a person from adding a rule.
const MAX_COPIED_RULES_PER_OWNER = 2000;

const conditionsOf = (row: RuleRow): RuleConditions => JSON.parse(row.conditions);

const toRule = (row: RuleRow): StoredRule => ({
  id: row.id,
  name: row.name,
  decision: row.decision,
  ownerId: row.owner_id,
  browserId: row.browser_id,
  ...conditionsOf(row),
});

/** Of an account's rules and the hub's, those that cover one of its browsers. */
export const rulesOnBrowser = (rules: StoredRule[], browserId: string | undefined) =>
  rules.filter((rule) => rule.browserId === null || rule.browserId === browserId);

const noSuchRule = () =>
  new WheelhouseError('not_found', 'There is no such rule.', { next: 'It may have been removed already.' });

export type Rules = ReturnType<typeof createRules>;

/** The rules that people keep in the store. They are read for each call and never cached, so all replicas agree. */
export function createRules({ store, journal }: { store: Store; journal: Journal }) {
  const db = store.db.withTables<Tables>();

  function visibleTo({ account }: Caller) {
    const all = db
      .selectFrom('rules')
      .leftJoin('people', 'people.id', 'rules.owner_id')
      .leftJoin('browsers', 'browsers.id', 'rules.browser_id')
      .selectAll('rules')
      .select(['people.name as owner_name', 'browsers.name as browser_name']);
    if (account.role === 'admin') return all;
    return all.where((eb) => eb.or([eb('rules.owner_id', 'is', null), eb('rules.owner_id', '=', account.id)]));
  }

  function toView({ account }: Caller, row: RuleRow & Record<'owner_name' | 'browser_name', string | null>): RuleView {
    const { id, name, decision, created_by, created_at } = row;
    return {
      ...{ id, name, decision, created_by, created_at },
      ...conditionsOf(row),
      owner: row.owner_id ? { id: row.owner_id, name: row.owner_name ?? '' } : null,
      browser: row.browser_id ? { id: row.browser_id, name: row.browser_name ?? '' } : null,
      can_remove: hasRole(account.role, row.owner_id ? 'operator' : 'admin'),
    };
  }

  async function record(caller: Caller, change: 'added' | 'removed', rule: StoredRule): Promise<void> {
    const { id, ownerId, browserId, action, ...content } = rule;
    await journal.record({
      kind: 'account',
      action: `rule.${change}`,
      summary: `${change === 'added' ? 'Added' : 'Removed'} the ${ownerId ? 'rule' : 'hub-wide rule'} "${rule.name}"`,
      caller,
      browserId: browserId ?? undefined,
      details: { rule_id: id, owner_id: ownerId, applies_to: action, ...content },
    });
  }

  return {
    /** The hub's rules and the account's, oldest first. */
    async ofAccount(accountId: string | null): Promise<StoredRule[]> {
      const rows = await db
        .selectFrom('rules')
        .selectAll()
        .where((eb) => eb.or([eb('owner_id', 'is', null), eb('owner_id', '=', accountId)]))
        .execute();
      return rows.sort((one, other) => one.created_at - other.created_at || (one.id < other.id ? -1 : 1)).map(toRule);
    },

    list: (caller: Caller, page: PageQuery) =>
      newestFirst(visibleTo(caller), 'rules', page, (row) => toView(caller, row)),

    /** The caller has been checked against `scope`. */
    async add(caller: Caller, scope: RuleScope, wanted: NewRule): Promise<RuleView> {
      const { name, decision, action, words, requests, sites } = wanted;
      const { ownerId, browserId } = scope;
      const row = {
        id: newId('rule'),
        owner_id: ownerId,
        browser_id: browserId,
        name,
        decision,
        conditions: JSON.stringify({ action, words, requests, sites }),
        created_by: caller.account.name,
        created_at: Date.now(),
        copied: 0,
      };
      const siblings = await db
        .selectFrom('rules')
        .select('id')
        .where('owner_id', ownerId ? '=' : 'is', ownerId)
        .where('copied', '=', 0)
        .execute();
      if (siblings.length >= MAX_RULES_PER_OWNER) {
        throw new WheelhouseError('resource_exhausted', `There are already ${MAX_RULES_PER_OWNER} rules.`, {
          next: 'Remove one first. One rule can hold several names, requests and sites.',
        });
      }
      await db.insertInto('rules').values(row).execute();
      await record(caller, 'added', toRule(row));
      return toView(caller, await visibleTo(caller).where('rules.id', '=', row.id).executeTakeFirstOrThrow(noSuchRule));
    },

    /** Gives a copy of a browser its own copy of each rule that covers the original alone. */
    async copy(original: { id: string; ownerId: string }, copyId: string): Promise<void> {
      const owned = await db.selectFrom('rules').selectAll().where('owner_id', '=', original.ownerId).execute();
      const rows = owned
        .filter(({ browser_id }) => browser_id === original.id)
        .map((row) => ({ ...row, id: newId('rule'), browser_id: copyId, copied: 1 }));
      if (rows.length === 0) return;
      if (owned.filter(({ copied }) => copied).length + rows.length > MAX_COPIED_RULES_PER_OWNER) {
        const message = `This account's copies would hold more than ${MAX_COPIED_RULES_PER_OWNER} rules.`;
        throw new WheelhouseError('resource_exhausted', message, { next: 'Remove copies that are no longer used.' });
      }
      await db.insertInto('rules').values(rows).execute();
    },

    async remove(caller: Caller, id: string): Promise<RuleScope> {
      const row = await visibleTo(caller).where('rules.id', '=', id).executeTakeFirstOrThrow(noSuchRule);
      if (!row.owner_id) requireRole(caller, 'admin', "Removing one of the hub's rules");
      await db.deleteFrom('rules').where('id', '=', id).returning('id').executeTakeFirstOrThrow(noSuchRule);
      const rule = toRule(row);
      await record(caller, 'removed', rule);
      return rule;
    },
  };
}
