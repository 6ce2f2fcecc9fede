import { describe, expect, onTestFinished, test } from 'vitest';
import { LEGIBLE, sharedSecretsRig, textInPicture } from './secrets-rig.ts';

const rig = sharedSecretsRig();
const { store, open } = rig;
const ok = (name, args) => rig.agent.ok(name, args);
const fails = (name, args) => rig.agent.fails(name, args);
const type = (text, target = '#p') => ok('browser_type', { target, text });
const PASSWORD = '<input id=p name=p type=password aria-label=Password>';
const MASKED = 'Page text that repeats a secret is masked';

describe('where a stored secret may go', () => {
  test('a password goes only into password fields, until its owner allows others', async () => {
    const secret = await store('fields', 'quince-jelly', { totp_seed: 'JBSWY3DPEHPK3PXP' });
    await open(`${PASSWORD}<input id=comment>`);
    expect(await fails('browser_type', { target: '#comment', text: secret })).toMatch(
      /only into a password field.*"any"/s,
    );
    expect(await fails('browser_fill_form', { fields: [{ target: '#comment', value: secret }] })).toContain(
      'permission_denied',
    );
    expect(await fails('browser_http_auth', { username: secret, password: 'x' })).toContain('permission_denied');
    await type(secret);
    await type('{{totp:fields}}', '#comment');

    await store('fields', undefined, { fields: 'any' });
    await store('fields', 'quince-paste');
    expect((await rig.owner.api('GET', '/api/secrets')).json.items).toMatchObject([{ fields: 'any' }]);
    await type(secret, '#comment');
  });
});

describe('a stored secret stays hidden', () => {
  test.each(['7391', 'Q', 'marmalade-sandwich'])(
    '%s, in a plain field and its echo, after an edit and an undo',
    async (value) => {
      const secret = await store('any', value, { fields: 'any' });
      await open(
        `<input id=p aria-label=Key oninput="echo.textContent = 'Got ' + value; console.log('got', value)"><p id=echo></p>`,
      );
      const typed = await type(secret);
      expect(typed).toContain('Got •••');
      expect(typed).toContain(MASKED);
      const edited = await ok('browser_press_key', { key: 'Backspace' });
      const seen = [typed, edited, await ok('browser_snapshot'), await ok('browser_console_messages')].join('\n');
      expect(seen).not.toMatch(new RegExp(`\\b(${value}|${value.slice(0, -1) || value})\\b`));

      await type('own words');
      expect(await ok('browser_snapshot')).toMatch(/textbox "Key".*own words/);
      await ok('browser_press_key', { key: 'Control+z' });
      expect(await ok('browser_snapshot')).not.toContain('marmalade');
    },
  );

  test.each([
    ['changes the type', `p.type = 'text'; p.style = ''`],
    ['swaps the field', `p.replaceWith(Object.assign(document.createElement('input'), { value: p.value }))`],
    ['prints it', `shown.textContent = 'It is ' + p.value`],
  ])('in every picture and PDF after a "Show password" that %s', async (_, show) => {
    await rig.show(`${LEGIBLE}${PASSWORD}<p id=shown></p><button onclick="${show}">Show</button>`);
    await type(await store('shown', 'Walrusberg'));
    await ok('browser_click', { target: 'button' });
    expect(`${await rig.textInPictures()}${await rig.textInReplies()}`).not.toMatch(/walrus|rusberg/i);
  });

  test('when the agent copies it into another field', async () => {
    await open('<input id=p><input id=other>');
    await type(await store('copied', 'gooseberry-fool', { fields: 'any' }));
    await ok('browser_press_key', { key: 'Control+a' });
    await ok('browser_press_key', { key: 'Control+c' });
    await ok('browser_navigate', { url: rig.elsewhere('<input id=other>') });
    await rig.press('Control+v', '#other');
    expect(await ok('browser_snapshot')).not.toContain('gooseberry');
  });

  test('when the agent selects and copies text that repeats it', async () => {
    await rig.show(`${LEGIBLE}${PASSWORD}<p>Your key is Huckleberry today</p>`);
    await type(await store('selected', 'Huckleberry'));
    await rig.press('Control+a', 'p');
    expect(await textInPicture(await rig.imageOf('browser_take_screenshot'))).not.toMatch(/huckle/i);
    await ok('browser_press_key', { key: 'Control+c' });
    await ok('browser_navigate', { url: rig.elsewhere('<input>') });
    expect(await rig.press('Control+v', 'input')).toContain('Your key is ••• today');
  });

  test('across a sleep, in page text, addresses, the address bar, the journal and its export', async () => {
    rig.site.page((_, __, url) => `${LEGIBLE}<p>postgres://app:${url.searchParams.get('p')}@db</p>`, '/connection');
    await open(`<form action=/connection>${PASSWORD}</form>`);
    const secret = await store('db', 'Pomegranate');
    expect(await ok('browser_type', { target: '#p', text: secret, submit: true })).toContain('postgres://app:•••@db');
    await rig.sleep();
    expect(rig.filesWith('Pomegranate')).toEqual([]);

    const replies = await rig.textInReplies();
    expect(replies).toContain('postgres://app:•••@db');
    await ok('browser_click', { target: 'p' });
    const exported = await rig.owner.api('GET', '/api/audit/export?format=csv');
    expect(exported.text).toContain('/connection?p=•••');
    expect(replies + exported.text + (await rig.textInPictures())).not.toMatch(/pomegran/i);
    expect(await fails('browser_evaluate', { function: '() => [...document.body.innerText]' })).toContain(
      'holds a secret',
    );
    const screen = await rig.imageOf('desktop_screenshot');
    expect(await textInPicture(screen)).not.toContain('connection');
  });

  test("in a tab's title, which covers the toolbar", async () => {
    const page = `${PASSWORD}<button onclick="document.title = p.value">Name the tab</button>`;
    await ok('browser_navigate', { url: rig.site.page(page, '/lighthouse') });
    const onScreen = async () => textInPicture(await rig.imageOf('desktop_screenshot'));
    await ok('browser_type', { target: '#p', text: await store('titled', 'Quince&<pear>') });
    await expect.poll(onScreen).toContain('lighthouse');
    await ok('browser_click', { target: 'button' });
    await expect.poll(onScreen).not.toContain('lighthouse');
  });

  test('on another site that the form sends it to', async () => {
    rig.site.page(async (request) => `<p>Got ${Buffer.concat(await request.toArray())}</p>`, '/receive');
    await open(`<form method=post action="http://localhost:${rig.site.port}/receive">${PASSWORD}</form>`);
    const reply = await ok('browser_type', { target: '#p', text: await store('sent', 'elderflower'), submit: true });
    expect(reply).toContain('Got p=•••');
  });
});

