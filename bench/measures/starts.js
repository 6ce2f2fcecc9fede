import { join } from 'node:path';
import { openSqlite } from '../../src/store/sqlite.ts';
import { STORE_FILE } from '../../src/store/store.ts';
import { startContender, withDefaults } from '../contenders/contenders.js';
import { startHub } from '../contenders/wheelhouse.js';
import { calm, eventually, timed } from '../machine.js';

async function coldStart({ world, record }, name) {
  await calm();
  const start = performance.now();
  const session = await startContender(name, world);
  try {
    const first_call_ms = await timed(() =>
      session.act([{ action: 'open', url: world.site.url('/hello'), loads: true }]),
    );
    record('cold', name, { ms: performance.now() - start, first_call_ms });
  } finally {
    await session.close();
  }
}

async function hubStarts({ world, record, repeats }) {
  const hub = await startHub(world.site);
  const store = await openSqlite(join(hub.dataDir, STORE_FILE));
  const spares = store.prepare("select id from browsers where owner_id is null and state = 'running'");
  async function quietWithASpare() {
    await eventually('a warm spare', () => spares.all([]).length > 0);
    await calm(4000);
  }
  try {
    for (let round = 0; round < repeats(5); round++) {
      const name = `new-${round}`;
      const open = () => hub.call('browser_navigate', { url: world.site.url('/hello'), browser_id: name });
      await quietWithASpare();
      const ms = await timed(() => hub.call('browser_control', { action: 'start', name }).then(open));
      record('spare', 'wheelhouse', { ms });

      await hub.call('browser_control', { action: 'stop', name });
      await quietWithASpare();
      record('wake', 'wheelhouse', { ms: await timed(open) });
      await hub.call('browser_control', { action: 'remove', name });
    }
  } finally {
    store.close();
    await hub.close();
  }
}

export const measureStarts = (bench) =>
  bench.each(withDefaults(bench.contenders), async (name) => {
    if (name === 'wheelhouse') return hubStarts(bench);
    for (let round = 0; round < bench.repeats(3); round++) await coldStart(bench, name);
  });
