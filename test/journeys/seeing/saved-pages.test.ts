import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { fetchStored } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';
import { numbersIn, repeat, upTo } from './numbered.ts';

const rig = setUpRig();
const { open } = rig;
const stored = async (name) => String(await fetchStored(rig.agent, name));

/** Eight bands of 300 px, each a little redder than the last, under a blue bar that sticks to the top. */
const BANDS = `<div style="position:sticky;top:0;height:40px;background:#00f"></div>
  ${Array.from({ length: 8 }, (_, n) => `<div style="height:300px;background:rgb(${n * 30} 0 0)">Band ${n}</div>`).join('')}`;
const BAND_RUNS = ['0,0,255 x40', ...Array.from({ length: 8 }, (_, n) => `${n * 30},0,0 x300`)];

/** The reply, and the runs of one colour down the middle of the saved picture. */
async function fullPage() {
  const reply = await rig.agent.ok('browser_take_screenshot', { fullPage: true, filename: 'page.png' });
  const { width, height, data } = PNG.sync.read(await fetchStored(rig.agent, 'page.png'));
  const runs = [];
  for (let y = 0; y < height; y++) {
    const start = (y * width + (width >> 1)) * 4;
    const colour = data.subarray(start, start + 3).join();
    if (runs.at(-1)?.colour === colour) runs.at(-1).length++;
    else runs.push({ colour, length: 1 });
  }
  return { reply, runs: runs.map(({ colour, length }) => `${colour} x${length}`) };
}

test('a full-page screenshot has all of an inner scroller between header and footer, and restores its position', async () => {
  const page = await rig.open(`<body style="margin:0"><header style="height:50px;background:#0f0"></header>
    <nav aria-label=Side style="position:absolute;top:50px;height:200px;width:100px;overflow:auto"><p style="height:900px">Menu</nav>
    <main id=main style="position:absolute;inset:50px 0 30px 100px;overflow:auto">${BANDS}</main>
    <footer style="position:fixed;inset:auto 0 0;height:30px;background:#0ff"></footer><script>main.scrollTop = 500</script>`);
  const { reply, runs } = await fullPage();
  expect(runs).toEqual(['0,255,0 x50', ...BAND_RUNS, '0,255,255 x30']);
  expect(reply).toContain(`x2520. It has the content that scrolls inside ${refOf(page, 'main')}.`);
  expect(reply).toContain(`inside ${refOf(page, 'navigation "Side"')} is cut`);
  expect(await rig.value('main.scrollTop')).toBe(500);
});

test('a full-page screenshot has all of a frame from another site', async () => {
  const source = rig.elsewhere(`<body style="margin:0">${BANDS}`);
  await rig.open(`<iframe src="${source}" style="position:fixed;inset:0;width:100%;height:100%;border:0"></iframe>`);
  expect((await fullPage()).runs).toEqual(BAND_RUNS);
});

test('an article of 1,000 links is cut, searched, and saved whole', async () => {
  const text = await open(
    `<article><h1>Links</h1>${repeat(100, (p) => `<p>${repeat(10, (n) => `On this matter see <a href="/wiki/${p * 10 - 10 + n}">Topic ${p * 10 - 10 + n}</a>. `)}`)}`,
  );
  expect(text.length).toBeLessThan(9000);
  expect(text).toContain('Cut at');
  expect(refOf(await rig.agent.ok('browser_find', { regex: '/topic 987\\b/i' }), 'link "Topic 987"')).toMatch(/^e/);
  expect(await rig.agent.ok('browser_find', { text: 'see Topic 555. On this' })).toContain('link "Topic 555"');
  expect(await rig.agent.ok('browser_find', { text: '/wiki/777' })).toContain('link "Topic 777"');
  expect(await rig.agent.ok('browser_find', { text: 'topic', maxResults: 2 })).toMatch(
    /\d+ matches, cut to the first 2\./,
  );

  await rig.agent.ok('browser_read', { filename: 'links.md' });
  expect(numbersIn(await stored('links.md'), /\]\(\/wiki\/(\d+)\)/g)).toEqual(upTo(1000));
  await rig.agent.ok('browser_snapshot', { filename: 'links.txt' });
  expect(numbersIn(await stored('links.txt'), /link "Topic (\d+)" \[ref=/g)).toEqual(upTo(1000));
});

test('a password that the page repeats is masked in replies and in saved text', async () => {
  const text = await open(
    `<input type=password aria-label=Pass onchange="out.append('You typed ' + this.value)"><p id=out>`,
  );
  await rig.agent.ok('browser_type', { target: refOf(text, 'textbox "Pass"'), text: 'correct-horse' });
  expect(await rig.agent.ok('browser_press_key', { key: 'Tab' })).not.toContain('horse');
  await rig.agent.ok('browser_read', { filename: 'echo.md' });
  expect(await stored('echo.md')).toContain('You typed •••');
});

test('a PDF is read from the file store and from a tab', async () => {
  await open('<p>Invoice 4711</p><p style="break-before:page">Second sheet</p>');
  await rig.agent.ok('browser_pdf_save', { filename: 'invoice.pdf' });
  const expected = /## PDF page 1\s+Invoice 4711\s+## PDF page 2\s+Second sheet/;
  expect(await rig.agent.ok('browser_read', { file: 'invoice.pdf' })).toMatch(expected);

  const bytes = await fetchStored(rig.agent, 'invoice.pdf');
  expect(
    await open((_, response) => void response.writeHead(200, { 'content-type': 'application/pdf' }).end(bytes)),
  ).toContain('browser_read');
  expect(await rig.agent.ok('browser_read')).toMatch(expected);
});
