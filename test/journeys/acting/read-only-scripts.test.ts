import { beforeAll, expect, test } from 'vitest';
import { HAS_SIDE_EFFECTS, runReadOnlyScript } from '../../../src/worker/scripts/read-only-script.ts';
import { ownCdp } from '../../../src/worker/session/own-cdp.ts';
import { setUpViewRig } from '../seeing/view-rig.ts';

const rig = setUpViewRig();
const read = async (source, target) => runReadOnlyScript({ cdp: await ownCdp(rig.page) }, source, target);

beforeAll(() =>
  rig.open(`<title>Shop</title><button id="pay" onclick="effects++">Pay</button><input value="7">
    <script>var effects = 0, cart = { lines: [{ price: 3 }, { price: 4 }] }, pass = async (value) => value</script>`),
);

test.each([
  ['() => document.title', 'Shop'],
  ['async () => document.querySelector("input").value', '7'],
  ['() => document.getElementById("pay").innerText', 'Pay'],
  ['() => [...document.querySelectorAll("button")].map((each) => ({ each }))', [{ each: '<button>' }]],
  ['() => window.cart.lines.reduce((sum, { price }) => sum + price, 0)', 7],
  ['cart', { lines: [{ price: 3 }, { price: 4 }] }],
  ['() => document.body.getBoundingClientRect()', expect.objectContaining({ x: 8 })],
])('%s runs as a read-only script', async (source, value) => {
  expect(JSON.parse((await read(source)).json)).toEqual(value);
});

test('a script that only reads is given its target', async () => {
  expect(await read('(element) => element.id', await rig.resolve('button'))).toEqual({ json: '"pay"' });
});

test.each([
  '() => document.querySelector("button").click()',
  '() => document.getElementById("pay").click()',
  '() => { try { effects++ } catch {} return 1 }',
  '() => fetch("/").then(() => effects++)',
  '() => setTimeout(() => effects++)',
  '() => { location.hash = "moved" }',
  'async () => { await 0; effects++ }',
  '() => ({ get price() { return effects++ } })',
  '() => ({ toJSON: () => effects++ })',
  '() => ({ then: () => effects++ })',
  '() => pass({ then: () => effects++ })',
  '() => { throw { get splice() { return effects++ }, get stack() { return effects++ } } }',
  '1), (effects++',
  'effects++; 1',
])('%s is refused, and does nothing', async (source) => {
  expect(await read(source)).toBe(HAS_SIDE_EFFECTS);
  expect(await rig.page.evaluate('[effects, location.hash]')).toEqual([0, '']);
});

test('a microtask that a script leaves behind never runs, and later ones of the page do', async () => {
  expect(await read('() => (pass({ then: () => effects++ }), 1)')).toEqual({ json: '1' });
  expect(await rig.page.evaluate('Promise.resolve().then(() => effects)')).toBe(0);
});

test('a native function that a script queues as a microtask never runs', async () => {
  await read('() => (pass({ then: pay.click.bind(pay) }), 1)');
  expect(await rig.page.evaluate('Promise.resolve().then(() => effects)')).toBe(0);
});

test("the page's mutation observers still work afterwards, and the page gains no global", async () => {
  await rig.page.evaluate('new MutationObserver(() => { document.title = "Seen" }).observe(pay, { childList: true })');
  await read('() => 1');
  await read('() => effects++');
  await rig.page.evaluate('pay.textContent = "Paid"');
  expect(
    await rig.page.evaluate('[document.title, Object.keys(window).filter((name) => /^guard/.test(name))]'),
  ).toEqual(['Seen', []]);
});
