import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { setUpGallery } from './gallery.ts';
import { disagreements, snapshotLines } from './screen-oracle.ts';

const gallery = setUpGallery();
const folder = new URL('pages/', import.meta.url);
const PAGES = readdirSync(folder)
  .filter((file) => readFileSync(new URL(file, folder), 'utf8').includes('window.model'))
  .map((file) => file.replace(/\.jsx?$/, ''));

async function expectAgreement(lines, earlier = []) {
  const { read, ...faults } = await disagreements(gallery, lines, earlier);
  expect.soft(faults, lines.join('\n')).toEqual({ missing: [], invented: [] });
  expect(read).toBeGreaterThan(0);
}

test.each(PAGES)('the snapshot of %s has the words that OCR reads on the screen, and no others', async (name) => {
  await gallery.open(name);
  const lines = await snapshotLines(gallery);
  await expectAgreement(lines);

  const opener = lines.find((line) => line.includes('[collapsed]'));
  if (!opener) return;
  await gallery.ok('click', { target: refOf(opener, '[ref=') });
  await gallery.value('Promise.allSettled(document.getAnimations().map((each) => each.finished))');
  await expectAgreement(await snapshotLines(gallery), lines);
});

test('the OCR comparison finds a word that a snapshot lacks, and one that the screen lacks', async () => {
  await gallery.open('radix-menus');
  const lines = await snapshotLines(gallery);
  const forged = lines.map((line) => line.replace('report', 'payment'));
  expect(await disagreements(gallery, forged)).toMatchObject({ missing: ['report'], invented: ['payment'] });
});

test('the OCR comparison finds words that are only painted, and words that are painted over', async () => {
  const html = `<p>Balance overdue</p><div style="position:absolute;inset:0 0 auto;height:60px;background:white"></div>
    <canvas id=sign style="margin-top:60px"></canvas>
    <script>Object.assign(sign.getContext('2d'), { font: '24px sans-serif' }).fillText('Harbour', 20, 40)</script>`;
  await gallery.ok('navigate', { url: gallery.site.page(html) });
  const faults = await disagreements(gallery, await snapshotLines(gallery));
  expect(faults).toMatchObject({ missing: ['harbour'], invented: ['balance', 'overdue'] });
});