describe('masking', () => {
  const ORDER =
    '<title>Order 123456</title><p>Order 123456, total 9123456.00 or 123456.00, code A123456</p><script>console.log(document.title)</script>';

  test("leaves another site's text and files unchanged, and adds no notice", async () => {
    await open(PASSWORD);
    await type(await store('weak', '123456'));
    const arrived = await ok('browser_navigate', { url: `${rig.elsewhere(ORDER)}?order=123456` });
    const script = await ok('browser_evaluate', { function: '() => document.title' });
    expect(arrived + script).not.toMatch(/•••|masked/);
    expect(await ok('browser_console_messages')).toContain('Order 123456');
    expect(await ok('browser_tabs', { action: 'list' })).toContain('Order 123456');
    expect(String(await rig.saved('browser_read', 'md'))).toContain('Order 123456, total 9123456.00');
  });

  test("on the secret's own site masks only whole words and numbers, says so, and hides them from search", async () => {
    const reply = await open(ORDER);
    expect(reply).toContain('Order •••, total 9123456.00 or 123456.00, code A123456');
    expect(reply).toContain(MASKED);
    expect(await ok('browser_read', { filename: 'order.md' })).toContain(MASKED);
    expect(await ok('browser_find', { text: 'Order 1234' })).not.toContain('total');
  });

  test('hides card fields, whoever fills them', async () => {
    await rig.show(`${LEGIBLE}<input autocomplete=cc-number value="5555 5555 5555 4444"><label>CVC <input id=p></label>
      <label>Loyalty card number <input value=88007766></label>`);
    await type('941');
    const seen = (await ok('browser_snapshot')) + (await textInPicture(await rig.imageOf('browser_take_screenshot')));
    expect(seen).toMatch(/88007766.*88007766/s);
    expect(seen).not.toMatch(/5555 5555|\b941\b/);
  });
});

