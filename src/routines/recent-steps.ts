import { createHmac } from 'node:crypto';
import type { Generated, Selectable } from 'kysely';
import type { Caller } from '../accounts/caller.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import { seal, unseal } from '../base/seal.ts';
import { MAX_ROUTINE_STEPS } from '../protocol/routine.ts';
import { splitSeat } from '../protocol/seat.ts';
import type { Step } from '../protocol/step.ts';
import type { Store } from '../store/store.ts';
import { withAnswers } from './held-answers.ts';

export interface DoneStep {
  step: Step;
  /** A keyed hash of the password that it typed, by which an example is recognised without the password being kept. */
  passwordDigest?: string;
}

interface Table {
  id: Generated<number>;
  browser_id: string;
  account_id: string;
  credential_id: string;
  seat: string;
  actor_kind: Caller['kind'];
  actor_name: string;
  /** Counts one credential's steps in one browser. */
  number: number;
  entry_id: number | null;
  at: number;
  sealed_step: string;
  event_key: string | null;
}

export type RecentStep = Omit<Selectable<Table>, 'sealed_step'> & DoneStep;

interface Origin {
  caller: Pick<Caller, 'kind' | 'account' | 'credential'> & { seat?: string };
  browserId: string;
  entryId?: number;
  /** Names the worker event behind the step, so that an event sent twice is kept once. */
  eventKey?: string;
}

interface NewStep {
  step: Step;
  /** The text that the step was given, if that is known. */
  typed?: string;
}

const PRUNE_EVERY = 50;

const withoutLogin = (address: string) => address.replace(/^(\w+:\/\/)[^/?#]*@/, '$1');

/** A tab that was opened with a name and a password in its address keeps them there. */
function withoutAddressPassword(step: Step): Step {
  const { url, newTabs } = step.result;
  const tabs = newTabs?.map((opened) => ({ ...opened, url: withoutLogin(opened.url) }));
  return { ...step, result: { ...step.result, url: url && withoutLogin(url), newTabs: tabs } };
}

export type RecentSteps = ReturnType<typeof createRecentSteps>;

/** The steps that could still be saved as a routine. They hold typed text, so they are encrypted, and not journalled. */
export function createRecentSteps(store: Store, key: Buffer, keepMs: number) {
  const db = store.db.withTables<{ recent_steps: Table }>();
  const mutex = createKeyedMutex();
  const digestOf = (text: string) => createHmac('sha256', key).update(text).digest('base64url');

  const inBrowser = (browserId: string) =>
    db
      .selectFrom('recent_steps')
      .selectAll()
      .where('browser_id', '=', browserId)
      .where('at', '>', Date.now() - keepMs)
      .orderBy('id', 'desc')
      .limit(MAX_ROUTINE_STEPS);

  function opened({ sealed_step: sealed, ...row }: Selectable<Table>): RecentStep[] {
    try {
      return [{ ...row, ...JSON.parse(unseal(key, row.browser_id, sealed)) }];
    } catch {
      // The hub's key has changed since.
      return [];
    }
  }

  const oldestFirst = async (query: ReturnType<typeof inBrowser>) =>
    withAnswers((await query.execute()).flatMap(opened).reverse());

  /** One statement for all, since each commit costs the call time. */
  async function insert({ caller, browserId, entryId, eventKey }: Origin, steps: NewStep[]): Promise<void> {
    const { last } = await db
      .selectFrom('recent_steps')
      .select(({ fn }) => fn.max<number | null>('number').as('last'))
      .where('browser_id', '=', browserId)
      .where('credential_id', '=', caller.credential.id)
      .executeTakeFirstOrThrow();
    const rows = steps.map(({ step, typed }, index) => {
      const passwordDigest = step.password && typed !== undefined ? digestOf(typed) : undefined;
      const done: DoneStep = { step: withoutAddressPassword(step), passwordDigest };
      return {
        browser_id: browserId,
        account_id: caller.account.id,
        credential_id: caller.credential.id,
        seat: splitSeat(caller.seat ?? caller.credential.id).seat,
        actor_kind: caller.kind,
        actor_name: caller.kind === 'person' ? caller.account.name : caller.credential.name,
        number: (last ?? 0) + index + 1,
        entry_id: entryId ?? null,
        at: Date.now(),
        sealed_step: seal(key, browserId, JSON.stringify(done)),
        event_key: eventKey ?? null,
      };
    });
    await db
      .insertInto('recent_steps')
      .values(rows)
      .onConflict((conflict) => conflict.column('event_key').doNothing())
      .execute();
    const mark = rows.findLast(({ number }) => number % PRUNE_EVERY === 0);
    if (!mark) return;
    await db
      .deleteFrom('recent_steps')
      .where('browser_id', '=', browserId)
      .where('credential_id', '=', caller.credential.id)
      .where('number', '<=', mark.number - MAX_ROUTINE_STEPS)
      .execute();
  }

  return {
    digestOf,

    /** One call at a time, so that no two steps get one number. */
    async add(origin: Origin, steps: NewStep[]): Promise<void> {
      if (keepMs > 0)
        await mutex.run(`${origin.browserId} ${origin.caller.credential.id}`, () => insert(origin, steps));
    },

    ofBrowser: (browserId: string) => oldestFirst(inBrowser(browserId)),

    /** The client's own steps. One that has none, as after it connected anew, gets those of its token. */
    async ofCaller(browserId: string, caller: Caller): Promise<RecentStep[]> {
      const ofToken = inBrowser(browserId).where('credential_id', '=', caller.credential.id);
      const own = await oldestFirst(ofToken.where('seat', '=', splitSeat(caller.seat).seat));
      return own.length > 0 ? own : oldestFirst(ofToken);
    },

    async removeOlderThan(cutoff: number): Promise<number> {
      const { numDeletedRows } = await db.deleteFrom('recent_steps').where('at', '<', cutoff).executeTakeFirstOrThrow();
      return Number(numDeletedRows);
    },
  };
}
