import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { openStore } from './open-store.ts';
import { STORE_FILE } from './store.ts';

test('a store from a newer version is refused and left unchanged, even if it lacks some of our migrations', async () => {
  const settings = { data_dir: temporaryFolder() };
  const store = await openStore(settings, ['001-accounts']);
  await store.db.insertInto('migrations').values({ name: '999-later', applied_at: 1 }).execute();
  await store.close();
  const bytes = () => readFileSync(join(settings.data_dir, STORE_FILE));
  const before = bytes();
  await expect(openStore(settings)).rejects.toThrow('written by a newer Wheelhouse');
  expect(bytes().equals(before)).toBe(true);
});