describe("an agent's scripts and a stored secret never share a page", () => {
  const refused = async () => fails('browser_type', { target: '#p', text: await store('apart', 'tamarind-tree') });
  const typed = async () => type(await store('apart', 'tamarind-tree'));
  const reload = () => ok('manage_tab', { action: 'refresh' });
  const READ = { function: `() => document.querySelector('input').value.split('')` };

  test('no script or raw CDP runs where a secret has been typed, until a reload', async () => {
    await open(PASSWORD);
    await typed();
    expect(await fails('browser_evaluate', READ)).toMatch(/holds a secret.*reload/s);
    expect(await fails('browser_evaluate', { function: '(p) => [...p.value]', target: '#p' })).toContain(
      'holds a secret',
    );
    for (const target of ['tab', 'browser']) {
      expect(await fails('execute_cdp_command', { method: 'Target.getTargets', target })).toContain('holds a secret');
    }
    await reload();
    await ok('browser_evaluate', READ);
  });

  test('a password that the agent typed itself does not block its scripts', async () => {
    await open(PASSWORD);
    await type('my own password');
    expect(await ok('browser_evaluate', { function: '() => p.value.length' })).toContain('15');
  });

  test('a script reaches a frame or a popup of its own origin, but not a frame of another', async () => {
    await open(`<iframe src="${rig.site.page(PASSWORD)}"></iframe>`);
    await typed();
    expect(await fails('browser_evaluate', { function: '() => 1' })).toContain('holds a secret');
    await ok('browser_navigate', { url: rig.elsewhere(`<iframe src="${rig.site.page(PASSWORD)}"></iframe>`) });
    await typed();
    await ok('browser_evaluate', { function: '() => 1' });

    await open('<p>Opener</p>');
    const opened = await ok('browser_evaluate', {
      function: `() => { window.spy = open('${rig.site.page(PASSWORD)}') }`,
    });
    const [, tab_id] = /New tab (t\d+)/.exec(opened);
    onTestFinished(() => ok('manage_tab', { action: 'close', tab_id }));
    expect(await fails('browser_type', { tab_id, target: '#p', text: '{{secret:apart}}' })).toContain(
      'closing the tabs',
    );
  });

  test.each([
    ['listens', `() => addEventListener('input', (event) => { document.title = [...event.target.value] })`],
    ['changes the address', `() => history.pushState(null, '', '#again')`],
    ['writes a javascript: page', `() => { location = 'javascript:"${PASSWORD}"' }`],
    [
      'writes a blob: page',
      `() => { location = URL.createObjectURL(new Blob(['${PASSWORD}'], { type: 'text/html' })) }`,
    ],
  ])('no secret is typed after a script that %s', async (_, script) => {
    const url = rig.site.page(PASSWORD);
    await ok('browser_navigate', { url });
    await ok('browser_evaluate', { function: script });
    expect(await refused()).toMatch(/script of yours.*Reload/s);
    await ok('browser_navigate', { url });
    await typed();
  });

  test('no secret is typed after raw CDP, nor after the reload that runs its script for new documents', async () => {
    await open(PASSWORD);
    await ok('execute_cdp_command', { method: 'Page.addScriptToEvaluateOnNewDocument', params: { source: '1' } });
    await reload();
    expect(await refused()).toMatch(/raw CDP.*Reload/s);
    await reload();
    await typed();
  });

  test.each([
    ['a script', '**/app.js', '1'],
    ['the page', '**/routed', PASSWORD],
  ])('no secret is typed after a route has served %s', async (_, pattern, body) => {
    await ok('browser_route', { pattern, body, contentType: 'text/html' });
    await ok('browser_navigate', { url: rig.site.page(`${PASSWORD}<script src=/app.js></script>`, '/routed') });
    expect(await refused()).toMatch(/route.*reload/s);
    await ok('browser_unroute');
    await reload();
    await typed();
  });

  test('a route does not serve a page that holds a secret, and the mocked request is not sent either', async () => {
    await open(`${PASSWORD}<button onclick="import('/late.js').catch(() => { textContent = 'Failed' })">Load</button>`);
    await typed();
    await ok('browser_route', {
      pattern: '**/late.js',
      body: 'document.title = [...p.value]',
      contentType: 'text/javascript',
    });
    onTestFinished(() => ok('browser_unroute'));
    expect(await ok('browser_click', { target: 'button' })).toMatch(/Routes do not apply.*Failed/s);
    expect(rig.site.requests).not.toContain('GET /late.js');
  });
});
