import { expect, test } from 'vitest';
import { temporaryStore } from '../../test/harness/temporary.ts';

test('a prepared query takes each value anew, as the same query built afresh would, and sees every change', async () => {
  const { db, prepare } = await temporaryStore();
  await db.schema.createTable('tides').addColumn('port', 'text').addColumn('height', 'integer').execute();
  const add = prepare(({ port, height }) => db.insertInto('tides').values({ height, port }).returningAll());
  const over = prepare(({ height, port }) =>
    db.selectFrom('tides').select('height').where('port', 'in', ['fixed', port]).where('height', '>', height),
  );

  for (const port of ['Brest', "'; drop table tides; --", 'a\0b']) {
    const afresh = await db.insertInto('tides').values({ port, height: 1 }).returningAll().executeTakeFirst();
    expect(await over({ port, height: 1 })).toBeUndefined();
    expect(await add({ port, height: 5 })).toEqual({ ...afresh, height: 5 });
    expect(await over({ port, height: 1 })).toEqual({ height: 5 });
  }
});
