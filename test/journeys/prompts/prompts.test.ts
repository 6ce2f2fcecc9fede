import { describe, expect, test } from 'vitest';
import { fileIdIn } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';
import { PASSKEY, PRINT_IN_FRAME, PRINT_IN_POPUP, pageThat, REST_OF_PAGE } from './pages.ts';

const rig = setUpRig();
const ok = (tool, args = {}) => rig.agent.ok(`browser_${tool}`, args);
const fails = (tool, args = {}) => rig.agent.fails(`browser_${tool}`, args);

/** Passkeys need a host name, so the page is opened as localhost. */
async function run(script) {
  await ok('navigate', { url: rig.elsewhere(pageThat(script)) });
  return ok('click', { target: '#go' });
}

async function expectInputToArrive() {
  expect(await ok('type', { target: '#code', text: '123', submit: true })).toContain('sent 123');
  expect(await ok('click', { target: '#other' })).toContain('other;');
}

describe('a link to another application', () => {
  test.each(['madeupapp://join?id=5', 'tel:5550100', 'mailto:ada@example.com'])('%s is reported', async (address) => {
    await rig.open(`<a href="${address}">Open</a>${REST_OF_PAGE}`);
    expect(await ok('click', { target: 'a' })).toContain(`another application to open "${address}"`);
    await expectInputToArrive();
  });

  test('is reported at the end of a redirect too', async () => {
    const url = rig.site.page((_request, response) => void response.writeHead(302, { location: 'meet://7' }).end());
    await rig.open(`<a href="${url}">Join</a>${REST_OF_PAGE}`);
    expect(await ok('click', { target: 'a' })).toContain('another application to open "meet://7"');
    await expectInputToArrive();
  });
});

describe('a passkey prompt', () => {
  test('is reported, blocks input but not reads, and is dismissed as a dialog', async () => {
    expect(await run(PASSKEY)).toMatch(/shows a passkey prompt: ".*localhost.*browser_handle_dialog/);
    expect(await fails('type', { target: '#code', text: '1' })).toMatch(/dialog_open.*passkey/);
    expect(await ok('snapshot')).toContain('Other way');
    expect(await fails('handle_dialog', { accept: true })).toMatch(/"Cancel".*ask_human/s);
    expect(await ok('handle_dialog', { accept: false })).toContain('NotAllowedError');
    await expectInputToArrive();
  });

  test('is dismissed by Escape', async () => {
    await run(PASSKEY);
    expect(await ok('press_key', { key: 'Escape' })).toMatch(/Dismissed.*NotAllowedError/s);
    await expectInputToArrive();
  });

  test('belongs to its own tab, and closes with its page', async () => {
    await run(PASSKEY);
    await ok('tabs', { action: 'new', url: rig.elsewhere(REST_OF_PAGE) });
    await expectInputToArrive();
    await ok('tabs', { action: 'close' });
    expect(await fails('click', { target: '#other' })).toContain('passkey');
    await rig.open(REST_OF_PAGE);
    await expectInputToArrive();
  });
});

test.each([
  ['a device', 'navigator.usb.requestDevice({ filters: [] })', 'NotFoundError'],
  ['the screen', 'navigator.mediaDevices.getDisplayMedia()', 'NotAllowedError'],
])('a prompt for %s is reported with its own text, and dismissed', async (_what, request, error) => {
  expect(await run(`${request}.catch((error) => say(error.name))`)).toMatch(/shows a prompt: ".*localhost/);
  expect(await ok('handle_dialog', { accept: false })).toContain(error);
  await expectInputToArrive();
});

describe('the clipboard', () => {
  const PASTE = `await navigator.clipboard.writeText('link-77'); navigator.clipboard.readText().then(say, (e) => say(e.name))`;

  test('is read by a script, and the site gains no permission by that', async () => {
    await run(`await navigator.clipboard.writeText('línk 76')`);
    expect(await ok('evaluate', { function: '() => navigator.clipboard.readText()' })).toContain('"línk 76"');
    expect(await rig.value(`navigator.permissions.query({ name: 'clipboard-read' }).then((p) => p.state)`)).toBe(
      'prompt',
    );
  });

  test('is given to a page only when its prompt is accepted', async () => {
    expect(await run(PASTE)).toMatch(/permission prompt: ".*clipboard/);
    expect(await ok('click', { target: '#other' })).toContain('other;');
    expect(await ok('handle_dialog', { accept: false })).toContain('NotAllowedError');

    const waiting = await ok('evaluate', { function: '() => navigator.clipboard.readText().then(say)' });
    expect(waiting).toMatch(/no value.*permission prompt/s);
    expect(await ok('handle_dialog', { accept: true })).toMatch(/Chose "Allow".*link-77/s);
    expect(await ok('click', { target: '#go' })).not.toMatch(/prompt|pending/);
    expect(await ok('console_messages', { level: 'debug' })).toContain('0 console messages');
  });
});

test('a permission that is always refused is reported', async () => {
  const reply = await run(`navigator.geolocation.getCurrentPosition(say, () => say('no place'))`);
  expect(reply).toContain('asked for the location. It is refused');
});

test.each([
  ['a popup', PRINT_IN_POPUP],
  ['a hidden frame', PRINT_IN_FRAME],
])('what %s prints is stored as a PDF, and the page goes on', async (_where, script) => {
  const reply = await run(script);
  expect(reply).toMatch(/asked to print.*Downloaded ".*\.pdf".*printed;/s);
  const text = await ok('files', { action: 'read', name: fileIdIn(reply) });
  expect(text).toMatch(/Receipt 4471.*Second sheet/s);
  expect(text).not.toContain('Other way');
  await expectInputToArrive();
});

describe('HTTP sign-in', () => {
  const guarded = (request, response) => {
    if (request.headers.authorization === `Basic ${btoa('ada:open:sesame')}`) return '<h1>Inside</h1>';
    response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end();
  };

  test("a script's first challenge ends in its 401, and is answered as a dialog", async () => {
    const { pathname } = new URL(rig.site.page(guarded));
    expect(await run(`say((await fetch('${pathname}')).status)`)).toMatch(/needs credentials.*401;/s);
    await expectInputToArrive();
    expect(await fails('handle_dialog', { accept: true, promptText: 'ada' })).toContain('USER:PASSWORD');
    await ok('handle_dialog', { accept: true, promptText: 'ada:open:sesame' });
    expect(await ok('click', { target: '#go' })).toContain('200;');
  });

  test('a page is reloaded with the credentials, which are in no log or journal entry', async () => {
    expect(await ok('navigate', { url: rig.site.page(guarded) })).toContain('browser_handle_dialog');
    expect(await ok('handle_dialog', { accept: true, promptText: 'ada:not this' })).toContain(
      'refused the credentials',
    );
    expect(await ok('handle_dialog', { accept: true, promptText: 'ada:open:sesame' })).toContain('Inside');
    expect(JSON.stringify([await rig.hub.journal(), rig.hub.log])).not.toMatch(/open:sesame|not this/);
  });
});
