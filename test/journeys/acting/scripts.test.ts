import { expect, test } from 'vitest';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const inFence = (reply) => /<untrusted-page>\n(.*)\n/.exec(reply)?.[1];
const run = async (source, args = {}) =>
  inFence(await rig.agent.ok('browser_evaluate', { function: source, snapshot: false, ...args }));

const SAMPLE = `async () => ({ title: document.title, list: [1, 'a"b', null, [true]], when: new Date(0), no: undefined })`;
const SAMPLE_JSON = '{"title":"Kept","list":[1,"a\\"b",null,[true]],"when":"1970-01-01T00:00:00.000Z"}';

test.each([
  ['eval', 'window.eval = () => {}; window.Function = undefined'],
  ['JSON', 'JSON.stringify = JSON.parse = () => "wrong"; window.JSON = null'],
  ['Promise', 'Promise.prototype.then = () => {}; window.Promise = function () {}'],
  ['Array', 'Array.prototype.toJSON = () => "wrong"; Array.isArray = Array.from = Array.prototype.push = () => 0'],
  ['Object', 'Object.prototype.toJSON = () => "wrong"; Object.prototype.extra = 1; Object.keys = () => []'],
  ['classes', 'window.Node = window.Map = window.Set = window.Symbol = window.Error = window.CustomEvent = 1'],
])('a script runs on a page that replaces %s', async (_what, tampering) => {
  await rig.open(`<title>Kept</title><button id="go">Go</button><script>${tampering}</script>`);
  expect(await run(SAMPLE)).toBe(SAMPLE_JSON);
  expect(await run('(element) => element.id', { target: 'button' })).toBe('"go"');
  expect(await rig.agent.ok('browser_click', { target: 'button' })).not.toMatch(/pending/i);
});

test('a script runs under a CSP that allows none', async () => {
  const url = rig.site.page((_request, response) => {
    response.setHeader('content-security-policy', "default-src 'none'; require-trusted-types-for 'script'; sandbox");
    return '<title>Kept</title>';
  });
  await rig.agent.ok('browser_navigate', { url });
  expect(await run(SAMPLE)).toBe(SAMPLE_JSON);
});

test('a script may be a function, an expression or statements', async () => {
  await rig.open('<p>Text</p>');
  for (const source of ['function () { return 2 };', '1 + 1 // two', 'const n = 1; n + 1', 'const n = 2; () => n']) {
    expect(await run(source), source).toBe('2');
  }
  expect(await rig.agent.fails('browser_evaluate', { function: '() => {' })).toContain('SyntaxError');
  expect(await rig.agent.fails('browser_evaluate', { function: '() => { throw "no" }' })).toContain('threw "no"');
});

test('values that JSON cannot represent are written readably', async () => {
  await rig.open('<p class="a b">Text</p>');
  const source = `() => {
    const loop = { twice: [location.origin.length > 0] };
    loop.self = loop;
    const { classList } = document.querySelector('p');
    return [loop, window, document.querySelectorAll('p'), classList, new Map([[1, new Set([2n])]]), new TypeError('x'), NaN];
  }`;
  expect(await run(source)).toBe(
    '[{"twice":[true],"self":"[Circular]"},"[Window]",["<p>"],["a","b"],[[1,["2"]]],"TypeError: x",null]',
  );
  expect([await run('() => {}'), await run('() => -Infinity')]).toEqual(['undefined', '-Infinity']);
});

test("with a target, a script sees the variables of that element's frame", async () => {
  const framed = (name) => `<script>var place = '${name}'</script><button>${name}</button>`;
  await rig.open(
    `<iframe src="${rig.site.page(framed('near'))}"></iframe><iframe src="${rig.elsewhere(framed('far'))}"></iframe>`,
  );
  for (const name of ['near', 'far']) {
    const source = 'const known = place; (element) => known + element.textContent';
    expect(await run(source, { target: `text=${name}` })).toBe(`"${name}${name}"`);
  }
});
