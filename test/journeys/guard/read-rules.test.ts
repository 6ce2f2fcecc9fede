import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { fetchStored } from '../../harness/files.ts';
import { textOf, traceNameIn } from '../tracing/trace-file.ts';
import { setUpGuardedHub } from './guarded-hub.ts';

const READS = ['browser_snapshot', 'browser_take_screenshot', 'browser_console_messages', 'browser_network_requests'];
const PAGES = {
  '/bank': `<body style="background: red"><h1>Hush heading</h1><img src="/none?Hush" width=9 height=9>
    <button id=show onclick="out.append('Hush balance'); fetch('/pressed'); fetch('/Hush'); throw new Error('Hush error')">Show</button><button>Hush other</button>
    <input id=field value="Hush value"><p id=out role=status></p>
    <script>console.error('Hush log'); fetch('/data?Hush'); new WebSocket('ws://' + location.host + '/Hush')</script>`,
  '/data': 'Hush body',
  '/pressed': '',
  '/app.js': (_request, response) =>
    void response.writeHead(200, { 'content-type': 'text/javascript' }).end("console.error('Open bundle')"),
};
const rig = setUpGuardedHub(
  PAGES,
  [
    { tool: 'browser_evaluate', decision: 'allow' },
    { tool: READS, host: 'localhost', decision: 'deny' },
    { tool: 'browser_type', host: 'localhost', decision: 'deny' },
    { tool: 'browser_snapshot', host: 'text.localhost', decision: 'deny' },
    { host: 'asked.localhost', decision: 'ask' },
  ],
  { decision_wait: '100ms', target_wait: '500ms' },
);
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);
const on = (host, path) => `http://${host}:${rig.site.port}${path}`;
const framing = (url, style = '') =>
  rig.site.page(
    `<h1>Open heading</h1><iframe style="${style}" src="${url}"></iframe><script>console.error('Open log')</script>`,
  );
const presses = () => rig.site.requests.filter((request) => request === 'GET /pressed').length;

/** Calls that might quote a document. None has the hidden word in its own arguments. */
const ATTEMPTS = [
  ['browser_snapshot', {}],
  ['browser_snapshot', { target: '#field' }],
  ['browser_find', { text: 'heading' }],
  ['browser_read', {}],
  ['browser_click', { target: '#show' }],
  ['browser_click', { target: 'button' }],
  ['browser_click', { target: 'text=oother' }],
  ['browser_hover', { target: '#show' }],
  ['browser_wait_for', { time: 0.1 }],
  ['browser_wait_for', { text: 'absent', time: 0.1 }],
  ['browser_verify_value', { type: 'textbox', element: 'Field', target: '#field', value: 'x' }],
  ['browser_generate_locator', { target: 'text=other' }],
  ['find_element', { action: 'find', selector: { css_selector: 'button' }, timeout: 0.1 }],
  ['browser_verify_count', { target: 'iframe', role: 'button', count: 0 }],
  ['browser_accessibility_audit', {}],
  ['browser_console_messages', { all: true }],
  ['browser_verify_console', {}],
  ['browser_network_requests', { all: true, static: true }],
];

describe.each([
  ['a page', () => on('localhost', '/bank')],
  ['a frame', () => framing(on('localhost', '/bank'))],
])('%s that may not be read', (_, address) => {
  test('is quoted by no tool, though it may be clicked in', async () => {
    const before = presses();
    expect(await ok('navigate', { url: address() })).not.toContain('Hush');
    for (const [tool, args] of ATTEMPTS) {
      const { text } = await rig.agent.call(tool, args);
      expect(text, tool).not.toMatch(/Hush|2 elements of|no tool|Unknown|invalid_argument: (?!2 elements)/);
    }
    expect(presses()).toBe(before + 1);
  });

  test('answers no question about its text, and says that a click in it is not shown', async () => {
    await ok('navigate', { url: address() });
    await fails('wait_for', { text: 'Hush heading', time: 0.2 });
    expect(await ok('click', { target: '#show' })).toContain('Not shown: Rule 2');
    expect(await fails('type', { target: '#field', text: 'a' })).toContain('Act on a page that you may not read');
  });
});

