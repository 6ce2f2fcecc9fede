import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

const LIMIT_MB = 80;

const PAGE = `<script>
  const store = (mode, use) => new Promise((resolve) => {
    const opening = indexedDB.open('app');
    opening.onupgradeneeded = () => opening.result.createObjectStore('values');
    opening.onsuccess = () => {
      const request = use(opening.result.transaction('values', mode).objectStore('values'));
      request.transaction.oncomplete = () => resolve(request.result);
    };
  });
  async function fill() {
    let megabytes = 0;
    try {
      const folder = await navigator.storage.getDirectory();
      for (; megabytes < ${LIMIT_MB}; megabytes += 4) {
        const file = await (await folder.getFileHandle('f' + megabytes, { create: true })).createWritable();
        await file.write(new Uint8Array(4 * 2 ** 20).fill(1));
        await file.close();
      }
    } catch (error) {
      return error.name + ' after ' + megabytes + ' MB';
    }
  }
</script>`;
const pages = { '/': ({ headers }) => `<p>Cookie: ${headers.cookie}</p>${PAGE}` };
const [app, other] = await Promise.all([startSite(pages), startSite(pages)]);
const browser = { max_profile_size: `${LIMIT_MB}MB`, headless_mode: true };
const hub = await startHub({ sites: [app, other], settings: { browser } });
afterAll(() => Promise.all([hub.close(), app.close(), other.close()]));

const agent = await hub.connect();
const evaluate = (expression) => agent.ok('browser_evaluate', { function: `async () => ${expression}` });
const open = (url) => agent.ok('browser_navigate', { url });
const byName = (site) => `http://localhost:${site.port}/`;

test("a site is offered its share of the profile's size limit, and is refused more", async () => {
  await open(app.url());
  await evaluate(
    `(document.cookie = 'user=ann', localStorage.user = 'ann', store('readwrite', (s) => s.put('ann', 'user')))`,
  );
  expect(await evaluate(`(await navigator.storage.estimate()).quota / 2 ** 20 + ' MB'`)).toContain('"30 MB"');
  // What keeps Chromium from deleting one site's data to make room for another's.
  expect(await evaluate('navigator.storage.persisted()')).toContain('true');
  expect(await evaluate('fill()')).toContain('QuotaExceededError after 28 MB');
});

test('sites that fill the profile together are stopped, the agent is told, and every login is kept', async () => {
  await open(other.url());
  await evaluate('fill()');
  // The restart may come during either call.
  await agent.call('browser_navigate', { url: byName(other) });
  const replies = [(await agent.call('browser_evaluate', { function: '() => fill()' })).text];
  await expect.poll(() => hub.journal({ action: 'browser.part_failed' })).toHaveLength(1);
  expect((await hub.journal({ action: 'browser.part_failed' }))[0].summary).toContain('browser.max_profile_size');

  replies.push(await open(app.url()));
  expect(replies.join()).toContain('The profile has reached its limit of 80 MB (browser.max_profile_size)');
  expect(replies.at(-1)).toContain('Cookie: user=ann');
  expect(await evaluate(`localStorage.user + ' ' + (await store('readonly', (s) => s.get('user')))`)).toContain(
    'ann ann',
  );
  await open(byName(app));
  expect(await evaluate('fill()')).toContain('QuotaExceededError after 0 MB');

  const { id } = (await hub.api('GET', '/api/browsers/default')).json;
  const used = execFileSync('du', ['-sm', join(hub.dataDir, 'browsers', id, 'profile')], { encoding: 'utf8' });
  // One site's share is the most that it can overshoot by.
  expect(Number.parseInt(used, 10)).toBeLessThan(LIMIT_MB + 30);
});
