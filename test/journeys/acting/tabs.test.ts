import { describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { startSite } from '../../harness/site.ts';
import { setUpRig } from './rig.ts';

const rig = setUpRig({ browser: { max_tabs_per_browser: 4 } });
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);
const newTabIn = (reply) => /(?:New|Opened) tab (t\d+)/.exec(reply)[1];
const anotherAgent = async () => rig.hub.connect({ token: await rig.hub.tokenFor() });

describe('navigation', () => {
  test.each([
    'file:///etc/hostname',
    'view-source:about:blank',
    'chrome://version',
    ' FiLe:/',
    'about:version',
    'javascript:1',
  ])('refuses %s in every tool that opens an address', async (url) => {
    expect(await fails('navigate', { url })).toContain('permission_denied');
    expect(await fails('tabs', { action: 'new', url })).toContain('permission_denied');
    expect(await rig.agent.fails('navigate_page', { action: 'navigate', url })).toContain('permission_denied');
    expect(await rig.agent.fails('manage_tab', { action: 'create', url })).toContain('permission_denied');
  });

  test('opens an address without a scheme, a fragment, data: and about:blank, and goes back', async () => {
    expect(await fails('navigate_back', {})).toContain('no page to go back to');
    expect(await ok('navigate', { url: `localhost:${rig.site.port}/echo?a=1` })).toContain('Got a=1');
    expect(await ok('navigate', { url: `localhost:${rig.site.port}/echo?a=1#part` })).toContain('#part');
    expect(await ok('navigate', { url: 'data:text/html,<h1>Inline</h1>' })).toContain('heading "Inline"');
    expect(await ok('navigate', { url: 'about:blank' })).toContain('Page: about:blank');
    expect(await ok('navigate_back', {})).toContain('heading "Inline"');
  });

  test('reports an error status, and keeps the page for a response with no content', async () => {
    const empty = rig.site.page((_request, response) => void response.writeHead(204).end());
    expect(await ok('navigate', { url: rig.site.url('/missing') })).toContain('HTTP status 404');
    await open(`<a href="${empty}">Nothing</a> <a href="mailto:ada@example.com">Mail</a>`);
    expect(await ok('navigate', { url: empty })).toContain('the tab keeps its own');
    expect(await ok('click', { target: 'text=Nothing' })).not.toContain('pending');
  });

  test('follows a redirect by script, and names a load that does not end', async () => {
    expect(await open('<script>location.replace("/echo?moved")</script>')).toContain('Got moved');
    expect(await open('<h1>Here</h1><img src=/never>')).toMatch(/Still pending: the page's load[\s\S]*Here/);
  });

  test('a redirect or a link to a place that is not allowed is an error that names it', async () => {
    const closed = await startSite();
    const redirect = rig.site.page(
      (_request, response) => void response.writeHead(302, { location: closed.url('/x') }).end(),
    );
    try {
      expect(await fails('navigate', { url: redirect })).toMatch(new RegExp(`egress_blocked.*${closed.port}`));
      await open(`<a href="${closed.url('/y').replace('http', 'https')}">Out</a>`);
      expect(await fails('click', { target: 'a' })).toContain('egress_blocked');
      expect(closed.connections()).toBe(0);
    } finally {
      await closed.close();
    }
  });

  test('a link to an attachment reports the download, and a form in a frame reports its response', async () => {
    const file = rig.site.page((_request, response) => {
      response.writeHead(200, { 'content-disposition': 'attachment; filename=report.csv' }).end('a,b');
    });
    await open(
      `<a href="${file}">Get</a><iframe src="${rig.site.page('<form action=/slow><input name=say></form>')}"></iframe>`,
    );
    expect(await ok('click', { target: 'a' })).toContain('report.csv');
    expect(await ok('type', { target: 'input', text: 'Answered', submit: true })).toMatch(/Changes:[\s\S]*Answered/);
    expect(await ok('navigate', { url: file })).toContain('The address is a download');
  });

  test("no keyboard shortcut opens one of the browser's internal pages", async () => {
    await open('<h1>Stay</h1>');
    for (const key of ['Control+u', 'Control+h', 'Control+Shift+I', 'Control+w']) await ok('press_key', { key });
    expect(await ok('tabs', { action: 'list' })).toMatch(/^0: \[tab t1\] http[^\n]*$/);
  });

  test('a site that drops the connection is unavailable', async () => {
    const url = rig.site.page((request) => void request.socket.destroy());
    expect(await fails('navigate', { url })).toContain('unavailable');
  });
});

describe('dialogs', () => {
  test('an alert from the first script is named at once, and other calls say that it is open', async () => {
    expect(await open('<script>alert("Welcome")</script><h1>Behind</h1>')).toContain('an alert dialog: "Welcome"');
    expect(await fails('snapshot', {})).toContain('dialog_open');
    expect(await fails('click', { target: 'h1' })).toContain('dialog_open');
    expect(await ok('tabs', { action: 'list' })).toContain('alert dialog open');
    expect(await ok('handle_dialog', { accept: true })).toContain('heading "Behind"');
    expect(await fails('handle_dialog', { accept: true })).toContain('shows no dialog');
  });

  test('a confirm from a zero-delay timer is reported, and so is a prompt that follows it', async () => {
    await open(
      `<button onclick="setTimeout(() => { out.textContent = confirm('Sure?') + ' ' + prompt('Name?', 'none') })">Go</button><p id=out></p>`,
    );
    expect(await ok('click', { target: 'button' })).toMatch(/^Clicked button "Go"\.\n.*a confirm dialog: "Sure\?"/);
    expect(await ok('handle_dialog', { accept: false })).toContain('a prompt dialog: "Name?"');
    expect(await ok('handle_dialog', { accept: true, promptText: 'Ada' })).toContain('false Ada');
  });

  test('a dialog in the middle of a form stops the filling, which does not resume afterwards', async () => {
    await open('<input id=a type=checkbox onclick="alert(1)"><input id=b>');
    const fields = [
      { target: '#a', value: 'true' },
      { target: '#b', value: 'late' },
    ];
    expect(await ok('fill_form', { fields })).toMatch(/no later field is filled[\s\S]*alert/);
    await ok('handle_dialog', { accept: true });
    expect(await value('[a.checked, b.value]')).toEqual([true, '']);
  });

  test('a dialog ends a wait, and stays open during work in another tab', async () => {
    const other = newTabIn(
      await rig.agent.ok('manage_tab', {
        action: 'create',
        background: true,
        url: rig.elsewhere('<button>Other</button>'),
      }),
    );
    await open('<p id=out></p>');
    await ok('evaluate', { function: "setTimeout(() => { out.textContent = 'Answer ' + confirm('Now?') }, 600)" });
    expect((await rig.agent.call('browser_wait_for', { text: 'never', time: 20 })).text).toContain('dialog_open');
    await ok('click', { target: 'button', tab_id: other });
    expect(await ok('handle_dialog', { accept: true })).toContain('Answer true');
    await ok('tabs', { action: 'close', tab_id: other });
  });

  test('dismissing a beforeunload prompt keeps the text, and accepting it leaves', async () => {
    await open('<input id=f><script>onbeforeunload = (event) => event.preventDefault()</script>');
    await ok('click', { target: '#f' });
    await ok('type', { target: '#f', text: 'draft' });
    const leave = () => ok('navigate', { url: rig.site.url('/echo?left') });
    expect(await leave()).toContain('beforeunload');
    expect(await ok('handle_dialog', { accept: false })).not.toContain('pending');
    expect(await value('f.value')).toBe('draft');
    await leave();
    expect(await ok('handle_dialog', { accept: true })).toContain('Got left');
  });
});

describe('tabs', () => {
  test('a popup is reported, and when it closes itself the opener is current again', async () => {
    const popup = rig.site.page(
      `<title>Sign in</title><button onclick="opener.out.textContent = 'Signed in'; window.close()">Allow</button>`,
    );
    await open(`<button onclick="window.open('${popup}', '', 'width=400,height=300')">Connect</button><p id=out></p>`);
    const reply = await ok('click', { target: 'button' });
    expect(reply).toContain(`${popup} "Sign in"`);
    const shown = await ok('tabs', { action: 'select', tab_id: newTabIn(reply) });
    expect(await ok('click', { target: refOf(shown, 'button "Allow"') })).toMatch(/closed[\s\S]*\[tab t1\]/);
    expect(await ok('snapshot', {})).toContain('Signed in');
  });

  test.each([
    ['a link to a new tab', '<a href=/echo?new target=_blank>Open</a>', {}],
    ['the middle button', '<a href=/echo?new>Open</a>', { button: 'middle' }],
  ])('%s is reported, and the current tab stays', async (_how, html, args) => {
    await open(html);
    const reply = await ok('click', { target: 'a', ...args });
    expect(reply).toContain('/echo?new');
    expect(reply).not.toContain('pending');
    expect(await ok('snapshot', {})).toContain('link "Open"');
    await ok('tabs', { action: 'close', tab_id: newTabIn(reply) });
  });

  test("a popup's first-script alert is reported by the click", async () => {
    const popup = rig.site.page('<script>alert("From the popup")</script>');
    await open(`<button onclick="window.open('${popup}')">Open</button>`);
    const reply = await ok('click', { target: 'button' });
    await expect.poll(() => ok('tabs', { action: 'list' })).toContain('alert dialog open');
    await ok('handle_dialog', { accept: true });
    await ok('tabs', { action: 'close', index: 1 });
    expect(reply).toMatch(/New tab|From the popup/);
  });

  test('two flows interleave on one token, each with its tab_id', async () => {
    const form = rig.site.page('<input id=f><button onclick="document.title += f.value">Add</button>');
    const ids = [
      newTabIn(await ok('tabs', { action: 'new', url: form })),
      newTabIn(await ok('tabs', { action: 'new', url: form })),
    ];
    const flow = async (tab_id) => {
      for (const round of [1, 2]) {
        await ok('type', { tab_id, target: '#f', text: `${tab_id}.${round};` });
        await ok('click', { tab_id, target: 'button' });
      }
      return value('document.title', { tab_id });
    };
    expect(await Promise.all(ids.map(flow))).toEqual(ids.map((id) => `${id}.1;${id}.2;`));
    for (const tab_id of ids) await ok('tabs', { action: 'close', tab_id });
    expect(await fails('snapshot', { tab_id: ids[0] })).toMatch(/not_found[\s\S]*Use one of: t1/);
  });

  test('calls on one tab run in order, another tab does not wait, and a cancelled call frees its tab', async () => {
    await open('<p id=out></p>');
    const other = newTabIn(await rig.agent.ok('manage_tab', { action: 'create', background: true }));
    const cancel = new AbortController();
    const script = "() => { out.textContent += 'first '; fetch('/echo?running'); return new Promise(() => {}) }";
    const stuck = rig.agent
      .call('browser_evaluate', { function: script }, { signal: cancel.signal })
      .catch(() => 'cancelled');
    await expect.poll(() => rig.site.requests).toContain('GET /echo?running');
    let queuedAnswer = 'waiting';
    const queued = value("out.textContent += 'second'").then((text) => {
      queuedAnswer = text;
    });
    expect(await value('1 + 1', { tab_id: other })).toBe(2);
    expect(queuedAnswer).toBe('waiting');
    cancel.abort();
    await queued;
    expect([await stuck, queuedAnswer]).toEqual(['cancelled', 'first second']);
    await ok('tabs', { action: 'close', tab_id: other });
  });

  test("two tokens do not switch or close each other's tab", async () => {
    const second = await anotherAgent();
    await open('<h1>Mine</h1>');
    expect(await second.ok('browser_snapshot')).toContain('Mine');
    await second.ok('browser_navigate', { url: rig.site.page('<h1>Theirs</h1>') });
    expect(await ok('snapshot', {})).toContain('Mine');
    expect(await second.ok('browser_close')).toMatch(/keeps running for these:\n0: \[tab t1\]/);
    expect(await ok('snapshot', {})).toContain('Mine');
  });

  test('an isolated context has cookies of its own', async () => {
    const url = rig.site.page('<h1>Jar</h1>');
    await ok('navigate', { url });
    await value("document.cookie = 'who=default'");
    const tab_id = newTabIn(await ok('tabs', { action: 'new', url, isolatedContext: 'guest' }));
    expect(await value('document.cookie')).toBe('');
    expect(await ok('tabs', { action: 'list' })).toContain('context "guest"');
    await ok('tabs', { action: 'close', tab_id });
    expect(await value('document.cookie')).toBe('who=default');
  });

  test('neither an agent nor a page gets past max_tabs_per_browser', async () => {
    await open(`<button onclick="for (let n = 0; n < 4; n++) window.open('/echo?' + n)">Flood</button>`);
    expect(await ok('click', { target: 'button' })).toContain('browser.max_tabs_per_browser');
    expect((await ok('tabs', { action: 'list' })).split('\n')).toHaveLength(4);
    expect(await fails('tabs', { action: 'new' })).toMatch(/resource_exhausted[\s\S]*max_tabs_per_browser/);
    for (const index of [3, 2, 1]) await ok('tabs', { action: 'close', index });
  });

  test("tabs, their ids and each token's current tab come back after a sleep, and no id is used twice", async () => {
    const second = await anotherAgent();
    await open(
      `<h1></h1><script>fetch('/slow?say=First').then(async (r) => document.querySelector('h1').append(await r.text()))</script>`,
    );
    const [, theirs] = /\[tab (t\d+)\]/.exec(
      await second.ok('browser_navigate', { url: rig.site.page('<h1>Second</h1>') }),
    );
    const before = await ok('tabs', { action: 'list' });
    await ok('control', { action: 'stop' });
    expect(await second.ok('browser_snapshot')).toMatch(new RegExp(`\\[tab ${theirs}\\][\\s\\S]*Second`));
    expect(await ok('snapshot', {})).toMatch(/\[tab t1\][\s\S]*First/);
    expect(await ok('tabs', { action: 'list' })).toBe(before);
    await ok('control', { action: 'stop' });
    expect(await second.ok('browser_close')).toContain('is not running');
    expect(JSON.parse(await ok('control', { action: 'get_state' })).state).toBe('asleep');
    expect(await ok('tabs', { action: 'list' })).toMatch(/^0: \[tab t1\].*\(current\)$/);
    expect(await ok('close', {})).toContain('the browser has stopped');
    const [, fresh] = /about:blank.*\[tab t(\d+)\]/.exec(await ok('snapshot', {}));
    expect(Number(fresh)).toBeGreaterThan(Number(theirs.slice(1)));
  });
});
