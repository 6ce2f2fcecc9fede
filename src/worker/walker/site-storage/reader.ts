import { encodeValue, NotExtractable } from './encode-value.ts';
import type { Attachment, Entry, LeftOut } from './entries.ts';
import { readDatabase, unlessLocked } from './read-database.ts';

const BYTES_PER_ENTRY = 512 * 1024;
// Each byte is an argument of one call.
const BYTES_PER_CALL = 8192;

function toBase64(buffer: ArrayBuffer): string {
  const bytes = new Uint8Array(buffer);
  let text = '';
  for (let at = 0; at < bytes.length; at += BYTES_PER_CALL) {
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + BYTES_PER_CALL));
  }
  return btoa(text);
}

async function* attachmentEntries(attachment: Attachment): AsyncGenerator<Entry> {
  if ('extractable' in attachment) {
    const { algorithm, usages } = attachment;
    return yield { kind: 'key', jwk: await crypto.subtle.exportKey('jwk', attachment), algorithm, usages };
  }
  const size = attachment instanceof Blob ? attachment.size : attachment.byteLength;
  for (let at = 0; at < size; at += BYTES_PER_ENTRY) {
    const slice = attachment.slice(at, at + BYTES_PER_ENTRY);
    yield { kind: 'bytes', base64: toBase64(slice instanceof Blob ? await slice.arrayBuffer() : slice) };
  }
  if (!(attachment instanceof Blob)) return yield { kind: 'buffer' };
  const file = attachment instanceof File && { name: attachment.name, lastModified: attachment.lastModified };
  yield { kind: 'blob', type: attachment.type, file: file || undefined };
}

/** The halves of a surrogate pair are escaped, so that the text may be cut anywhere. */
const lineOf = (entry: Entry) =>
  `${JSON.stringify(entry).replace(/[\ud800-\udfff]/g, (half) => `\\u${half.charCodeAt(0).toString(16)}`)}\n`;

/** Returns the function that gives the next part of this origin's storage. */
export function createReader() {
  const leftOut: LeftOut = {};

  function leaveOut(cause: keyof LeftOut): undefined {
    leftOut[cause] = (leftOut[cause] ?? 0) + 1;
  }

  async function* recordLines(store: string, key: IDBValidKey, value: unknown): AsyncGenerator<string> {
    try {
      const { encoded, attachments } = encodeValue([key, value]);
      for (const attachment of attachments)
        for await (const entry of attachmentEntries(attachment)) yield lineOf(entry);
      yield lineOf({ kind: 'record', store, keyAndValue: encoded });
    } catch (error) {
      leaveOut(error instanceof NotExtractable ? 'crypto_key' : 'value');
      yield lineOf({ kind: 'discard' });
    }
  }

  async function* allLines(): AsyncGenerator<string> {
    // By index, since an item may be named like one of the object's own members.
    const keys = Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) ?? '');
    yield* keys.map((key) => lineOf({ kind: 'item', key, value: localStorage.getItem(key) ?? '' }));

    const databases = await unlessLocked(indexedDB.databases()).catch(() => leaveOut('database'));
    for (const { name = '' } of databases ?? []) {
      const snapshot = await readDatabase(name).catch(() => leaveOut('database'));
      if (!snapshot) continue;
      const { version, stores } = snapshot;
      yield lineOf({ kind: 'database', name, version, stores: stores.map(({ layout }) => layout) });
      for (const { layout, keys, values } of stores) {
        for (const [index, key] of keys.entries()) yield* recordLines(layout.name, key, values[index]);
      }
    }
  }

  const lines = allLines();
  let unsent = '';

  return async (maxCharacters: number) => {
    let ended = false;
    while (!ended && unsent.length <= maxCharacters) {
      const next = await lines.next();
      if (next.done) ended = true;
      else unsent += next.value;
    }
    const text = unsent.slice(0, maxCharacters);
    unsent = unsent.slice(maxCharacters);
    return { text, ended, leftOut };
  };
}
