import type { StoreLayout } from './entries.ts';
import { resultOf } from './requests.ts';

export interface Snapshot {
  version: number;
  stores: { layout: StoreLayout; keys: IDBValidKey[]; values: unknown[] }[];
}

// A page can hold a transaction or an upgrade open for ever.
const LOCK_WAIT_MS = 5000;

export const unlessLocked = <T>(work: Promise<T>) =>
  new Promise<T>((resolve, reject) => {
    setTimeout(reject, LOCK_WAIT_MS, new Error('The database is locked.'));
    work.then(resolve, reject);
  });

function layoutOf(store: IDBObjectStore): StoreLayout {
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
}

/** A store tells its next key only by using it. The abort takes that back. */
async function lastKeyOf(database: IDBDatabase, name: string): Promise<number | undefined> {
  const transaction = database.transaction(name, 'readwrite');
  const adding = transaction.objectStore(name).add({});
  adding.addEventListener('success', () => transaction.abort());
  return unlessLocked(resultOf(adding)).then(
    (key) => Number(key) - 1,
    () => undefined,
  );
}

/** One transaction, so that the stores agree with each other. */
async function readStores(database: IDBDatabase): Promise<Snapshot['stores']> {
  const names = [...database.objectStoreNames];
  if (names[0] === undefined) return [];
  const transaction = database.transaction(names);
  await unlessLocked(resultOf(transaction.objectStore(names[0]).getKey(0))).catch((error) => {
    transaction.abort();
    throw error;
  });
  return Promise.all(
    names.map(async (name) => {
      const store = transaction.objectStore(name);
      const layout = layoutOf(store);
      const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
      return { layout, keys, values };
    }),
  );
}

/** Reads it all at once, so that the site's own pages wait for no more than that. Undefined if it has been deleted. */
export async function readDatabase(name: string): Promise<Snapshot | undefined> {
  const opening = indexedDB.open(name);
  let isDeleted = false;
  opening.onupgradeneeded = () => {
    isDeleted = true;
    opening.transaction?.abort();
  };
  const opened = resultOf(opening);
  try {
    const database = await unlessLocked(opened);
    const stores = await readStores(database);
    for (const { layout } of stores) if (layout.autoIncrement) layout.lastKey = await lastKeyOf(database, layout.name);
    return { version: database.version, stores };
  } catch (error) {
    if (isDeleted) return undefined;
    throw error;
  } finally {
    opened.then((database) => database.close()).catch(() => {});
  }
}
