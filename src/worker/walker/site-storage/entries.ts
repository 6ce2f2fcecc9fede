// One origin's localStorage and IndexedDB travel as lines of JSON, one entry a line.

export interface StoreLayout {
  name: string;
  keyPath: string | string[] | null;
  autoIncrement: boolean;
  /** The last key that the store has generated. Its record may have been deleted since. */
  lastKey?: number;
  indexes: { name: string; keyPath: string | string[]; unique: boolean; multiEntry: boolean }[];
}

/** A part of a value that is too large for its line, or that takes a promise to read or to make. */
export type Attachment = ArrayBuffer | Blob | CryptoKey;

export type Encoded = string | number | boolean | null | Encoded[];

/** A record comes after its attachments, and a buffer or a blob after its bytes. */
export type Entry =
  | { kind: 'item'; key: string; value: string }
  | { kind: 'database'; name: string; version: number; stores: StoreLayout[] }
  | { kind: 'bytes'; base64: string }
  | { kind: 'buffer' }
  | { kind: 'blob'; type: string; file?: { name: string; lastModified: number } }
  | { kind: 'key'; jwk: JsonWebKey; algorithm: KeyAlgorithm; usages: KeyUsage[] }
  | { kind: 'record'; store: string; keyAndValue: Encoded }
  /** Drops what came for a record that could not be read to its end. */
  | { kind: 'discard' };

/** Counts what could not be read, by cause. */
export type LeftOut = Partial<Record<'crypto_key' | 'value' | 'database', number>>;
