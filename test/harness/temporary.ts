import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';
import { newId } from '../../src/base/ids.ts';
import { openStore } from '../../src/store/open-store.ts';

/** A folder that is removed when the running test ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The address of a new, empty database where the tests run on PostgreSQL, and undefined where on SQLite. */
export async function temporaryDatabase(serverUrl = inject('postgresUrl')) {
  if (!serverUrl) return undefined;
  const name = newId('test');
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`create database ${name}`).finally(() => client.end());
  return serverUrl.replace('/postgres?', `/${name}?`);
}

/** A real, migrated store that is closed when the running test ends. */
export async function temporaryStore() {
  const store = await openStore({ data_dir: temporaryFolder(), database_url: await temporaryDatabase() });
  onTestFinished(() => store.close());
  return store;
}
