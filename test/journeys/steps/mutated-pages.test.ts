import { afterAll, beforeAll, expect, test } from 'vitest';
import { toTarget } from '../../../src/protocol/locator.ts';
import { startDokuWiki } from '../../harness/dokuwiki.ts';
import { SEED } from '../../harness/seeded.ts';
import { setUpViewRig } from '../seeing/view-rig.ts';
import { installMutator } from './mutations.ts';
import { OWN_PAGES } from './subjects.ts';

const CASES_A_PAGE = 60 * Number(process.env.SCALE || 1);
const WIKI_PAGES = ['do=edit', 'do=profile', 'do=media', 'do=search&q=quay', 'do=revisions'];

const rig = setUpViewRig();
let wiki;
const wikiAddress = (query) => wiki.url(`/doku.php?id=harbour&${query}`).replace('127.0.0.1', 'wiki.test');

beforeAll(async () => {
  wiki = await startDokuWiki({ user: 'tester', password: 'harbour-pilot' });
});
afterAll(() => wiki?.close());

async function signInAndWrite() {
  await rig.page.goto(wikiAddress('do=login&u=tester&p=harbour-pilot'));
  await rig.page.goto(wikiAddress('do=edit'));
  await rig.page.fill('#wiki__text', "====== Harbour ======\nThe pilot's quay. See [[tides]].");
  await rig.page.click('#edbtn__save');
  await rig.page.waitForSelector('h1#harbour');
}

async function numberOfFound(locator) {
  const target = await rig.resolve(toTarget(locator)).catch((error) => {
    if (error.code !== 'not_found') throw error;
  });
  return target && ((await target.call('facts')).attributes['data-n'] ?? 'a look-alike');
}

async function casesOn(page, url) {
  await rig.page.goto(url);
  await rig.page.evaluate(installMutator);
  const count = await rig.page.evaluate('mutator.controls');
  const numbers = Array.from({ length: CASES_A_PAGE }, (_, index) => Math.floor((index * count) / CASES_A_PAGE));
  const locators = new Map();
  for (const number of new Set(numbers)) {
    locators.set(number, await (await rig.resolve({ css_selector: `[data-n="${number}"]` })).describe('click'));
  }
  const cases = [];
  for (const [index, number] of numbers.entries()) {
    const seed = SEED * 1_000_003 + page.length * 10_007 + index * 101;
    const { applied, remains } = await rig.page.evaluate(`mutator.mutate(${number}, ${seed})`);
    const found = await numberOfFound(locators.get(number));
    const outcome = found === undefined ? 'stopped' : found === String(number) ? 'found' : 'wrong';
    const about = `${outcome}: ${page}, ${applied.join(' ')}, ${toTarget(locators.get(number))}`;
    cases.push({ outcome, remains, about });
  }
  return cases;
}

test('on mutated pages, at least 98% of the remaining targets are found, and no wrong control is ever chosen', async () => {
  const cases = await casesOn('login', wikiAddress('do=login'));
  await signInAndWrite();
  for (const query of WIKI_PAGES) cases.push(...(await casesOn(query, wikiAddress(query))));
  for (const [name, html] of Object.entries(OWN_PAGES)) cases.push(...(await casesOn(name, rig.serve(html))));

  const remaining = cases.filter(({ remains }) => remains);
  const missed = remaining.filter(({ outcome }) => outcome === 'stopped').map(({ about }) => about);
  const wrong = cases.filter(({ outcome }) => outcome === 'wrong').map(({ about }) => about);
  console.info(
    `${cases.length} cases. ${remaining.length} targets remained, ${missed.length} were missed; ${wrong.length} wrong.`,
  );
  if (process.env.SCALE) console.info([...wrong, ...missed].join('\n'));
  expect(cases.length).toBeGreaterThanOrEqual(500);
  expect(cases.length - remaining.length).toBeGreaterThan(100);
  expect(wrong).toEqual([]);
  expect(missed.length / remaining.length, missed.join('\n')).toBeLessThanOrEqual(0.02);
});

const GO = '<button>Go</button>';
const dialog = (title) =>
  `<dialog open aria-label="${title}"><button id=yes>OK</button><button>Cancel</button></dialog>`;

test.each([
  ['an exact copy stands beside it', '<p>A <button>Go</button> B', '<p>A <button>Go</button><button>Go</button> B'],
  ['only its position told it from a twin', `<p>${GO}<button autofocus>Go</button>${GO}${GO}`, `<p>${GO.repeat(3)}`],
  ['its dialog asks another question', dialog('Archive the draft?'), dialog('Close your account?')],
  [
    "the list's only row is another record's",
    '<ul><li>Invoice 7 <button>Pay</button>',
    '<ul><li>Invoice 8 <button>Pay</button>',
  ],
  ['its name says the opposite', '<button id=go>Start sync</button>', '<button id=go>Stop sync</button>'],
])('no target is chosen when %s', async (_, saved, now) => {
  await rig.open(saved);
  const css_selector = saved.includes('autofocus') ? '[autofocus]' : 'button:first-of-type';
  const locator = await (await rig.resolve({ css_selector })).describe('click');
  await rig.open(now);
  const refusal = await rig.resolve(toTarget(locator)).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'not_found', details: { sought: { role: 'button' } } });
  expect(refusal.details.dom_snapshot).toMatch(/button ".+ \[ref=e\d+\]/);
});

test('a notice that is read is found again on the page of another record', async () => {
  const page = (id, subject) =>
    `<div>Desk</div><div><div id=notice>Issue ${id} created.</div><div><p>${subject}</p><p>By Ann</p></div></div>`;
  await rig.open(page(7, 'Printer jam'));
  const locator = await (await rig.resolve('#notice')).describe('read');
  await rig.open(page(8, 'Toner low'));
  expect((await rig.resolve(toTarget(locator))).name).toBe('Issue 8 created.');
});
