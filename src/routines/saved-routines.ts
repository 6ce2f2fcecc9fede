import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { nearest, shorten } from '../base/text.ts';
import type { PageQuery } from '../protocol/api/endpoint.ts';
import type { Routine } from '../protocol/routine.ts';
import { newestFirst } from '../store/pages.ts';
import type { Store } from '../store/store.ts';

const MAX_ROUTINES = 500;

interface Table {
  id: string;
  account_id: string;
  name: string;
  definition: string;
  revision: number;
  browser_id: string | null;
  created_at: number;
  updated_at: number;
}

export type SavedRoutine = Omit<Table, 'definition'> & { routine: Routine };

const toSaved = ({ definition, ...row }: Table): SavedRoutine => ({ ...row, routine: JSON.parse(definition) });

function conflict(name: string, expected: number): WheelhouseError {
  return expected === 0
    ? new WheelhouseError('failed_precondition', `There is already a routine named ${name}.`, {
        next: 'Pick another name, or delete that one first.',
      })
    : new WheelhouseError('failed_precondition', `The routine ${name} has been changed or deleted meanwhile.`, {
        next: 'Nothing was saved. Look at it as it is now, and make your change again.',
      });
}

type Writer = Pick<Caller, 'browserId'> & { account: { id: string } };

/** Otherwise such a token could put its own steps into a routine that then runs in another browser. */
function requireMayChange({ browserId }: Writer, saved: SavedRoutine | undefined): void {
  if (!saved || browserId === undefined || saved.browser_id === browserId) return;
  const message = `This token is bound to one browser, and the routine ${saved.name} was not saved in it.`;
  throw new WheelhouseError('permission_denied', message, {
    next: 'It can run that routine, and save its own under another name.',
  });
}

export type SavedRoutines = ReturnType<typeof createSavedRoutines>;

/** Each account's routines. */
export function createSavedRoutines(store: Store) {
  const db = store.db.withTables<{ routines: Table }>();
  const ownedBy = (accountId: string) => db.selectFrom('routines').where('account_id', '=', accountId);
  const namesOf = async (accountId: string) =>
    (await ownedBy(accountId).select('name').execute()).map(({ name }) => name);

  async function find(accountId: string, name: string): Promise<SavedRoutine | undefined> {
    const row = await ownedBy(accountId).selectAll().where('name', '=', name).executeTakeFirst();
    return row && toSaved(row);
  }

  async function get(accountId: string, name: string): Promise<SavedRoutine> {
    const saved = await find(accountId, name);
    if (saved) return saved;
    const meant = nearest(name, await namesOf(accountId));
    throw new WheelhouseError('not_found', `There is no routine ${JSON.stringify(shorten(name, 100))}.`, {
      next: meant ? `Did you mean ${meant}?` : 'List the routines to see their names.',
    });
  }

  async function insert(row: Table): Promise<Table | undefined> {
    if ((await namesOf(row.account_id)).length >= MAX_ROUTINES) {
      throw new WheelhouseError('resource_exhausted', `An account may have ${MAX_ROUTINES} routines.`, {
        next: 'Export and delete one that you no longer need.',
      });
    }
    return db
      .insertInto('routines')
      .values(row)
      .onConflict((taken) => taken.columns(['account_id', 'name']).doNothing())
      .returningAll()
      .executeTakeFirst();
  }

  return {
    find,
    get,
    all: async (accountId: string) => (await ownedBy(accountId).selectAll().orderBy('name').execute()).map(toSaved),
    list: (accountId: string, page: PageQuery) =>
      newestFirst(ownedBy(accountId).selectAll(), 'routines', page, toSaved),

    /** Adds or replaces it. With `revision`, only if the stored one has that; 0 stands for none. */
    async put(
      by: Writer,
      routine: Routine,
      options: { revision?: number; browserId?: string } = {},
    ): Promise<SavedRoutine> {
      const { name } = routine;
      const accountId = by.account.id;
      const earlier = await find(accountId, name);
      requireMayChange(by, earlier);
      const expected = options.revision ?? earlier?.revision ?? 0;
      if (expected !== (earlier?.revision ?? 0)) throw conflict(name, expected);
      const now = Date.now();
      const changes = {
        definition: JSON.stringify(routine),
        revision: expected + 1,
        browser_id: options.browserId ?? by.browserId ?? earlier?.browser_id ?? null,
        updated_at: now,
      };
      const row = earlier
        ? await db
            .updateTable('routines')
            .set(changes)
            .where('id', '=', earlier.id)
            .where('revision', '=', expected)
            .returningAll()
            .executeTakeFirst()
        : await insert({ id: newId('rt'), account_id: accountId, name, created_at: now, ...changes });
      if (!row) throw conflict(name, expected);
      return toSaved(row);
    },

    async remove(by: Writer, name: string): Promise<void> {
      const saved = await get(by.account.id, name);
      requireMayChange(by, saved);
      await db.deleteFrom('routines').where('id', '=', saved.id).execute();
    },
  };
}
