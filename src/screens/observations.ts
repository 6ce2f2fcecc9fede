import type { Generated } from 'kysely';
import type { Store } from '../store/store.ts';

/** Something that happened on a screen: a `connection`, `disconnection`, `control`, `input` or `screen_change`. */
export type Observation = { type: string; timestamp: number } & Record<string, unknown>;

interface ObservationRow {
  id: Generated<number>;
  screen_id: string;
  at: number;
  type: string;
  facts: string;
}

const KEPT_PER_SCREEN = 500;

export type Observations = ReturnType<typeof createObservations>;

/** The last few hundred of each screen. What must be kept is in the journal. */
export function createObservations(store: Store) {
  const db = store.db.withTables<{ screen_observations: ObservationRow }>();
  const newestOf = (screenId: string) =>
    db.selectFrom('screen_observations').where('screen_id', '=', screenId).orderBy('id', 'desc');
  const removeOf = (screenId: string) => db.deleteFrom('screen_observations').where('screen_id', '=', screenId);

  return {
    async add(screenId: string, type: string, facts: Record<string, unknown>): Promise<Observation> {
      const at = Date.now();
      await db
        .insertInto('screen_observations')
        .values({ screen_id: screenId, at, type, facts: JSON.stringify(facts) })
        .execute();
      await removeOf(screenId)
        .where('id', '<=', newestOf(screenId).select('id').limit(1).offset(KEPT_PER_SCREEN))
        .execute();
      return { type, timestamp: at, ...facts };
    },

    /** The newest `limit`, oldest first. */
    async list(screenId: string, { since = 0, limit = KEPT_PER_SCREEN }): Promise<Observation[]> {
      const rows = await newestOf(screenId).selectAll().where('at', '>=', since).limit(limit).execute();
      return rows.reverse().map(({ type, at, facts }) => ({ type, timestamp: at, ...JSON.parse(facts) }));
    },

    async forget(screenId: string): Promise<void> {
      await removeOf(screenId).execute();
    },
  };
}
