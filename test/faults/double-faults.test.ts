// A second fault that strikes while the first one lasts.

import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../harness/postgres-server.ts';
import { onceRecovered } from '../harness/recovery.ts';
import { processesOf } from './census.ts';
import { startShop } from './shop.ts';
import { mountSmallDisk } from './small-disk.ts';
import { startTarget } from './target.ts';

async function openShop(options) {
  const shop = await startShop();
  onTestFinished(shop.close);
  const target = await startTarget(shop, options);
  const { id } = await target.must('POST', '/api/browsers', { name: 'default' });
  const tool = async (name, args) => (await target.api('POST', `/api/tools/${name}`, args)).text;
  await tool('browser_navigate', { url: shop.url('/sign-in?client=ada&login=1&job=first') });
  return { shop, target, tool, processes: () => processesOf(id) };
}

async function startDatabase() {
  const database = await startPostgres();
  onTestFinished(database.remove);
  return database;
}

/** Whatever is deleted meanwhile would make room again. */
function keptFull(disk) {
  let refilling;
  onTestFinished(() => clearInterval(refilling));
  return {
    fill() {
      disk.fill();
      refilling = setInterval(disk.fill, 1);
    },
    free() {
      clearInterval(refilling);
      disk.free();
    },
  };
}

/** The outage begins while the site answers a call. The hub is killed after its reply, and before the outage ends. */
async function expectEntryToOutliveHub({ shop, target, tool }, begin, end) {
  const url = shop.page(async () => {
    await begin();
    return '<p>Arrived';
  }, '/during-the-outage');
  expect(await tool('browser_navigate', { url })).toMatch(/journal|outcome_unknown/);
  await target.hub().end('SIGKILL');
  await end();
  await target.restart('SIGKILL');
  const entries = async () =>
    (await target.everyItem('/api/audit')).filter(({ kind, summary }) => kind === 'call' && summary.includes(url));
  await expect.poll(entries).toHaveLength(1);
}

test("a call's journal entry outlives a hub that dies while the database is down", async () => {
  const database = await startDatabase();
  const scene = await openShop({ settings: { database_url: database.url } });
  await expectEntryToOutliveHub(scene, database.stop, database.start);
});

test("a call's journal entry outlives a hub that dies on a full disk", async ({ skip }) => {
  skip(process.getuid() !== 0, 'mounting a disk needs root');
  const disk = await mountSmallDisk();
  const { fill, free } = keptFull(disk);
  await expectEntryToOutliveHub(await openShop({ disk }), fill, free);
});

test('on a full disk a download is reported as failed, and a new login outlives its worker', async ({ skip }) => {
  skip(process.getuid() !== 0, 'mounting a disk needs root');
  const disk = await mountSmallDisk();
  // With the store elsewhere, calls still run.
  const { shop, tool, processes } = await openShop({ disk, settings: { database_url: (await startDatabase()).url } });
  const worker = processes().find(({ part }) => part === 'worker');
  const { fill, free } = keptFull(disk);
  fill();

  let replies = await tool('browser_click', { target: '#invoice' });
  await expect.poll(async () => (replies += await tool('browser_snapshot', {}))).toMatch(/download of .* failed/);
  expect(processes()).toContainEqual(expect.objectContaining({ pid: worker.pid }));

  expect(await tool('browser_navigate', { url: shop.url('/sign-in?client=ada&login=2') })).toContain('Login 2');
  process.kill(worker.pid, 'SIGKILL');
  await expect.poll(() => processes().some(({ pid }) => pid === worker.pid)).toBe(false);
  free();
  const page = await onceRecovered(() => tool('browser_navigate', { url: shop.url('/?client=ada') }));
  expect(page).toContain('Login 2');
});

test('a request is not sent again when its hub has died and another one answers', async () => {
  const { shop, target, tool, processes } = await openShop();
  const worker = processes().find(({ part }) => part === 'worker');
  let [posts, replaced] = [0, undefined];
  shop.page(() => {
    if (++posts > 1) return 'Again';
    // The worker learns of the death only once the next hub listens, as it does where there are replicas.
    process.kill(worker.pid, 'SIGSTOP');
    replaced = target.restart('SIGKILL').finally(() => process.kill(worker.pid, 'SIGCONT'));
  }, '/fatal');
  const post = "fetch('/fatal', { method: 'POST' }).then(({ ok }) => (ok ? 'answered' : 'failed'), () => 'failed')";
  await tool('browser_evaluate', { function: `() => { window.sent = ${post}; }` }).catch(() => undefined);
  await expect.poll(() => posts).toBeGreaterThan(0);
  await replaced;
  expect(await tool('browser_evaluate', { function: '() => window.sent' })).toContain('failed');
  expect(posts).toBe(1);
});
