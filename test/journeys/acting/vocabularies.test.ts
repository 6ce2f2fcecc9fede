import { describe, expect, test } from 'vitest';
import { setUpRig } from './rig.ts';

const rig = setUpRig({ limits: { screenshot_side: 1500 } });
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);
const json = async (name, args) => (await rig.agent.call(name, args)).json;

describe('the unified tools', () => {
  const FORM = `<title>Form</title><input name=who placeholder=Name value=A><input type=password id=pw value=hunter2-hunter2>
    <button data-testid=go onclick="out.textContent = 'Hello ' + document.querySelector('input').value">Greet</button>
    <ul><li class=item data-n=1>One<li class=item data-n=2>Two</ul><p id=out></p><div style="height:3000px"></div>`;
  const interact = (action, selector, rest) => json('interact_element', { action, selector, ...rest });
  const find = (action, selector, rest) => json('find_element', { action, selector, ...rest });

  test('act on a page and read it', async () => {
    const url = rig.site.page(FORM);
    expect(await json('navigate_page', { action: 'navigate', url })).toMatchObject({
      success: true,
      url,
      title: 'Form',
      status: 200,
    });
    await interact('type', { placeholder: 'Name' }, { value: 'd', clear_first: false });
    await interact('press_key', { name: 'who' }, { value: 'a' });
    expect((await interact('click', { data_testid: 'go' })).changes).toContain('Hello Ada');
    expect((await interact('hover', { text: 'Two' })).success).toBe(true);
    expect(await find('get_text', { id: 'out' })).toMatchObject({ text: 'Hello Ada' });
    expect(await find('get_attribute', { text: 'Two' }, { attribute_name: 'data-n' })).toMatchObject({ value: '2' });
    expect(await find('get_attribute', { text: 'Two' }, { attribute_name: 'constructor' })).toMatchObject({
      value: null,
    });
    expect(await find('find', { name: 'who' })).toMatchObject({
      count: 1,
      element: { role: 'textbox', value: 'Ada', visible: true },
    });
    expect((await find('find_all', { class_name: 'item' })).elements.map(({ text }) => text)).toEqual(['One', 'Two']);
    expect(await find('find_all', { class_name: 'none' })).toEqual({ success: true, elements: [], count: 0 });
    await interact('scroll', undefined, { value: 'down 250' });
    await interact('scroll', undefined, { value: '-50' });
    expect(await value('scrollY')).toBe(200);
  });

  test('show no password', async () => {
    await open(FORM);
    const replies = [
      await find('find', { id: 'pw' }),
      await find('get_text', { id: 'pw' }),
      await find('get_attribute', { id: 'pw' }, { attribute_name: 'value' }),
      await json('navigate_page', { action: 'get_source' }),
    ];
    expect(replies.map(({ success }) => success)).toEqual([true, true, true, true]);
    expect(JSON.stringify(replies)).not.toContain('hunter2');
  });

  test("fail with an error name and the page's context", async () => {
    await open(FORM);
    const context = {
      page_title: 'Form',
      current_url: expect.stringContaining(rig.site.origin),
      dom_snapshot: expect.stringContaining('Greet'),
    };
    const notFound = { success: false, error: 'ElementNotFound', context };
    expect(await interact('click', { text: 'Greets' })).toMatchObject(notFound);
    expect(await find('wait_for', { text: 'Greets' }, { timeout: 0.1 })).toMatchObject(notFound);
    expect(JSON.stringify(await interact('click', { class_name: 'item' }))).toMatch(/AmbiguousSelector.*One.*Two/);
    expect(await find('find', { css_selector: '<<' })).toMatchObject({ error_code: 'invalid_argument' });
    expect(await interact('type', { name: 'who' })).toMatchObject({ message: 'The action type needs `value`.' });
  });

  test('wait_for waits until the element is shown', async () => {
    await open('<p id=late hidden>Late</p><script>setTimeout(() => { late.hidden = false }, 700)</script>');
    expect(await find('wait_for', { id: 'late' }, { timeout: 20 })).toMatchObject({ element: { visible: true } });
  });

  test('move through the history, refresh, and split a long source into pages', async () => {
    const long = `<title>Long</title><!--${'"é"'.repeat(9000)}--><p>End</p>`;
    await open(long);
    await ok('navigate', { url: rig.site.url('/echo?second') });
    expect(await json('navigate_page', { action: 'go_back' })).toMatchObject({ title: 'Long' });
    expect(await json('navigate_page', { action: 'get_info' })).toMatchObject({
      title: 'Long',
      can_go_forward: true,
      loading: false,
    });
    let source = '';
    for (let offset = 0; offset !== undefined; ) {
      const piece = await json('navigate_page', { action: 'get_source', offset });
      source += piece.source;
      offset = piece.next_offset;
    }
    expect(source).toContain(`<!--${'"é"'.repeat(9000)}-->`);
    expect(await json('navigate_page', { action: 'go_forward' })).toMatchObject({ title: 'Echo' });
    await value("document.querySelector('h1').textContent = 'Edited'");
    expect((await json('manage_tab', { action: 'refresh', ignore_cache: true })).changes).toContain('Got second');
  });

  test('manage tabs, also by the older tool names, which are not listed', async () => {
    const { tab_id } = await json('new_tab', { url: rig.site.page(FORM), background: true });
    const { tabs } = await json('manage_tab', { action: 'list' });
    expect(tabs.map(({ tab_id, current }) => [tab_id, current])).toEqual([
      ['t1', true],
      [tab_id, false],
    ]);
    await json('manage_tab', { action: 'activate', tab_id });
    await json('type_text', { selector: { name: 'who' }, text: 'Bo' });
    await json('click_element', { selector: { text: 'Greet' } });
    expect(await json('query', { selector: { id: 'out' } })).toMatchObject({ element: { text: 'Hello Bo' } });
    expect(await json('close_tab', {})).toMatchObject({ tab_id, tabs: [{ tab_id: 't1', current: true }] });
    expect(await rig.agent.toolNames()).not.toContain('query');
  });

  test('human_like moves the mouse through many points and types key by key', async () => {
    await open(`<input id=f><button style="margin:300px" onclick="clicks++">Go</button><script>
      var clicks = 0, points = 0, keys = ''; onmousemove = () => points++; onkeydown = (event) => { keys += event.key }</script>`);
    await interact('click', { text: 'Go' }, { human_like: true });
    await interact('type', { id: 'f' }, { value: 'a b', human_like: true });
    expect(await value('[clicks, points > 8, keys, f.value]')).toEqual([1, true, 'a b', 'a b']);
  });
});

