// Queries on browsers' timelines that go beyond listing the journal page by page.
import type { JournalEntry, ReplayStep } from '../protocol/api/journal.ts';
import type { Store } from '../store/store.ts';
import { type JournalTable, toEntry } from './journal.ts';

type Tables = { journal: JournalTable; browsers: { id: string; owner_id: string | null } };

/** The newest calls in one browser, in one account's browsers, or with neither in all. */
export async function latestCalls(
  store: Store,
  { ownerId, browserId }: { ownerId: string | null; browserId: string | null },
  limit: number,
): Promise<JournalEntry[]> {
  const db = store.db.withTables<Tables>();
  const calls = db.selectFrom('journal').selectAll().where('kind', '=', 'call').orderBy('id', 'desc').limit(limit);
  let query = calls.where('browser_id', 'is not', null);
  if (browserId) query = calls.where('browser_id', '=', browserId);
  else if (ownerId) {
    query = calls.where('browser_id', 'in', db.selectFrom('browsers').select('id').where('owner_id', '=', ownerId));
  }
  return (await query.execute()).map(toEntry);
}

/** One step of a browser's timeline, by its entry or by its position from 1, and where it lies among the others. */
export async function findReplayStep(
  store: Store,
  browserId: string,
  { entry, position = 1 }: { entry?: number; position?: number },
): Promise<ReplayStep | undefined> {
  // Watching a browser is itself an entry, and no step of its run.
  const steps = store.db
    .withTables<Tables>()
    .selectFrom('journal')
    .where('browser_id', '=', browserId)
    .where('action', 'not like', 'viewer.%');
  const wanted = entry === undefined ? steps.orderBy('id').offset(position - 1) : steps.where('id', '=', entry);
  const row = await wanted.selectAll().limit(1).executeTakeFirst();
  if (!row) return undefined;

  const count = steps.select((eb) => eb.fn.countAll<number>().as('count'));
  const [before, after, next] = await Promise.all([
    count.where('id', '<', row.id).executeTakeFirstOrThrow(),
    count.where('id', '>', row.id).executeTakeFirstOrThrow(),
    steps.select('id').where('id', '>', row.id).orderBy('id').limit(1).executeTakeFirst(),
  ]);
  return {
    entry: toEntry(row),
    position: Number(before.count) + 1,
    total: Number(before.count) + 1 + Number(after.count),
    next_id: next?.id ?? null,
  };
}
