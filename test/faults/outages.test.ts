import { onTestFinished, test } from 'vitest';
import { startPostgres } from '../harness/postgres-server.ts';
import { gatherCrowd } from './crowd.ts';
import { FORM } from './form.ts';
import { startShop } from './shop.ts';
import { mountSmallDisk } from './small-disk.ts';
import { startTarget } from './target.ts';
import { judge } from './verdict.ts';

async function crowdAtWork(options) {
  const shop = await startShop();
  onTestFinished(shop.close);
  const target = await startTarget(shop, options);
  return { shop, target, crowd: await gatherCrowd(target, shop) };
}

test('a full disk loses nothing, and the hub carries on once there is room', async ({ skip }) => {
  skip(process.getuid() !== 0, 'mounting a disk needs root');
  const disk = await mountSmallDisk();
  const scene = await crowdAtWork({ disk });
  const faults = Array(FORM.outages).fill('fill disk');
  for (const _ of faults) {
    await scene.crowd.worksAgain();
    disk.fill();
    // Whatever is deleted meanwhile would make room again.
    const refilling = setInterval(disk.fill, 50);
    await scene.crowd.eachHasCalled(FORM.full ? 20 : 5).finally(() => clearInterval(refilling));
    disk.free();
  }
  await judge('Full disk', scene, faults);
});

test('a database that stops, crashes or freezes loses nothing, and the hub carries on once it is back', async () => {
  const database = await startPostgres();
  onTestFinished(database.remove);
  const scene = await crowdAtWork({ settings: { database_url: database.url } });
  const OUTAGES = {
    'stop database': [database.stop, database.start],
    'crash database': [database.crash, database.start],
    'freeze database': [() => database.signalAll('SIGSTOP'), () => database.signalAll('SIGCONT')],
  };
  const faults = Array(FORM.outages).fill(Object.keys(OUTAGES)).flat();
  for (const [begin, end] of faults.map((fault) => OUTAGES[fault])) {
    await scene.crowd.worksAgain();
    await scene.target.withoutStore(async () => {
      await begin();
      await scene.crowd.eachHasCalled(1).finally(end);
    });
  }
  await judge('Database outages', scene, faults);
});
