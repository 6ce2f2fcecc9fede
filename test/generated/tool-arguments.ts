import { outlineOf } from '../../src/config/outline.ts';
import { fitting, fittingOrSpoiled, oddText, orOdd } from '../harness/generated.ts';
import { fc } from '../harness/seeded.ts';

export const PAGE = `<title>Order</title><h1>Order</h1>
  <form onsubmit="return false">
    <label>Name <input id="name" name="name" placeholder="Name"></label> <textarea id="note"></textarea>
    <input id="count" type="number"> <input id="day" type="date"> <input id="level" type="range">
    <input id="gift" type="checkbox"> <input id="scan" type="file">
    <select id="size"><option>Small<option>Large</select> <button id="send" class="wide">Send</button>
  </form>
  <div id="bin" draggable="true" ondragover="return false" ondrop="return false">Bin</div><p hidden id="unseen">Later</p>
  <iframe srcdoc="<button>Inside</button>"></iframe><div style="height: 3000px"></div>
  <script>console.error('Loaded'); document.cookie = 'a=1'; localStorage.a = sessionStorage.a = 1; fetch('/')</script>`;

const mostly = (...meaningful) => fc.oneof({ arbitrary: fc.constantFrom(...meaningful), weight: 3 }, oddText);
const seldom = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, arbitrary);

const ELEMENTS = 'name note count day level gift scan size send bin unseen'.split(' ').map((id) => `#${id}`);
const target = fc.oneof(
  { arbitrary: fc.constantFrom(...ELEMENTS), weight: 5 },
  fc.constantFrom('e1', 'f1e1', 'input', 'html', 'iframe', 'text=Send', "getByRole('button', { name: /(/ })"),
  fc.tuple(fc.constantFrom('', '', '#', '//', 'text=', 'role=', 'getByText('), oddText).map((two) => two.join('')),
);
const file = mostly('notes.txt', 'state.json', 'page.pdf');
const script = fc.oneof(
  orOdd('() => 1n', '() => window', '(el) => el', '() => { throw null }', '() => Symbol()', 'async () => [NaN]'),
  oddText.map((text) => `() => ${JSON.stringify(text)}`),
  oddText.map((text) => `() => { throw new Error(${JSON.stringify(text)}) }`),
);

/** Either on the fixture site, or with no host at all. */
function addresses(site) {
  const after = (...starts) => fc.tuple(fc.constantFrom(...starts), oddText).map((two) => two.join(''));
  return fc.oneof(
    { arbitrary: after(site.url('/?'), site.url('/#'), site.url('/')), weight: 3 },
    after('data:', 'data:text/html,', 'about:', 'about:blank#', 'javascript:', './'),
    fc.constantFrom(site.url(), 'http://', 'https://[', 'not an address'),
  );
}

function byName(site) {
  return {
    browser_id: seldom(orOdd('default')),
    tab_id: seldom(orOdd('t1')),
    vnc_type: mostly('browser'),
    url: addresses(site),
    origin: addresses(site),
    proxy_server: fc.constantFrom('http://', 'socks5://[', 'not an address'),
    domain: orOdd('127.0.0.1'),
    path: orOdd('/'),
    ...Object.fromEntries(['target', 'startTarget', 'endTarget', 'css_selector'].map((name) => [name, target])),
    selector: fc.oneof(
      { arbitrary: fc.record({ css_selector: target }), weight: 2 },
      fc.dictionary(
        fc.constantFrom(...'ref xpath id name text placeholder tag_name class_name aria_label aria_role'.split(' ')),
        orOdd('send', 'Name', 'button', '//input'),
        { minKeys: 1, maxKeys: 2 },
      ),
    ),
    text: orOdd('Send', 'Order'),
    value: orOdd('true', '5', 'Large', '2030-01-31', 'Enter'),
    values: fc.array(orOdd('Small', 'Large'), { maxLength: 2 }),
    key: orOdd('a', 'Enter', 'Shift+Tab', 'Control+a'),
    function: script,
    file,
    paths: fc.array(file, { maxLength: 2 }),
    pattern: orOdd('**', '*.service'),
    headers: fc.array(orOdd('X-A: b', 'X-A: 漢', 'Content-Length: -1'), { maxLength: 2 }),
    locale: orOdd('de-DE'),
    timezone: orOdd('Europe/Berlin'),
    command: fc.tuple(mostly('app:echo'), oddText).map((two) => two.join(' ')),
    console: mostly('shop'),
    unit_name: mostly('shop.service', 'shop', 'other'),
    pid: fc.constantFrom(0, 1, 7, 7, 8, 2 ** 31 - 1),
  };
}

const step = (names) =>
  fc.oneof(
    fc.record({ tool: fc.constant('browser_type'), arguments: fc.record({ target, text: oddText }) }),
    fc.record({
      tool: orOdd('browser_batch', 'browser_snapshot', 'browser_press_key'),
      arguments: fc.record({ key: names.key }, { requiredKeys: [] }),
    }),
  );

/** Where one tool means something else by a name. */
const OWN_NAMES = {
  browser_batch: (names) => ({ steps: fc.array(step(names), { maxLength: 3 }) }),
  browser_files: () => ({ name: file }),
  browser_set_storage_state: () => ({ filename: file }),
  execute_cdp_command: () => ({
    domain: seldom(orOdd('Runtime', 'DOM')),
    method: mostly('Runtime.evaluate', 'DOM.getDocument', 'Browser.getVersion', 'Page.noSuchMethod'),
    params: fc.record({ expression: oddText, depth: fitting({ type: 'number' }) }, { requiredKeys: [] }),
  }),
};

export function argumentsFor(tool, site) {
  const names = byName(site);
  return fittingOrSpoiled(fitting(outlineOf(tool.input), { ...names, ...OWN_NAMES[tool.name]?.(names) }));
}