describe('browser_batch', () => {
  const LOGIN = `<input id=u aria-label=User><button onclick="out.innerHTML = '<p>Hi ' + u.value + '</p><button id=next onclick=this.after(&quot;Done&quot;)>Next</button>'">Sign in</button><div id=out></div>`;
  const step = (tool, args) => ({ tool, arguments: args });
  const signIn = [step('browser_type', { target: '#u', text: 'ada' }), step('click', { target: 'text=Sign in' })];

  test('gives a line for each step and the changes once', async () => {
    await open(LOGIN);
    const reply = await ok('batch', { steps: [...signIn, step('browser_click', { target: '#next' })] });
    expect(reply).toMatch(
      /^1\. Typed into textbox "User"\.\n2\. Clicked button "Sign in"\.\n3\. Clicked button "Next"\.\nChanges:[\s\S]*Hi ada[\s\S]*Done/,
    );
  });

  test('names a page once when it is opened and then searched', async () => {
    const steps = [step('navigate', { url: rig.site.page(LOGIN) }), step('find', { text: 'Sign in' })];
    expect(await ok('batch', { steps })).toMatch(/^1\. Page: .*\n2\. 1 match:\n/);
  });

  test('stops at the first failure, says which, and shows what the earlier steps did', async () => {
    await open(LOGIN);
    const error = await fails('batch', {
      steps: [...signIn, step('click', { target: '#none' }), step('click', { target: '#next' })],
    });
    expect(error).toMatch(/not_found: Step 3 of 4 \(browser_click\) failed[\s\S]*Hi ada/);
    expect(await value('out.textContent')).toBe('Hi adaNext');
    expect(await fails('batch', { steps: [step('browser_batch', {})] })).toContain('cannot hold a batch');
  });

  test('continues through a dialog', async () => {
    await open(`<button onclick="textContent = 'Said ' + confirm('Sure?')">Ask</button>`);
    expect(
      await ok('batch', { steps: [step('click', { target: 'button' }), step('handle_dialog', { accept: true })] }),
    ).toContain('Said true');
  });
});

