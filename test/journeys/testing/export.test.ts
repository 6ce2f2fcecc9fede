import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { TOTP } from 'otpauth';
import { afterAll, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { launchOptions } from '../../harness/chromium.ts';
import { startHub } from '../../harness/hub.ts';
import { HOSTILE, startDesk } from './desk.ts';

const [PASSWORD, SEED] = ['correct horse battery', 'JBSWY3DPEHPK3PXP'];

const desk = await startDesk();
const hub = await startHub({ sites: [desk] });
const agent = await hub.connect({ tools: 'core,testing' });
const project = mkdtempSync(join(tmpdir(), 'wheelhouse-export-'));
afterAll(async () => {
  await Promise.all([hub.close(), desk.close()]);
  rmSync(project, { recursive: true });
});

mkdirSync(join(project, 'tests'));
symlinkSync(resolve('node_modules'), join(project, 'node_modules'));
writeFileSync(
  join(project, 'playwright.config.mjs'),
  `export default ${JSON.stringify({ testDir: 'tests', timeout: 90_000, workers: 1, use: { launchOptions: launchOptions(), actionTimeout: 20_000 } })}`,
);

/** Runs the real @playwright/test. Gives what it printed, and what was done on the site meanwhile. */
function playwrightTest(name, env) {
  const args = [resolve('node_modules/@playwright/test/cli.js'), 'test', name, '--reporter=list'];
  const options = { cwd: project, env: { PATH: process.env.PATH, HOME: project, NO_COLOR: '1', ...env } };
  return new Promise((done) =>
    execFile(process.execPath, args, options, (_, out, errors) =>
      done({ output: out + errors, events: desk.events.splice(0) }),
    ),
  );
}

async function saveAndExport(name, params) {
  await agent.ok('browser_routine', { action: 'save', name, params });
  await agent.ok('browser_routine', { action: 'export', name, filename: `${name}.spec.ts` });
  const { items } = (await hub.api('GET', '/api/browsers/default/files')).json;
  const { text } = await hub.api('GET', `/api/files/${items.find((file) => file.name === `${name}.spec.ts`).id}`);
  expect((await hub.api('GET', `/api/routines/${name}/playwright-test`)).json.source).toBe(text);
  writeFileSync(join(project, 'tests', `${name}.spec.ts`), text);
  return text;
}

const click = (target) => agent.ok('browser_click', { target });
const type = (target, text, more = {}) => agent.ok('browser_type', { target, text, ...more });

test('the exported test of a form with secrets, files and checks passes unedited, and sends what the agent sent', async () => {
  const owner = await hub.signIn();
  await owner.api('PUT', '/api/secrets/desk', { origins: [desk.origin], password: PASSWORD, totp_seed: SEED });
  await agent.ok('browser_files', { action: 'put', name: 'log.txt', content: 'paper jam' });
  const page = await agent.ok('browser_navigate', { url: desk.url('/new') });
  await type('#a1', HOSTILE);
  await type('#a2', '{{secret:desk}}');
  await type('#a3', 'typed in the clear');
  await type('[placeholder=Code]', '{{totp:desk}}');
  await agent.ok('browser_select_option', { target: 'select', values: ['High'] });
  await type('textarea', 'new', { replace: 'old' });
  const boxes = ['Urgent', 'Quiet', 'Send a copy'].map((name) => refOf(page, `checkbox "${name}"`));
  await agent.ok('browser_fill_form', { fields: boxes.map((target) => ({ target, value: 'true' })) });
  await type('[name=shipping]', 'Oslo');
  await type('input:not([name], [type], [placeholder])', '3');
  await type('[contenteditable]', 'Twice');
  await agent.ok('browser_select_option', { target: '[role=combobox]', values: ['Print'] });
  await agent.ok('browser_file_upload', { target: 'label input[type=file]', paths: ['log.txt'] });
  await click('text=Add a photo');
  await agent.ok('browser_file_upload', { paths: ['log.txt'] });
  await agent.ok('browser_verify_value', { target: '#a1', value: HOSTILE });
  await agent.ok('browser_verify_value', { target: 'select', value: 'High' });
  await agent.ok('browser_verify_value', { target: 'select', value: '2' });
  await agent.ok('browser_verify_value', { target: boxes[0], value: 'true' });
  await agent.ok('browser_verify_value', { target: '[contenteditable]', value: 'Twice' });
  await click(refOf(page, 'button "Save"'));
  await agent.ok('browser_verify_url', { url: '/tickets/*' });
  await agent.ok('browser_verify_element_visible', { role: 'heading', accessibleName: 'Ticket filed' });
  await agent.ok('browser_verify_text_visible', { text: 'State Open' });
  await agent.ok('browser_verify_console');
  const done = desk.events.splice(0);

  const source = await saveAndExport('file_ticket', { subject: HOSTILE, priority: 'High' });
  expect(source).toContain("await page.getByRole('textbox', { name: 'Subject' }).fill(params.subject);");
  expect(source).not.toMatch(/horse|in the clear|\be\d+\b/);

  const secrets = { SECRET_DESK: PASSWORD, TOTP_DESK: SEED, PARAM_PASSWORD_AGAIN: 'typed in the clear' };
  const { output, events } = await playwrightTest('file_ticket', secrets);
  expect(output, source).toContain('1 passed');
  const isCode = (event) => event.startsWith('code ');
  expect(events.filter((event) => !isCode(event))).toEqual(done.filter((event) => !isCode(event)));
  expect(new TOTP({ secret: SEED }).validate({ token: events.find(isCode).slice(5), window: 3 })).not.toBeNull();
});

test('the exported test of rows, cards, dialogs, a popup, a frame and a download passes, with other values too', async () => {
  const page = await agent.ok('browser_navigate', { url: desk.url('/orders') });
  await agent.ok('browser_verify_count', { role: 'row', text: 'Order 1', count: 2 });
  await agent.ok('browser_verify_list_visible', { target: 'ul', items: ['Bo', 'Anna'] });
  await type('tr:nth-child(2) td:nth-child(4) input', '12', { submit: true });
  await click('tr:nth-child(2) button');
  await agent.ok('browser_handle_dialog', { accept: true });
  await agent.ok('browser_handle_dialog', { accept: true });
  await click('.card:first-child button');
  await click('li:first-child button');
  await click('h2:last-of-type + button');
  for (const target of ['summary', 'details span', 'details i', 'details button']) await click(target);
  await click(refOf(page, 'button "It'));
  await click('text=Rename');
  await agent.ok('browser_handle_dialog', { accept: true, promptText: 'Harbour' });
  await click('text=Help');
  await agent.ok('browser_tabs', { action: 'select', index: 1 });
  await click('text=Helpful');
  await agent.ok('browser_tabs', { action: 'close' });
  await click('text=Report');
  await click(refOf(page, 'button "Sealed"'));
  await agent.ok('browser_drag', { startTarget: '[draggable]', endTarget: '[role=region]' });
  await type('[aria-label=Message]', 'Hello');
  await agent.ok('browser_press_key', { key: 'return' });
  await agent.ok('browser_wait_for', { text: 'Message sent' });
  await agent.ok('browser_verify_text_visible', { text: 'Message sent' });
  await agent.ok('browser_read', { target: 'table' });
  await agent.ok('browser_evaluate', { function: "() => log('script')" });
  await click('text=Sync');
  await expect.poll(() => desk.events).toContain('synced');
  const done = desk.events.splice(0);
  expect(done.slice(0, 4)).toEqual(['Crates 104 12', 'cancel 104', 'buy Lamp', 'done Ann']);

  const source = await saveAndExport('orders', { order: 'Order 104' });
  expect(source).toContain("page.frameLocator('iframe[title=\"Chat\"]').getByRole('textbox', { name: 'Message' })");
  const saved = await playwrightTest('orders');
  expect(saved.output, source).toContain('1 passed');
  expect(saved.events).toEqual(done);

  // The site is no longer as it was saved, so an assertion must fail; the steps before it use the other order.
  desk.page('<input aria-label="Message">', '/chat');
  const changed = await playwrightTest('orders', { PARAM_ORDER: 'Order 7' });
  expect(changed.output).toMatch(/showsText[\s\S]*1 failed/);
  expect(changed.events.slice(0, 2)).toEqual(['Crates 7 12', 'cancel 7']);
});
