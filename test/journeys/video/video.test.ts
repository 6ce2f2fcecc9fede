import { afterEach, expect, test } from 'vitest';
import { processesOf } from '../../faults/census.ts';
import { fetchStored } from '../../harness/files.ts';
import { openDashboard, PHONE } from '../dashboard/person.ts';
import { sharedSecretsRig } from '../secrets/secrets-rig.ts';
import { bytesOf, coloursOf, lookAt, painted, sharedPlayer, videosOf } from './player.ts';

const rig = sharedSecretsRig();
const player = sharedPlayer();
const SMALL = { width: 320, height: 180 };

let agent;
const ok = async (tool, args) => {
  agent ??= await rig.hub.connect({ tools: 'core,devtools,cdp' });
  return agent.ok(tool, args);
};
const open = (html) => ok('browser_navigate', { url: rig.site.page(html) });
const start = (filename, more = {}) => ok('browser_start_video', { filename, size: SMALL, ...more });
const newest = async () => (await videosOf(rig.hub, rig.browserId))[0];
const playNewest = async (options) => player.play(await bytesOf(rig.hub, rig.browserId, await newest()), options);
const untilRecorded = (colour) =>
  expect.poll(async () => (await playNewest({ lastOnly: true })).frames[0].colour).toBe(colour);
const partsOf = (part) => processesOf(rig.browserId).filter((each) => each.part === part);

async function stop(filename) {
  expect(await ok('browser_stop_video', { filename })).toContain(`Saved "${filename}"`);
  return player.play(await fetchStored(agent, filename));
}

afterEach(() => ok('browser_stop_video'));

test('one video follows the agent across navigations, tabs, a popup and a sleep', async () => {
  await open(painted('lime'));
  await start('tour.webm');
  expect(await agent.fails('browser_start_video')).toContain('"tour.webm" is not finished');
  expect(await ok('browser_tabs', { action: 'list' })).not.toContain('wheelhouse.invalid');

  await ok('browser_navigate', {
    url: rig.elsewhere(painted('blue', `<a target=_blank href="${rig.site.page(painted('yellow'))}">More</a>`)),
  });
  await ok('browser_click', { target: 'a' });
  await untilRecorded('yellow');
  await ok('browser_tabs', { action: 'close', index: 1 });
  await untilRecorded('blue');
  await ok('browser_control', { action: 'stop' });
  await open(painted('cyan'));

  const video = await stop('tour.webm');
  expect(video).toMatchObject(SMALL);
  // A browser that has just started may show a dark frame before its first page.
  expect(coloursOf(video).join()).toMatch(/^(dark,)?green,blue,yellow,blue,(dark,)?cyan$/);
  expect(video.duration).toBeCloseTo((await newest()).duration_ms / 1000, 1);
  expect(await ok('browser_stop_video')).toBe('No video was being recorded.');
});

test('chapters and callouts are drawn in the video and not in the page', async () => {
  const button = 'position: absolute; left: 640px; top: 200px; width: 400px; height: 200px';
  const watch = `<script>changes = 0; onload = () => new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true })</script>`;
  await open(painted('lime', `<button style="${button}">Buy & <b>go</b></button>${watch}`));
  expect(await agent.fails('browser_video_chapter', { title: 'Early' })).toContain('browser_start_video');
  expect(await agent.fails('browser_start_video', { filename: 'a.gif' })).toContain('.webm or .mp4');
  await ok('browser_video_show_actions', { style: { highlight: `background: red url(${rig.site.url('/leak')})` } });
  await start('marked.webm', { size: { width: 320, height: 178 } });
  await ok('browser_video_chapter', { title: 'One </div> & "two"', duration: 5000 });
  await ok('browser_click', { target: 'button' });
  await ok('browser_video_hide_actions');
  await ok('browser_click', { target: 'button' });

  const { frames } = await stop('marked.webm');
  const card = frames.findIndex(({ colour }) => colour === 'dark');
  expect(frames[card + 1].time - frames[card].time).toBeCloseTo(5, 1);
  expect((await newest()).chapters).toMatchObject([{ title: 'One </div> & "two"' }]);
  const marked = frames.filter(({ redHeight }) => redHeight > 0);
  expect(marked).toHaveLength(1);
  for (const [side, place] of Object.entries({ left: 160, right: 260, top: 50, bottom: 100 })) {
    expect(Math.abs(marked[0].red[side] - place), side).toBeLessThan(4);
  }
  expect(await ok('browser_evaluate', { function: '() => "changes " + changes' })).toContain('changes 0');
  expect(rig.site.requests.join()).not.toContain('/leak');
});

test('a highlight is in the video, which can be an MP4', async () => {
  await open(painted('lime', '<button style="width: 400px; height: 200px">Buy</button>'));
  await start(undefined, { size: undefined });
  await ok('browser_highlight', { target: 'button', style: 'outline: 4px solid red' });
  const { frames } = await stop('pointed.mp4');
  expect((await fetchStored(agent, 'pointed.mp4')).toString('latin1', 4, 8)).toBe('ftyp');
  expect(frames[0].redHeight).toBe(0);
  expect(frames.at(-1).redHeight).toBeGreaterThan(190);
});

/** Red text is this high in the video. A field's dots are much lower. */
const LEGIBLE = 20;
const RED = '<style>p, input { color: red; font: bold 150px sans-serif; width: 1200px; margin: 0 }</style>';