describe('evaluate', () => {
  test('takes functions and expressions under a strict CSP, on the page or an element', async () => {
    await open((_request, response) => {
      response.setHeader('content-security-policy', "default-src 'none'");
      return '<title>Strict</title><p id=p>Text</p>';
    });
    expect(await ok('evaluate', { function: 'document.title' })).toContain('"Strict"');
    expect(await ok('evaluate', { function: 'async function (element) { return element.id }', target: 'p' })).toContain(
      '"p"',
    );
    expect(await ok('evaluate', { function: '() => {}' })).toContain('undefined');
    expect(await value('{ const a = { n: 1n, set: new Set([p]) }; a.self = a; return [a, a.set] }')).toEqual([
      { n: '1', set: ['<p>'], self: '[Circular]' },
      ['<p>'],
    ]);
  });

  test('reports what a script throws, and a value too long for a reply', async () => {
    await open('<p>Page</p>');
    expect(await fails('evaluate', { function: '() => missing.value' })).toContain(
      'ReferenceError: missing is not defined',
    );
    expect(await fails('evaluate', { function: '() => {' })).toContain('SyntaxError');
    expect(await ok('evaluate', { function: "'x'.repeat(100000)" })).toMatch(/Cut at \d+ of 100002 characters/);
    expect(await ok('evaluate', { function: '[1, 2]', filename: 'value.json' })).toContain('Saved');
    expect(await ok('files', { action: 'read', name: 'value.json' })).toContain('[1,2]');
    expect(
      await ok('evaluate', { function: "() => { location = '/echo?left'; return new Promise(() => {}) }" }),
    ).toContain('Got left');
  });
});

describe('screenshots', () => {
  async function shot(args) {
    const { images, text } = await rig.agent.call('browser_take_screenshot', args);
    const read = `createImageBitmap(new Blob([Uint8Array.fromBase64('${images[0].data}')])).then((image) => {
      const pen = new OffscreenCanvas(1, 1).getContext('2d');
      pen.drawImage(image, -image.width >> 1, -image.height >> 1);
      return { size: [image.width, image.height], middle: [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)] } })`;
    return { text, type: images[0].mimeType, ...(await value(read)) };
  }

  test('show the viewport, an element out of view, or a whole page too large to go inline', async () => {
    await open(
      '<body style="margin:0;background:#00f"><div style="height:2900px"></div><div id=red style="width:120px;height:100px;background:#f00"></div>',
    );
    expect(await ok('resize', { width: 600, height: 400 })).toContain('600x400');
    expect(await shot({})).toMatchObject({ type: 'image/png', size: [600, 400], middle: [0, 0, 255] });
    expect(await shot({ target: '#red' })).toMatchObject({ size: [120, 100], middle: [255, 0, 0] });
    const whole = await shot({ fullPage: true });
    expect(whole.size[1]).toBe(1500);
    expect(whole.text).toMatch(/x3000\. Shown at 50%[\s\S]*Saved/);
    expect(await shot({ filename: 'small.webp' })).toMatchObject({ type: 'image/webp', size: [600, 400] });
    expect(await value('[innerWidth, innerHeight]')).toEqual([600, 400]);
  });

  test('media features are set one by one, and null resets one', async () => {
    const matches = () => value("['(prefers-color-scheme: dark)', 'print'].map((query) => matchMedia(query).matches)");
    await ok('emulate_media', { colorScheme: 'dark' });
    await ok('emulate_media', { media: 'print' });
    expect(await matches()).toEqual([true, true]);
    await ok('emulate_media', { media: null });
    expect(await matches()).toEqual([true, false]);
  });
});

test("a file chooser is reported by the click that opened it, even as a new document's first input", async () => {
  for (let round = 0; round < 4; round++) {
    const ref = /\[(?:ref=)?(e\d+)\]/.exec(await open('<input type=file aria-label=Scan>'))[1];
    expect(await ok('click', { target: ref, snapshot: false })).toContain('A file chooser is open');
  }
});

test('stored files reach a page by its chooser, by a named input and by a drop', async () => {
  await ok('files', { action: 'put', name: 'note.txt', content: 'hello' });
  await open(`<button onclick="f.click()">Attach</button><input id=f type=file hidden onchange="show([...files]); value = null" oncancel="out.append('cancelled ')">
    <p id=zone ondragover="return false" ondrop="show(event.dataTransfer.files); return false">Zone</p><p id=out></p>
    <script>const show = async ([file]) => out.append(file.name + ':' + await file.text() + ' ')</script>`);
  const paths = ['note.txt'];
  expect(await fails('file_upload', { paths })).toContain('No file chooser is open');
  expect(await ok('click', { target: 'button' })).toContain('A file chooser is open');
  await ok('file_upload', {});
  await ok('click', { target: 'button' });
  expect(await fails('file_upload', { paths: [...paths, ...paths] })).toContain('takes only one file');
  await ok('file_upload', { paths });
  await ok('file_upload', { paths, target: '#f' });
  await ok('drop', { paths, target: '#zone' });
  await expect.poll(() => value('out.textContent')).toBe(`cancelled ${'note.txt:hello '.repeat(3)}`);
});
