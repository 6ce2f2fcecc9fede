import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { retentionRules } from '../../../src/upkeep/retention.ts';
import { fetchStored } from '../../harness/files.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { painted, sharedPlayer, videosOf } from './player.ts';

const NOISE = `<canvas id=view width=100 height=50 style="width: 100%"></canvas><script>
  setInterval(() => {
    const noise = new ImageData(100, 50);
    crypto.getRandomValues(noise.data);
    view.getContext('2d').putImageData(noise, 0, 0);
  }, 50)</script>`;
const [FILE_SIZE, ALL_FILES] = [200_000, 300_000];

const player = sharedPlayer();
let site;
let hub;
let agent;
let browserId;
const usedBytes = async () => (await hub.api('GET', '/api/files')).json.used_bytes;
const cuts = () => hub.journal({ action: 'video.cut_short' });

beforeAll(async () => {
  site = await startSite({ '/noise': NOISE, '/plain': painted('lime') });
  const limits = { file_size: FILE_SIZE, files_per_browser: ALL_FILES };
  hub = await startHub({ sites: [site], settings: { limits, browser: { headless_mode: true } } });
  agent = await hub.connect({ tools: 'core,devtools' });
  await agent.ok('browser_navigate', { url: site.url('/noise') });
  browserId = (await hub.api('GET', '/api/browsers')).json.items[0].id;
});

afterAll(async () => {
  await hub?.close();
  await site?.close();
});

test('no video is started while a rule denies screenshots of some site', async () => {
  const { api } = await hub.signIn();
  const rule = { name: 'Bank', scope: 'account', action: 'browser_take_screenshot', sites: ['bank.test'] };
  const { id } = (await api('POST', '/api/rules', { ...rule, decision: 'deny' })).json;
  expect(await agent.fails('browser_start_video')).toContain('hides pages that a video could show');
  await api('DELETE', `/api/rules/${id}`);
});

test("a video ends at the limit of one file, or of all the browser's, and still plays", async () => {
  for (const [index, words] of ['A file may be at most', "browser's files may take at most"].entries()) {
    const filename = `noise-${index}.webm`;
    await agent.ok('browser_start_video', { filename, size: { width: 160, height: 90 } });
    await expect.poll(cuts).toHaveLength(index + 1);
    const counted = await usedBytes();
    expect(await agent.ok('browser_stop_video')).toMatch(new RegExp(`It ended early. .*${words}`));
    const bytes = await fetchStored(agent, filename);
    expect(bytes.length).toBeLessThanOrEqual(FILE_SIZE);
    expect((await player.play(bytes)).frames.length).toBeGreaterThan(1);
    // It counted before it was a file, and does not count twice now.
    expect((await usedBytes()) - counted).toBeLessThan(1000);
  }
  expect(await usedBytes()).toBeLessThanOrEqual(ALL_FILES);
});

test('videos are pruned with the thumbnails, and a browser that had no room then records again', async () => {
  await agent.ok('browser_control', { action: 'start', name: 'default', record_video: true });
  await expect.poll(cuts).toHaveLength(3);
  await agent.ok('browser_navigate', { url: site.url('/plain') });

  const rules = retentionRules(hub.services);
  const [videos, thumbnails] = ['videos', 'thumbnails'].map((name) => rules.find(({ what }) => what === name));
  expect(videos.keepMs).toBe(thumbnails.keepMs);
  expect(await videos.removeOlderThan(Date.now() - 600_000)).toBe(0);
  await videos.removeOlderThan(Date.now());
  expect((await hub.api('GET', '/api/files')).json.items).toEqual([]);
  await expect.poll(() => videosOf(hub, browserId)).toMatchObject([{ source: 'always', recording: true }]);

  expect(await agent.ok('browser_files', { action: 'list' })).toMatch(/no files.*Videos tab/);
  const content = 'a'.repeat(ALL_FILES / 2);
  await agent.ok('browser_files', { action: 'put', name: 'one.txt', content });
  expect(await agent.fails('browser_files', { action: 'put', name: 'two.txt', content })).toContain('Videos tab');
  const unrecorded = { action: 'start', from: 'default', record_video: false };
  expect(await agent.fails('browser_control', unrecorded)).toContain('Only a person');

  await hub.api('DELETE', `/api/browsers/${browserId}`);
  expect(readdirSync(join(hub.dataDir, 'blobs', 'videos'))).toEqual([]);
});
