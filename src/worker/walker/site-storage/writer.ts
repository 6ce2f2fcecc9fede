import { decodeValue } from './decode-value.ts';
import type { Attachment, Entry, StoreLayout } from './entries.ts';
import { endOf, resultOf } from './requests.ts';

function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function joined(chunks: Uint8Array[]): ArrayBuffer {
  const whole = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole.buffer;
}

function createStore(database: IDBDatabase, { name, keyPath, autoIncrement, lastKey, indexes }: StoreLayout): void {
  const store = database.createObjectStore(name, { keyPath, autoIncrement });
  for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
  if (!lastKey) return;
  // Using a key moves the generator past it.
  if (typeof keyPath !== 'string') store.put(null, lastKey);
  else store.put(keyPath.split('.').reduceRight<unknown>((inner, step) => ({ [step]: inner }), lastKey));
  store.delete(lastKey);
}

/** Returns the function that stores the next part of what a reader gave. This origin must have no storage yet. */
export function createWriter() {
  let database: IDBDatabase | undefined;
  let unfinishedLine = '';
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const attachments: Attachment[] = [];
  const records: { store: string; key: IDBValidKey; value: unknown }[] = [];

  async function commit(): Promise<void> {
    if (!database || records.length === 0) return;
    const transaction = database.transaction([...database.objectStoreNames], 'readwrite');
    for (const { store: name, key, value } of records.splice(0)) {
      const store = transaction.objectStore(name);
      store.put(value, store.keyPath === null ? key : undefined);
    }
    await endOf(transaction);
  }

  async function createDatabase(name: string, version: number, stores: StoreLayout[]): Promise<void> {
    await commit();
    database?.close();
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const layout of stores) createStore(opening.result, layout);
    };
    database = await resultOf(opening);
  }

  async function apply(entry: Entry): Promise<unknown> {
    switch (entry.kind) {
      case 'item':
        return localStorage.setItem(entry.key, entry.value);
      case 'database':
        return createDatabase(entry.name, entry.version, entry.stores);
      case 'bytes':
        return chunks.push(fromBase64(entry.base64));
      case 'buffer':
        return attachments.push(joined(chunks.splice(0)));
      case 'blob': {
        const { type, file } = entry;
        const parts = chunks.splice(0);
        return attachments.push(file ? new File(parts, file.name, { type, ...file }) : new Blob(parts, { type }));
      }
      case 'key':
        return attachments.push(await crypto.subtle.importKey('jwk', entry.jwk, entry.algorithm, true, entry.usages));
      case 'record': {
        const [key, value] = decodeValue(entry.keyAndValue, attachments.splice(0)) as [IDBValidKey, unknown];
        return records.push({ store: entry.store, key, value });
      }
      case 'discard':
        return [chunks.splice(0), attachments.splice(0)];
    }
  }

  return async (text: string): Promise<void> => {
    const lines = text.split('\n');
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? '';
    for (const line of lines) await apply(JSON.parse(line));
    await commit();
  };
}
