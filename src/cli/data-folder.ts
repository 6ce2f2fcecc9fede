import { type Accounts, createAccounts } from '../accounts/accounts.ts';
import { loadKeys } from '../accounts/keys.ts';
import { createLogger } from '../base/logger.ts';
import { type BrowserRecords, createBrowserRecords } from '../browsers/records.ts';
import { loadSettings } from '../config/load.ts';
import type { Settings } from '../config/settings.ts';
import { localUrlOf } from '../http/listener.ts';
import { createJournal, type Journal } from '../journal/journal.ts';
import { makeDataFolder, runningHub } from '../store/data-folder.ts';
import { openStore } from '../store/open-store.ts';
import type { Store } from '../store/store.ts';
import type { CommonOptions } from './command.ts';

interface DataFolder {
  settings: Settings;
  /** The running hub's address, or else the one that the settings would give it. */
  publicUrl: string;
  store: Store;
  journal: Journal;
  accounts: Accounts;
  browserRecords: BrowserRecords;
}

/** For commands that work on the store itself, whether or not a hub runs. */
export async function withDataFolder<T>(options: CommonOptions, work: (folder: DataFolder) => Promise<T>): Promise<T> {
  const settings = loadSettings(options);
  makeDataFolder(settings.data_dir);
  const store = await openStore(settings);
  try {
    const publicUrl = runningHub(settings.data_dir)?.publicUrl ?? settings.public_url ?? localUrlOf(settings);
    const journal = createJournal(store);
    const accounts = createAccounts({ store, settings, journal, publicUrl, logger: createLogger('warn') });
    await accounts.ensureOwner();
    const browserRecords = createBrowserRecords(store, loadKeys(settings));
    return await work({ settings, publicUrl, store, journal, accounts, browserRecords });
  } finally {
    await store.close();
  }
}
