import { expect, test } from 'vitest';
import { setUpBank } from './bank.ts';

const IDLE_MS = 2000;
const bank = setUpBank({ browser: { idle_timeout: '2s', unsaved_work_timeout: '8s', cleanup_interval: '100ms' } });

async function record() {
  const [{ id }] = (await bank.person('GET', '/api/browsers')).json.items;
  return bank.hub.services.browsers.get(id);
}

/** Waits until the browser has been idle for twice its timeout, or has gone to sleep. Returns its state then. */
async function stateWellPastTheTimeout() {
  const since = Date.now();
  await expect.poll(async () => (await record()).state !== 'running' || Date.now() - since > 2 * IDLE_MS).toBe(true);
  return (await record()).state;
}

const fallsAsleep = () => expect.poll(async () => (await record()).state, { timeout: 40_000 }).toBe('asleep');

function slowDownload(name) {
  const download = {};
  download.url = bank.site.page((_request, response) => {
    response.writeHead(200, { 'content-type': 'text/csv', 'content-disposition': `attachment; filename=${name}` });
    response.write('row\n'.repeat(1000));
    download.finish = () => response.end('last\n');
  });
  return download;
}

test('an idle browser stays awake until its download has been stored', async () => {
  const download = slowDownload('report.csv');
  await bank.agent.ok('browser_navigate', { url: download.url });
  expect(await stateWellPastTheTimeout()).toBe('running');
  download.finish();
  await fallsAsleep();
  expect(await bank.agent.ok('browser_files', { action: 'list' })).toContain('report.csv');
});

test('a download that a stop interrupts is reported after the wake', async () => {
  await bank.agent.ok('browser_navigate', { url: slowDownload('cut.csv').url });
  await bank.sleep();
  expect(await bank.agent.ok('browser_snapshot')).toContain('before the download of "cut.csv" had finished');
});

test('a page that warns of unsaved work keeps its browser awake up to the limit, and its text survives', async () => {
  const url = bank.site.page('<textarea aria-label="Draft" oninput="onbeforeunload = () => true"></textarea>');
  await bank.agent.ok('browser_navigate', { url });
  await bank.agent.ok('browser_type', { target: 'textarea', text: 'Half a thought' });
  expect(await stateWellPastTheTimeout()).toBe('running');
  await fallsAsleep();
  expect(await bank.agent.ok('browser_snapshot')).toContain('Half a thought');
});

const EDITOR = '<textarea oninput="onbeforeunload = () => true"></textarea>';

async function typeInNewTab(html) {
  await bank.agent.ok('browser_tabs', { action: 'new', url: bank.site.page(html) });
  await bank.agent.ok('browser_type', { target: 'textarea', text: 'x' });
}

test('so does a frame of another site that warns', async () => {
  await typeInNewTab(`<iframe src="${bank.site.page(EDITOR).replace('127.0.0.1', 'localhost')}"></iframe>`);
  expect(await stateWellPastTheTimeout()).toBe('running');
  await fallsAsleep();
});

test('so does a page that is too busy to say whether it warns', async () => {
  const asked = [];
  const signal = bank.site.page((_request, response) => void asked.push(response));
  await typeInNewTab(`${EDITOR}<script>
    oninput = () => Object.assign(new Image(), { src: '${signal}', onerror() { for (;;); } })</script>`);
  await expect.poll(() => asked).not.toHaveLength(0);
  asked[0].end();
  expect(await stateWellPastTheTimeout()).toBe('running');
  await fallsAsleep();
});
