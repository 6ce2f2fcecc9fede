import { afterAll, afterEach, expect, test } from 'vitest';
import { decodeOwnPng } from '../../../src/base/png.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { launchChromium, openDashboard } from './person.ts';

const order = (colour, sum) => `<body style="background:${colour}">
  <button onclick="fetch('/orders/${sum}/pay', { method: 'POST', body: 'sum=${sum}' })">Pay $${sum}</button>`;
const arrival = {};
arrival.promise = new Promise((resolve) => Object.assign(arrival, { resolve }));
const [site, chrome] = await Promise.all([
  startSite({
    '/slow': `<body style="background:red">Loading
      <script>fetch('/data').then(() => { document.body.style.background = 'lime'; document.body.innerText = 'Ready'; })</script>`,
    '/data': (_, response) => void arrival.promise.then(() => response.end()),
    '/red': order('red', 10),
    '/blue': order('blue', 250),
    '/orders/10/pay': 'paid',
    '/orders/250/pay': 'paid',
  }),
  launchChromium(),
]);
const hub = await startHub({ sites: [site], settings: { limits: { decision_wait: '100ms' } } });
const agent = await hub.connect();
const owner = await openDashboard(chrome, hub);
const { page } = owner;
const { api, headers } = await hub.signIn();
await agent.ok('browser_snapshot');
const { id } = (await api('GET', '/api/browsers/default')).json;
const path = `/browsers/${id}`;

afterEach(() => expect(owner.problems.splice(0)).toEqual([]));
afterAll(() => Promise.all([chrome.close(), hub.close(), site.close()]));

const RED = '255,0,0';
const GREEN = '0,255,0';
const BLUE = '0,0,255';
const PAY = ['browser_click', { target: 'button' }];
const payments = () => site.requests.filter((line) => line.startsWith('POST'));

/** Makes a call, and gives the id of its entry. */
async function step(tool, args) {
  await agent.ok(tool, args);
  return (await hub.services.journal.list({ kind: 'call' }, { limit: 1 })).items[0].id;
}
const visit = (to) => step('browser_navigate', { url: site.url(to) });

/** Undefined if the entry has no picture. */
async function storedColour(entry) {
  const response = await fetch(`${hub.url}/api${path}/thumbnails/${entry}`, { headers });
  if (!response.ok) return undefined;
  const { pixels, width } = await decodeOwnPng(Buffer.from(await response.arrayBuffer()));
  return pixels
    .subarray((300 * width + 300) * 4)
    .subarray(0, 3)
    .join();
}
const pictured = (entry, colour) => expect.poll(() => storedColour(entry)).toBe(colour);

const shownColour = () =>
  page.getByAltText(/^The screen after/).evaluate(async (image) => {
    await image.decode();
    const canvas = new OffscreenCanvas(1, 1).getContext('2d');
    canvas.drawImage(image, -300, -300);
    return canvas.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
  });

test('the picture of a read shows the page at that time, and an unchanged screen is stored once', async () => {
  await pictured(await visit('/slow'), RED);
  arrival.resolve();
  await agent.ok('browser_wait_for', { text: 'Ready' });
  const shot = await step('browser_take_screenshot');
  await page.goto(path);
  await pictured(shot, GREEN);
  await owner.button(/^Take a screenshot/).click();
  await expect.poll(shownColour).toBe(GREEN);

  // The toolbar may still be settling, so some pair of reads in a row must come to share a picture.
  async function blobsOfTwoReads() {
    const entries = [];
    for (const _ of [1, 2]) {
      entries.push(await step('browser_snapshot'));
      await pictured(entries.at(-1), GREEN);
    }
    const blobs = hub.services.store.db.selectFrom('thumbnails').select('blob_key').distinct();
    return blobs.where('entry_id', 'in', entries).execute();
  }
  await expect.poll(blobsOfTwoReads).toHaveLength(1);
});

test("no step's picture shows another step's page, however fast steps come or when a hidden tab is read", async () => {
  const steps = [];
  for (let round = 0; round < 4; round++) steps.push([await visit('/red'), RED], [await visit('/blue'), BLUE]);
  await agent.ok('browser_tabs', { action: 'new', url: site.url('/red') });
  const hidden = await step('browser_snapshot', { tab_id: 't1' });
  await agent.ok('browser_tabs', { action: 'close' });
  await pictured(await visit('/blue'), BLUE);
  for (const [entry, colour] of steps) expect([colour, undefined]).toContain(await storedColour(entry));
  await page.goto(`${path}?step=${hidden}`);
  await owner.sees('This step has no picture');
});

