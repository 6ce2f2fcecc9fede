import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fetchStored } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';

const rig = setUpRig({ limits: { file_size: '9MB' } });

const PASSWORD = 'Zq7ünï-horse Battery';
const LEAK = `<script>class LeakedOrder { note = 'kept for ever'; }
  orders = Array.from({ length: 20000 }, () => new LeakedOrder());
  dropped = Array.from({ length: 30 }, () => document.createElement('section'));</script>`;

async function snapshot() {
  const text = await rig.agent.ok('browser_heap_snapshot', { filename: 'heap' });
  const raw = (await fetchStored(rig.agent, 'heap.heapsnapshot')).toString();
  return { text, raw, heap: JSON.parse(raw) };
}

function countOf({ snapshot: { meta }, nodes, strings }, className) {
  const [object, name] = [meta.node_types[0].indexOf('object'), strings.indexOf(className)];
  const width = meta.node_fields.length;
  return nodes.filter((type, at) => at % width === 0 && type === object && nodes[at + 1] === name).length;
}

test('saves a whole snapshot, and names the class that leaks', async () => {
  await rig.open(LEAK);
  const { text, raw, heap } = await snapshot();
  expect(text).toMatch(/LeakedOrder x20000: /);
  expect(text).toContain('with 30 detached DOM nodes');
  expect(countOf(heap, 'LeakedOrder')).toBe(20000);
  expect(heap.nodes.length).toBe(heap.snapshot.node_count * heap.snapshot.meta.node_fields.length);
  expect(heap.strings).toContain('kept for ever');
  expect(raw, "the walker's channel").not.toMatch(/w[\da-f]{32}/);
});

test('refuses a snapshot past the file limit, and leaves nothing of it', async () => {
  await rig.open('<script>many = Array.from({ length: 100000 }, (_, n) => ({ n }))</script>');
  expect(await rig.agent.fails('browser_heap_snapshot')).toContain('limits.file_size');
  expect(readdirSync(rig.hub.dataDir, { recursive: true }).filter((path) => /outgoing\/./.test(path))).toEqual([]);
  await rig.open(LEAK);
  expect(countOf((await snapshot()).heap, 'LeakedOrder')).toBe(20000);
});

test('holds no password that the agent typed, nor its keystrokes', async () => {
  await rig.open(`<input type=password oninput="(globalThis.seen ??= {})[value] = [value]">`);
  await rig.agent.ok('browser_type', { target: 'input', text: 'Own-pass-4711', slowly: true });
  const { text, raw } = await snapshot();
  expect(text).toContain('The contents of strings are left out');
  expect(raw).not.toContain('Own-');
});

test('is refused once a stored secret was typed, and after a restart holds it in no form', async () => {
  const owner = await rig.hub.signIn();
  await owner.api('PUT', '/api/secrets/shop', { origins: [rig.site.origin], password: PASSWORD });
  await rig.open('<input type=password>');
  await rig.agent.ok('browser_type', { target: 'input', text: '{{secret:shop}}' });
  expect(await rig.agent.fails('browser_heap_snapshot')).toContain('A secret has been typed');
  // The page is gone, but its process is not.
  await rig.open('<p>Signed in');
  expect(await rig.agent.fails('browser_heap_snapshot')).toContain('Stop the browser');
  await rig.agent.ok('browser_control', { action: 'stop' });

  const echo = rig.site.page((_, response) => void response.end(PASSWORD));
  const url = rig.site.page(`${LEAK}<script>fetch('${echo}').then((reply) => reply.text()).then((secret) => {
    const element = document.createElement('div');
    element.title = 'x' + secret;
    kept = [secret, 'glued' + secret + 'on', [...secret].reverse().join(''), secret.slice(9), 'x'.repeat(1012) + secret,
      { [secret]: 1, ['by' + secret.toUpperCase()]: 2, ['x'.repeat(1012) + secret]: 3 }, new RegExp(secret), Symbol(secret),
      new WeakMap([[element, secret.slice(9)]]), element];
    document.body.append('Ready');
  })</script><body>`);
  await rig.agent.ok('browser_navigate', { url });
  await rig.agent.ok('browser_wait_for', { text: 'Ready' });
  const { raw, heap } = await snapshot();
  expect(heap.strings.filter((text) => /Zq7|7qZ|horse|rse Battery|yrettaB/i.test(text))).toEqual([]);
  expect(countOf(heap, 'LeakedOrder')).toBe(20000);
  expect(heap.strings).toContain('orders');
  expect(raw).not.toContain('kept for ever');

  await rig.open(`<p>${PASSWORD}`);
  expect(await rig.agent.fails('browser_heap_snapshot')).toContain('An open page shows a secret');
});
