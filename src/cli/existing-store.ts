import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { WheelhouseError } from '../base/errors.ts';
import { loadSettings } from '../config/load.ts';
import { openStore } from '../store/open-store.ts';
import { STORE_FILE, type Store } from '../store/store.ts';
import type { CommonOptions } from './command.ts';

/** Neither makes nor upgrades a store: a mistyped folder must not pass for an empty hub. */
export async function withExistingStore<Result>(
  options: CommonOptions,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const settings = loadSettings(options);
  if (!existsSync(settings.database_url ? settings.data_dir : join(settings.data_dir, STORE_FILE))) {
    throw new WheelhouseError('not_found', `No hub's data can be seen in ${settings.data_dir}.`, {
      next: "Name the hub's folder with --data-dir, and run this as the user who owns it.",
    });
  }
  const store = await openStore(settings, []);
  return work(store).finally(() => store.close());
}
