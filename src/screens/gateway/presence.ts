import type { Caller } from '../../accounts/caller.ts';
import { newId } from '../../base/ids.ts';
import type { Logger } from '../../base/logger.ts';
import { repeat } from '../../base/repeat.ts';
import type { Journal } from '../../journal/journal.ts';
import type { ScreenStatus } from '../../protocol/api/screens.ts';
import type { Store } from '../../store/store.ts';
import { browserIdOf } from '../directory.ts';
import type { Observations } from '../observations.ts';

type Watcher = ScreenStatus['watchers'][number];
type ViewerRow = Watcher & { id: string; screen_id: string; seen_at: number };

const HEARTBEAT_MS = 5000;
// The viewers of a hub that was killed stop counting after this long.
const GONE_AFTER_MS = 3 * HEARTBEAT_MS;

export type Presence = ReturnType<typeof createPresence>;

/** Who watches which screen, on any replica. */
export function createPresence(deps: { store: Store; logger: Logger; journal: Journal; observations: Observations }) {
  const { store, logger, journal, observations } = deps;
  const db = store.db.withTables<{ screen_viewers: ViewerRow }>();
  const localViewers = new Set<string>();

  const close = repeat(HEARTBEAT_MS, logger, 'note who watches', async () => {
    if (localViewers.size === 0) return;
    await db
      .updateTable('screen_viewers')
      .set({ seen_at: Date.now() })
      .where('id', 'in', [...localViewers])
      .execute();
    await db
      .deleteFrom('screen_viewers')
      .where('seen_at', '<', Date.now() - 100 * GONE_AFTER_MS)
      .execute();
  });

  async function record(screenId: string, caller: Caller, arrived: boolean): Promise<void> {
    const { name } = caller.account;
    await observations.add(screenId, arrived ? 'connection' : 'disconnection', { viewer: name, kind: caller.kind });
    await journal.record({
      kind: 'screen',
      action: arrived ? 'viewer.connected' : 'viewer.disconnected',
      summary: `${name} ${arrived ? 'began' : 'stopped'} watching`,
      caller,
      browserId: browserIdOf(screenId),
      details: { screen: screenId },
    });
  }

  return {
    close,

    /** Resolves with the function to call when the viewer leaves. */
    async arrive(screenId: string, caller: Caller): Promise<() => Promise<void>> {
      const id = newId('vw');
      const watcher = { account_name: caller.account.name, kind: caller.kind, since: Date.now() };
      await db
        .insertInto('screen_viewers')
        .values({ id, screen_id: screenId, seen_at: watcher.since, ...watcher })
        .execute();
      await record(screenId, caller, true);
      localViewers.add(id);
      return async () => {
        localViewers.delete(id);
        await db.deleteFrom('screen_viewers').where('id', '=', id).execute();
        await record(screenId, caller, false);
      };
    },

    watchersOf: (screenId: string): Promise<Watcher[]> =>
      db
        .selectFrom('screen_viewers')
        .select(['account_name', 'kind', 'since'])
        .where('screen_id', '=', screenId)
        .where('seen_at', '>', Date.now() - GONE_AFTER_MS)
        .orderBy('since')
        .execute(),
  };
}
