import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../../src/store/open-store.ts';
import { temporaryDatabase } from '../../harness/temporary.ts';

async function open(database_url) {
  const store = await openStore({ database_url }, []);
  onTestFinished(() => store.close());
  return store;
}

test("a replica's label is seen on its own database, also after a lost connection, until it closes", async () => {
  const url = await temporaryDatabase();
  const [marked, asking, stranger] = [await open(url), await open(url), await open(await temporaryDatabase())];
  // Enough labels that some hash to a negative number.
  const labels = ['a', 'b', 'c', 'd', 'e', 'f'];
  const seenBy = ({ replicas }) => Promise.all(labels.map((label) => replicas.anyHasLabel(label)));
  for (const label of labels) await marked.replicas.addLabel(label);
  expect(await seenBy(asking)).not.toContain(false);
  expect(await seenBy(stranger)).not.toContain(true);

  await sql`select pg_terminate_backend(pid, 10000) from (select distinct pid from pg_locks join pg_database on oid = database
    where locktype = 'advisory' and datname = current_database()) holders`.execute(asking.db);
  await expect.poll(() => seenBy(asking)).not.toContain(false);

  await marked.close();
  await expect.poll(() => seenBy(asking)).not.toContain(true);
});
