import type { Kysely } from 'kysely';

/** Each domain names its own tables: `store.db.withTables<{ tokens: TokenRow }>()`. */
export type Database = Kysely<Record<never, never>>;

/** How hubs that share a store keep out of each other's way. With SQLite there is one hub, and this does nothing. */
export interface Replicas {
  /** Runs `work` while no other process runs any under that key. A process that dies lets go. */
  exclusively<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Tells the other hubs something small, at most once: nothing may depend on its arrival but promptness. */
  tell(topic: string, message: unknown): void;
  /** Returns the way to stop. */
  hear(topic: string, listener: (message: unknown) => void): () => void;
  /** Marks this process with a label for as long as its store is open. A process that dies loses its labels. */
  addLabel(label: string): Promise<void>;
  /** Whether some living process has the label. Ask only about labels that this one lacks. */
  anyHasLabel(label: string): Promise<boolean>;
}

/**
 * Queries and migrations keep to what SQLite and PostgreSQL share: times are milliseconds in a bigint,
 * flags are 0 or 1 in an integer, and JSON is text.
 */
export interface Store {
  db: Database;
  dialect: 'sqlite' | 'postgres';
  replicas: Replicas;
  close(): Promise<void>;
}

export const STORE_FILE = 'wheelhouse.db';