test('no frame shows a secret, not even the first that a new page draws', async () => {
  const secret = await rig.store('video', 'HHHH8888');
  await open(painted('lime', `${RED}<input type=password oninput="this.type = 'text'">`));
  await start('masked.webm', { fps: 60 });
  await ok('browser_type', { target: 'input', text: secret });
  await open(painted('blue', `${RED}<p>HHHH8888</p><iframe src="${rig.site.page(`${RED}<p>HHHH8888`)}"></iframe>`));
  await untilRecorded('blue');
  // No event tells of this, and the field is drawn before anything has covered it.
  const fill = `box.innerHTML = '<input autocomplete=cc-number value=4111111111111111>'; document.documentElement.style.background = 'yellow'`;
  let answer;
  const signal = rig.elsewhere((_, response) => {
    answer = response;
  });
  const form = `${RED}<div id=box></div><script>new EventSource('${signal}').onerror = () => { ${fill} }</script>`;
  await ok('browser_navigate', { url: rig.elsewhere(painted('cyan', form)) });
  await untilRecorded('cyan');
  answer.end();
  await untilRecorded('yellow');
  await open(painted('magenta', `${RED}<p>HH88</p>`));

  const video = await stop('masked.webm');
  expect(coloursOf(video)).toEqual(['green', 'blue', 'cyan', 'yellow', 'magenta']);
  const legible = video.frames.filter(({ redHeight }) => redHeight >= LEGIBLE).map(({ colour }) => colour);
  expect([...new Set(legible)]).toEqual(['magenta']);
});

test('a private takeover pauses the video, and what was typed is covered when it resumes', async () => {
  const paint = `document.documentElement.style.background = this.value === 'HHHH88' ? 'yellow' : 'blue'`;
  await rig.show(painted('lime', `${RED}<input style="height: 170px" oninput="${paint}; tell(this.value)">`));
  await start('private.webm');
  const driver = await rig.drive({ private: true });
  await driver.click(rig.row(0));
  await driver.type('HHHH');
  await rig.heard('HHHH');
  await expect.poll(() => driver.colourAt(rig.paper)).toBe('#0000ff');
  await driver.type('88');
  await rig.heard('HHHH88');
  await rig.handBack();

  const video = await stop('private.webm');
  expect(coloursOf(video)).toEqual(['green', 'dark', 'yellow']);
  expect(Math.max(...video.frames.map(({ redHeight }) => redHeight))).toBeLessThan(LEGIBLE);
  expect(video.frames.at(-1).redHeight).toBeGreaterThan(0);
});

test('a video plays up to a kill of Chromium or the worker, and then goes on', async () => {
  await open(painted('lime'));
  await start('crash.webm');
  for (const [part, colour] of [
    ['chromium', 'blue'],
    ['worker', 'yellow'],
  ]) {
    await open(painted(colour));
    await untilRecorded(colour);
    const pids = partsOf(part).map(({ pid }) => pid);
    expect(pids).not.toEqual([]);
    process.kill(pids[0], 'SIGKILL');
    expect(coloursOf(await playNewest())).toContain(colour);
    await expect.poll(() => partsOf(part).some(({ pid }) => !pids.includes(pid))).toBe(true);
    const url = rig.site.page(painted('cyan'));
    await expect.poll(async () => (await agent.call('browser_navigate', { url })).isError).toBe(false);
    await untilRecorded('cyan');
  }
  const colours = coloursOf(await stop('crash.webm')).filter((colour) => colour !== 'dark');
  expect(colours).toEqual(['green', 'blue', 'cyan', 'yellow', 'cyan']);
});

test('a person sets a browser to record always, and its timeline seeks the video', async () => {
  const person = await openDashboard(player.chrome, rig.hub, { ...PHONE, colorScheme: 'dark' });
  const { page } = person;
  await open(painted('magenta'));
  await page.goto(`/browsers/${rig.browserId}?tab=settings`);
  await person.field('Video').selectOption('Record always');
  await person.button('Save').click();
  await expect.poll(newest).toMatchObject({ source: 'always', recording: true });
  expect(await agent.fails('browser_control', { action: 'start', name: 'default', record_video: false })).toContain(
    'Only a person',
  );

  for (const colour of ['blue', 'yellow', 'cyan']) {
    await ok('browser_navigate', { url: rig.site.page(painted(colour), `/is-${colour}`) });
  }
  await ok('browser_video_chapter', { title: 'The end' });

  const video = page.locator('video');
  const shown = () => video.evaluate(lookAt).then(({ colour }) => colour, String);
  await page.getByRole('tab', { name: 'Timeline' }).click();
  for (const colour of ['yellow', 'blue', 'cyan']) {
    await person.button(new RegExp(`is-${colour}`)).press('Enter');
    await expect.poll(shown).toBe(colour);
  }

  await page.getByRole('tab', { name: 'Videos' }).click();
  await person.button(/^recording-/).press('Enter');
  await expect.poll(shown).toBe('magenta');
  await page.keyboard.press('Space');
  await expect.poll(() => video.evaluate(({ currentTime }) => currentTime)).toBeGreaterThan(0.1);
  await person.button(/The end/).press('Enter');
  await expect.poll(shown).toBe('dark');
  expect(await person.violations()).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent('download'), person.link('Download video').press('Enter')]);
  const bytes = Buffer.concat(await (await download.createReadStream()).toArray());
  expect(coloursOf(await player.play(bytes)).slice(0, 5)).toEqual(['magenta', 'blue', 'yellow', 'cyan', 'dark']);

  await rig.owner.api('PATCH', `/api/browsers/${rig.browserId}`, { options: {} });
  await expect.poll(newest).toMatchObject({ source: 'always', recording: false });
  expect(person.problems).toEqual([]);
  await person.close();
});
