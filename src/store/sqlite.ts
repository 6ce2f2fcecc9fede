import { closeSync, openSync } from 'node:fs';
import type { SqliteDatabase, SqliteStatement } from 'kysely';

export interface SqliteConnection extends SqliteDatabase {
  exec(sql: string): unknown;
}

type Driver = { default: new (path: string) => SqliteConnection };

// better-sqlite3 13 crashes the process on Node 20, and as an optional package it may be absent.
async function loadDriver(): Promise<{ driver: Driver; safeWal: boolean }> {
  const load = (name: string): Promise<Driver> => import(name);
  if (Number.parseInt(process.versions.node, 10) >= 22) {
    const driver = await load('better-sqlite3').catch(() => undefined);
    if (driver) return { driver, safeWal: true };
  }
  // The SQLite inside libsql predates a fix for corruption in WAL mode.
  return { driver: await load('libsql'), safeWal: false };
}

/** A connection with no settings applied, to a file that only its owner can read. */
export async function connectSqlite(path: string): Promise<SqliteConnection> {
  const { driver } = await loadDriver();
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch {
    // It exists, and closing a second descriptor of it would drop this process's locks. Other faults recur below.
  }
  return new driver.default(path);
}

const MAX_KEPT_STATEMENTS = 200;

/** Every call runs the same few statements, and preparing one costs more than running it. */
function reuseStatements(connection: SqliteConnection): void {
  const prepare = connection.prepare.bind(connection);
  const kept = new Map<string, SqliteStatement>();
  connection.prepare = (sql) => {
    // A statement may remember the columns of a table that is about to change.
    if (kept.size >= MAX_KEPT_STATEMENTS || /^\s*(alter|drop) /i.test(sql)) kept.clear();
    const statement = kept.get(sql) ?? prepare(sql);
    if (/^(select|insert into "journal") /.test(sql)) kept.set(sql, statement);
    return statement;
  };
}

export async function openSqlite(path: string): Promise<SqliteConnection> {
  const { safeWal } = await loadDriver();
  const connection = await connectSqlite(path);
  // The CLI writes while the hub runs.
  connection.exec('PRAGMA busy_timeout = 10000');
  connection.exec(`PRAGMA journal_mode = ${safeWal ? 'WAL' : 'TRUNCATE'}`);
  connection.exec('PRAGMA foreign_keys = ON');
  reuseStatements(connection);
  return connection;
}