test('"Ask me before this" drafts a rule on the request that a step sent, which holds the next one at once', async () => {
  await visit('/red');
  await page.goto(`${path}?step=${await step(...PAY)}`);
  await owner.button('Ask me before this').click();
  await page.getByRole('radio', { name: /^The request that it sent: POST .*\/orders\/10\/pay/ }).check();
  expect(await owner.field('Requests').inputValue()).toBe('POST /orders/*/pay');
  await owner.sees(/It would have held 1 of the last \d+ steps/);
  await owner.confirm('Add the rule');
  await owner.sees('is in effect');

  await visit('/blue');
  expect(await agent.fails(...PAY)).toContain('approval_pending');
  await owner.sees('sum=250');
  await owner.button('Show that page to decide').click();
  expect(payments()).toEqual(['POST /orders/10/pay']);
  await owner.button('Approve').click();
  await expect.poll(payments).toEqual(['POST /orders/10/pay', 'POST /orders/250/pay']);

  await owner.link('Rules').click();
  await owner.button(/^Remove the rule/).click();
  await owner.confirm('Remove');
  await owner.sees('No rules have been added');
});

test('a rule template shows an error by its field, and once saved holds a click for approval', async () => {
  await page.goto('/rules');
  await owner.button(/^Payments/).click();
  await owner.field('Sites').fill('My bank');
  await owner.confirm('Add the rule');
  await owner.sees('"My bank" is not a site\'s address');
  expect(await owner.field('Sites').getAttribute('aria-invalid')).toBe('true');
  await owner.field('Sites').fill(site.url('/red'));
  await page.getByRole('dialog').getByText('Click button "Pay $10"').waitFor();
  await owner.confirm('Add the rule');
  await page.getByRole('row', { name: /^Payments .* All of my browsers/ }).waitFor();
  await visit('/red');
  expect(await agent.fails(...PAY)).toContain('approval_pending');
  await api('POST', `/api/requests/${(await api('GET', '/api/requests')).json.items[0].id}/decision`, {
    decision: 'deny',
  });
});

test('Approve is offered only beside the page that the request is about', async () => {
  const old = await visit('/red');
  await pictured(old, RED);
  await page.goto(`${path}?step=${old}`);
  await visit('/blue');
  await agent.fails(...PAY);
  await owner.sees('The screen does not show the page that this is about');
  expect(await owner.button('Approve').count()).toBe(0);
  await owner.button('Show that page to decide').click();
  await owner.button('Approve').waitFor();
  expect(page.url()).not.toContain('step=');

  await pictured((await api('GET', '/api/requests')).json.items[0].entry_id, BLUE);
  await agent.ok('browser_tabs', { action: 'new', url: site.url('/red') });
  await owner.button('Show that page to decide').click();
  await expect.poll(shownColour).toBe(BLUE);
  await owner.button('Deny').click();
  await owner.sees('Denied');
});

test('of two clicks that are held in two tabs, only the one on the screen can be approved', async () => {
  await visit('/red');
  await agent.ok('browser_tabs', { action: 'select', index: 0 });
  await visit('/blue');
  const { tabs } = JSON.parse(await agent.ok('browser_control', { action: 'get_state' }));
  for (const { tab_id } of tabs) await agent.fails('browser_click', { target: 'button', tab_id });
  await page.goto(path);
  const card = (sum) => page.getByRole('region', { name: /needs your approval/ }).filter({ hasText: `Pay $${sum}` });
  await card(250).getByRole('button', { name: 'Show that page to decide' }).waitFor();
  await card(10).getByRole('button', { name: 'Approve' }).waitFor();
  for (const request of (await api('GET', '/api/requests')).json.items)
    await api('POST', `/api/requests/${request.id}/decision`, { decision: 'deny' });
});

test('the last step before a stop has its picture, and a run of 10,000 steps plays from its start', async () => {
  const last = await visit('/blue');
  await agent.ok('browser_control', { action: 'stop' });
  await pictured(last, BLUE);

  const { db } = hub.services.store;
  const {
    id: _,
    event_key: __,
    ...row
  } = await db.selectFrom('journal').selectAll().where('id', '=', last).executeTakeFirst();
  for (let batch = 0; batch < 20; batch++) await db.insertInto('journal').values(Array(500).fill(row)).execute();
  await page.goto(`${path}?step=${last}`);
  await expect.poll(shownColour).toBe(BLUE);
  await owner.sees(/^\d\d of 10\d{3}$/);
  await owner.button('Play from the start').click();
  await page.waitForURL((url) => Number(url.searchParams.get('step')) < last);
  await owner.sees(/^[2-9] of 10\d{3}$/);
  await owner.button('Pause').click();
  await owner.button('First step').click();
  await page.getByRole('region', { name: 'Replay' }).getByText('Created the browser default').waitFor();
  await owner.field('Step').press('End');
  await owner.sees(/^(10\d{3}) of \1$/);
});
