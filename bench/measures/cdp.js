import { execFile, spawn } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { BARE_FLAGS } from '../contenders/raw-cdp.js';
import { startHub } from '../contenders/wheelhouse.js';
import { calm, endChild, eventually, scratchFolder, timed } from '../machine.js';
import { FORM_FIELDS, INVOICE_PAGES } from '../site/pages.js';
import { ACCOUNT } from '../site/site.js';

/** The tasks `shop`, `form` and `table`, as one would write them for Playwright. Gives the three codes that it read. */
async function script(endpoint, site) {
  const browser = await chromium.connectOverCDP(endpoint);
  const page = await browser.contexts()[0].newPage();
  const press = (name) => page.getByRole('button', { name }).click();
  const codeAfter = async (words) => /\d{6}/.exec(await page.getByText(words).textContent())[0];
  const codes = [];

  await page.goto(site.url('/shop'));
  await page.getByLabel('Email').fill(ACCOUNT.email);
  await page.getByLabel('Password').fill(ACCOUNT.password);
  await press('Sign in');
  await page.waitForLoadState();
  await page.getByLabel('Filter').fill('Rudder 1137');
  for (const name of ['Add Rudder 1137', 'Review basket', 'Confirm order']) await press(name);
  codes.push(await codeAfter('Order code'));

  await page.goto(site.url('/form'));
  for (const { role, name, value } of FORM_FIELDS) {
    const field = page.getByRole(role, { name });
    if (role === 'textbox') await field.fill(value);
    else await (role === 'combobox' ? field.selectOption(value) : field.check());
  }
  await press('Send application');
  codes.push(await codeAfter('Application number'));

  await page.goto(site.url('/invoices'));
  let total = 0;
  for (let number = 1; number <= INVOICE_PAGES; number++) {
    await page.getByRole('heading', { name: `Invoices, page ${number}` }).waitFor();
    await page.waitForLoadState();
    for (const amount of await page.getByText('$').allTextContents()) total += Number(amount.slice(1));
    if (number < INVOICE_PAGES) await page.getByRole('link', { name: 'Next page' }).click();
  }
  await page.getByLabel('Grand total').fill(String(total));
  await press('File report');
  codes.push(await codeAfter('Report number'));

  await page.close();
  await browser.close();
  return codes;
}

const isDone = (run, codes) =>
  codes.every((code) => code === run.code) &&
  run.ordered === '137' &&
  FORM_FIELDS.every(({ name, value }) => run.form[name] === value) &&
  run.total === run.amounts.reduce((total, amount) => total + amount, 0);

async function startBare({ chromium: program, display }) {
  const home = scratchFolder();
  const child = spawn(program, ['--remote-debugging-port=0', ...BARE_FLAGS, `--user-data-dir=${home}`, 'about:blank'], {
    env: { HOME: home, TMPDIR: home, DISPLAY: display },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let output = '';
  child.stderr.on('data', (chunk) => {
    output += chunk;
  });
  const [address] = await eventually("Chromium's address", () => /ws:\S+(?=\n)/.exec(output));
  return { endpoint: () => address, close: () => endChild(child) };
}

async function startThroughHub({ site }) {
  const hub = await startHub(site);
  await hub.call('browser_navigate', { url: 'about:blank' });
  const args = [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), 'cdp-url', '--data-dir', hub.dataDir];
  return { ...hub, endpoint: async () => (await promisify(execFile)(process.execPath, args)).stdout.trim() };
}

export function measureCdp({ world, record, repeats, each }) {
  const starters = { wheelhouse: startThroughHub, 'bare Chromium': startBare };
  return each(Object.keys(starters), async (name) => {
    const browser = await starters[name](world);
    try {
      // The first round warms both the browser and this process's Playwright, and is not counted.
      for (let round = 0; round <= repeats(5); round++) {
        const endpoint = await browser.endpoint();
        const run = world.site.beginRun();
        await calm();
        const ms = await timed(async () => {
          if (!isDone(run, await script(endpoint, world.site))) throw new Error('The site does not confirm it.');
        });
        if (round > 0) record('cdp', name, { ms: ms - run.serverMs });
      }
    } finally {
      await browser.close();
    }
  });
}
