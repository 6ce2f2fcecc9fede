import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { openSqlite } from './sqlite.ts';

async function twoConnections() {
  const path = join(temporaryFolder(), 'test.db');
  const [hub, cli] = [await openSqlite(path), await openSqlite(path)];
  onTestFinished(() => {
    hub.close();
    cli.close();
  });
  return { hub, cli };
}

test('a cached select sees new rows and columns when run again, and holds no lock in between', async () => {
  const { hub, cli } = await twoConnections();
  const rowsOver = (least) => hub.prepare('select * from tides where height > ?').all([least]);

  hub.exec('create table tides (height integer); insert into tides values (1)');
  expect(rowsOver(0)).toEqual([{ height: 1 }]);
  cli.exec('insert into tides values (5)');
  expect(rowsOver(2)).toEqual([{ height: 5 }]);
  hub.prepare('alter table tides add column port text').run([]);
  expect(rowsOver(2)).toEqual([{ height: 5, port: null }]);
});

test("the journal's cached insert works again after it has failed", async () => {
  const { hub, cli } = await twoConnections();
  const write = (at) => hub.prepare('insert into "journal" values (?) returning *').all([at]);

  hub.exec('create table journal (at integer not null); pragma busy_timeout = 0');
  expect(() => write(null)).toThrow(/NOT NULL/);
  cli.exec('begin immediate');
  expect(() => write(1)).toThrow(/locked/);
  cli.exec('commit');
  expect(write(2)).toEqual([{ at: 2 }]);
  expect(cli.prepare('select * from journal').all([])).toEqual([{ at: 2 }]);
});