describe('the page around such a frame', () => {
  test('is shown with a mark in its place', async () => {
    const page = await ok('navigate', { url: framing(on('localhost', '/bank')) });
    expect(page).toMatch(/heading "Open heading".*\niframe .*\[hidden by a rule\]/);
    expect(await ok('read')).toContain('[frame hidden by a rule]');
    expect(await ok('find', { text: 'heading' })).toContain('Frames that are hidden by a rule were not searched');
    expect(await ok('console_messages')).toMatch(/A rule hides \d[\s\S]*Open log/);
    expect(await ok('navigate', { url: framing(rig.site.url('/bank')) })).toContain('Hush heading');
  });

  test('has its own messages, from a script on another host too, and no check passes over what is hidden', async () => {
    const bundle = `<script src="${on('cdn.localhost', '/app.js')}"></script>`;
    await ok('navigate', { url: rig.site.page(`<iframe src="${on('localhost', '/bank')}"></iframe>${bundle}`) });
    expect(await ok('console_messages')).toContain('Open bundle');
    expect(await fails('verify_console', { ignore: ['Open bundle', 'Hush'] })).toContain('that a rule hides');
    expect(await ok('wait_for', { textGone: 'Hush heading' })).toContain('Frames that a rule hides were not searched');
  });

  async function redShare(args = {}) {
    const { images, text } = await rig.agent.call('browser_take_screenshot', args);
    expect(images, text).toHaveLength(1);
    const count = `async () => {
      const image = await createImageBitmap(await (await fetch('data:image/png;base64,${images[0].data}')).blob());
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
      canvas.drawImage(image, 0, 0);
      const pixels = new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer);
      return pixels.filter((pixel) => pixel === 0xff0000ff).length / pixels.length }`;
    await ok('navigate', { url: rig.site.page('') });
    return Number(/page>\n(.*)\n/.exec(await ok('evaluate', { function: count }))[1]);
  }

  test.each([{}, { fullPage: true }, { target: 'iframe' }])('has a gap for it in a screenshot of %j', async (args) => {
    await ok('navigate', { url: framing(rig.site.url('/bank')) });
    expect(await redShare(args)).toBeGreaterThan(0.01);
    await ok('navigate', { url: framing(on('localhost', '/bank')) });
    expect(await redShare(args)).toBe(0);
  });

  test('shows it to a person again afterwards, and has no screenshot if it cannot be left out', async () => {
    await ok('navigate', { url: framing(on('localhost', '/bank')) });
    expect(await ok('take_screenshot')).toContain('Frames that a rule hides are left out');
    expect(await ok('evaluate', { function: '() => document.getAnimations().length' })).toContain('\n0\n');
    await ok('navigate', { url: framing(on('localhost', '/bank'), 'opacity: 1 !important') });
    expect(await fails('take_screenshot')).toContain('could not be left out');
  });

  test('is printed without it', async () => {
    const printed = async (url) => {
      await ok('navigate', { url: framing(url) });
      await ok('pdf_save', { filename: 'page.pdf' });
      return ok('files', { action: 'read', name: 'page.pdf' });
    };
    expect(await printed(rig.site.url('/bank'))).toContain('Hush heading');
    const text = await printed(on('localhost', '/bank'));
    expect(text).toContain('Open heading');
    expect(text).not.toContain('Hush');
  });

  test('is in a trace without it', async () => {
    await ok('navigate', { url: rig.site.page('') });
    await ok('start_tracing');
    await ok('navigate', { url: framing(on('localhost', '/bank')) });
    await ok('click', { target: 'text=Hush other' });
    await ok('click', { target: 'text=Open heading' });
    const reply = await ok('stop_tracing');
    const zip = await fetchStored(rig.agent, traceNameIn(reply));
    expect(reply).toContain('left out');
    expect(textOf(zip)).toContain('Open heading');
    expect(textOf(zip)).not.toContain('Hush');
    expect(Object.keys(unzipSync(zip)).filter((name) => name.endsWith('.jpeg')).length).toBeLessThan(2);
  });
});

test('a page whose text is hidden still has pictures, and tells of a write that its site refused', async () => {
  const url = rig.site.page(`<button onclick="fetch('/missing', { method: 'POST' })">Hush</button>`);
  await ok('navigate', { url: on('text.localhost', new URL(url).pathname) });
  expect(await ok('take_screenshot', { refs: true })).not.toContain('Hush');
  expect(await ok('click', { target: 'button' })).toContain('POST /missing');
});

test("a tab's logs keep what a hidden page did from the pages after it", async () => {
  await ok('tabs', { action: 'new', url: on('localhost', '/bank') });
  await rig.open('/data');
  const requests = await ok('network_requests', { all: true, static: true });
  expect(requests).toMatch(/A rule hides \d[\s\S]*\/data/);
  expect(requests + (await ok('console_messages', { all: true }))).not.toContain('Hush');
  expect(await fails('network_request', { index: 1 })).toContain('permission_denied');
  expect(await ok('har_export', { filename: 'log.har' })).toContain('A rule hides');
  expect(String(await fetchStored(rig.agent, 'log.har'))).not.toContain('localhost');
  await ok('tabs', { action: 'close' });
});

test('an approved action shows what it changed, on a site where each step needs an approval', async () => {
  async function approved(tool, args) {
    await rig.decide(await rig.held(tool, args));
    return rig.agent.ok(tool, args);
  }
  const url = rig.site.page(
    `<iframe src="${rig.site.url('/bank')}"></iframe><button onclick="this.after('Done')">Go</button>`,
  );
  expect(await approved('browser_navigate', { url: on('asked.localhost', new URL(url).pathname) })).toContain(
    'Not shown',
  );
  const page = await approved('browser_snapshot', {});
  expect(page).toContain('Hush heading');
  expect(await approved('browser_click', { target: refOf(page, 'button "Go"') })).toMatch(/Changes:[\s\S]*Done/);
});

test('a frame that an approval showed once is not said to have lost its content', async () => {
  const frame = on(
    'asked.localhost',
    new URL(rig.site.page('<button onclick="this.after(`Paid`)">Pay</button>')).pathname,
  );
  await ok('navigate', { url: framing(frame) });
  const pay = { target: 'text=Pay' };
  await rig.decide(await rig.held('browser_click', pay));
  expect(await ok('click', pay)).toContain('Paid');
  const next = await ok('click', { target: 'text=Open heading' });
  expect(next).toContain('[hidden by a rule]');
  expect(next).not.toMatch(/^- /m);
});
