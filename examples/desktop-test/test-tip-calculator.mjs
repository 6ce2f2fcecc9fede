// Tests tip-calculator.tcl as a person would, with nothing but the desktop tools: no selectors, and no hooks in it.
//
//   WHEELHOUSE_URL=http://127.0.0.1:8931 WHEELHOUSE_TOKEN=... node test-tip-calculator.mjs [DESKTOP]
import assert from 'node:assert/strict';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const { WHEELHOUSE_URL = 'http://127.0.0.1:8931', WHEELHOUSE_TOKEN } = process.env;
const [desktop = 'desktop'] = process.argv.slice(2);

const client = new Client({ name: 'desktop-test', version: '1.0.0' });
await client.connect(
  new StreamableHTTPClientTransport(new URL('/mcp?tools=desktop', WHEELHOUSE_URL), {
    requestInit: { headers: { authorization: `Bearer ${WHEELHOUSE_TOKEN}` } },
  }),
);

async function call(name, args = {}) {
  const reply = await client.callTool({ name, arguments: { vnc_type: desktop, ...args } });
  const { text } = reply.content.find((part) => part.type === 'text');
  assert(!reply.isError, `${name} failed: ${text}`);
  return JSON.parse(text);
}

const waitFor = (text) => call('desktop_wait', { text, timeout_seconds: 30 });

await waitFor('Calculate');
const { controls } = await call('desktop_find');

async function click(kind, label, clicks = 1) {
  const control = controls.find((candidate) => candidate.kind === kind && candidate.label === label);
  assert(control, `No ${kind} "${label}" among ${JSON.stringify(controls)}`);
  await call('desktop_mouse_click', { ...control.center, clicks });
}

async function enterBill(bill) {
  // A triple click selects what the field holds, so typing replaces it.
  await click('field', 'Bill', 3);
  await call('desktop_keyboard_type', { text: bill });
}

await enterBill('42');
await click('button', 'Calculate');
await waitFor('Total 48.30');
console.log('ok: it adds 15%');

const { screenshot_id } = await call('desktop_screenshot');
await click('checkbox', 'Round up');
await click('button', 'Calculate');
await waitFor('Total 49.00');
assert((await call('desktop_diff', { screenshot_id })).changed);
console.log('ok: it rounds up');

await enterBill('lunch');
await call('desktop_special_key', { key: 'Enter' });
await waitFor('not an amount');
console.log('ok: it refuses what is no amount');

await client.close();
