import { setImmediate } from 'node:timers/promises';
import type { Accounts } from '../accounts/accounts.ts';
import type { Logger } from '../base/logger.ts';
import type { Files } from '../browsers/files/files.ts';
import type { Videos } from '../browsers/videos/videos.ts';
import type { Settings } from '../config/settings.ts';
import type { Routines } from '../routines/routines.ts';
import type { Screens } from '../screens/screens.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Store } from '../store/store.ts';

const INTERVAL_MS = 3_600_000;
const BATCH = 2000;

interface RetentionRule {
  what: string;
  /** 0 means no age limit: the cutoff is then 0, and only expired or orphaned items are removed. */
  keepMs: number;
  removeOlderThan(cutoff: number, signal: AbortSignal): Promise<unknown>;
}

/** In batches, because a write to SQLite holds up the whole hub while it lasts. */
export async function pruneJournal(store: Store, cutoff: number, signal: AbortSignal): Promise<number> {
  const db = store.db.withTables<{ journal: { id: number; at: number } }>();
  let removed = 0;
  while (!signal.aborted) {
    const old = db.selectFrom('journal').select('id').where('at', '<', cutoff).limit(BATCH);
    const { numDeletedRows } = await db.deleteFrom('journal').where('id', 'in', old).executeTakeFirstOrThrow();
    removed += Number(numDeletedRows);
    if (numDeletedRows < BATCH) break;
    await setImmediate();
  }
  return removed;
}

interface RetentionDeps {
  settings: Settings;
  store: Store;
  blobs: Blobs;
  accounts: Accounts;
  files: Files;
  videos: Videos;
  screens: Screens;
  routines: Routines;
}

/** One rule for each kind of data that expires. */
export function retentionRules({
  settings: { limits },
  store,
  blobs,
  accounts,
  files,
  videos,
  screens,
  routines,
}: RetentionDeps): RetentionRule[] {
  return [
    { what: 'journal entries', keepMs: limits.journal_retention, removeOlderThan: pruneJournal.bind(undefined, store) },
    { what: 'thumbnails', keepMs: limits.thumbnail_retention, removeOlderThan: screens.thumbnails.removeOlderThan },
    { what: 'videos', keepMs: limits.thumbnail_retention, removeOlderThan: videos.removeOlderThan },
    { what: 'files', keepMs: limits.file_retention, removeOlderThan: files.removeOlderThan },
    // Here 0 keeps none, and the steps from before that setting go too.
    {
      what: 'recent steps',
      keepMs: limits.step_retention || INTERVAL_MS,
      removeOlderThan: routines.recent.removeOlderThan,
    },
    { what: 'runs of routines', keepMs: limits.run_retention, removeOlderThan: routines.records.removeOlderThan },
    { what: 'passwords of stopped runs', keepMs: INTERVAL_MS, removeOlderThan: routines.records.forgetPasswords },
    { what: 'unfinished files', keepMs: 0, removeOlderThan: blobs.sweep },
    { what: 'expired sign-ins', keepMs: 0, removeOlderThan: accounts.sweep },
  ];
}

/** Removes what has outlived its setting, now and then hourly. `stop` waits for a round that is under way. */
export function startRetention(rules: RetentionRule[], logger: Logger): { stop(): Promise<void> } {
  const stopping = new AbortController();

  async function round() {
    for (const { what, keepMs, removeOlderThan } of rules) {
      if (stopping.signal.aborted) continue;
      try {
        const removed = await removeOlderThan(keepMs && Date.now() - keepMs, stopping.signal);
        if (removed) logger.info({ what, removed }, 'removed what was past its retention');
      } catch (error) {
        logger.warn({ what, err: error }, 'retention failed, and will try again');
      }
    }
  }

  let rounds = round();
  // Run more often than hourly if a retention period is shorter than that.
  const shortest = Math.min(INTERVAL_MS, ...rules.map(({ keepMs }) => keepMs || INTERVAL_MS));
  const timer = setInterval(
    () => {
      rounds = rounds.then(round);
    },
    Math.max(1000, shortest),
  ).unref();

  return {
    async stop() {
      clearInterval(timer);
      stopping.abort();
      await rounds;
    },
  };
}
