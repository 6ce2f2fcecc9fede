import type { Kysely } from 'kysely';

/** Each domain names its own tables: `store.db.withTables<{ tokens: TokenRow }>()`. */
export type Database = Kysely<Record<never, never>>;

/** Locks and notifications between hubs that share a database. With SQLite there is one hub, and these do nothing. */
export interface Replicas {
  /** Runs `work` under a lock across processes. The lock of a process that dies is released. */
  exclusively<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Sends a small message to the other hubs, at most once. It may be lost, so use it only to speed things up. */
  publish(topic: string, message: unknown): void;
  /** Returns a function that unsubscribes. */
  subscribe(topic: string, listener: (message: unknown) => void): () => void;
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
