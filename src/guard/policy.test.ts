import { expect, test } from 'vitest';
import { policySection } from '../config/sections/policy.ts';
import { createPolicy } from './policy.ts';

const CLICK = { tool: 'browser_click', toolsets: ['core'], role: 'operator' };

function decide(rules, intent = {}, action = {}) {
  return createPolicy(policySection.parse(rules))({ ...CLICK, intent: { sentence: '', ...intent }, ...action });
}
const matches = (rule, intent, action) => decide([{ decision: 'ask', ...rule }], intent, action).rule === 1;

test('the first rule that matches decides, and with none a call is allowed', () => {
  const rules = [
    { host: 'a.test', decision: 'allow' },
    { tool: 'browser_*', decision: 'Deny' },
  ];
  expect(decide(rules, { url: 'https://a.test/' })).toEqual({ decision: 'allow', rule: 1 });
  expect(decide(rules, { url: 'https://b.test/' })).toEqual({ decision: 'deny', rule: 2 });
  expect(decide(rules, {}, { tool: 'ask_human' })).toEqual({ decision: 'allow' });
});

test.each([
  ['*.example.com', 'https://shop.example.com/pay', true],
  ['*.example.com', 'https://SHOP.example.com.:8443/', true],
  ['*.example.com', 'blob:https://shop.example.com/1234', true],
  ['*.example.com', 'https://example.com/', false],
  ['*.example.com', 'https://shop.example.com.evil.test/', false],
  ['*.example.com', 'https://shop.example.com@evil.test/', false],
  ['example.com', 'https://exampleXcom/', false],
  ['example.com:443', 'https://example.com/', true],
  ['localhost:3000', 'http://localhost:3001/', false],
  ['bücher.example', 'https://xn--bcher-kva.example/', true],
  ['*', 'about:blank', false],
])('host %s against %s is %s', (host, url, expected) => {
  expect(matches({ host }, { url })).toBe(expected);
});

test("a restriction covers a site's frames, and trust does not", () => {
  const inFrame = { url: 'https://stranger.test/', pageUrl: 'https://bank.test/' };
  expect(matches({ host: 'bank.test' }, inFrame)).toBe(true);
  expect(matches({ host: 'bank.test', decision: 'allow' }, inFrame)).toBe(false);
  expect(matches({ host: 'bank.test', decision: 'allow' }, { ...inFrame, url: 'about:srcdoc' })).toBe(true);
});

test.each(['Pay now', ' PAY\n now', 'P\u200bay\u00a0now', 'Ｐａｙ now'])(
  'a target is matched as it reads: %j',
  (name) => {
    expect(matches({ target: 'pay now' }, { target: { name } })).toBe(true);
  },
);

test('a rule matches the action, the toolset and the role, and the same way each time', () => {
  expect(matches({ tool: 'browser_click' }, { action: 'browser_click' }, { tool: 'browser_press_key' })).toBe(true);
  expect(matches({ tool: 'service.control_service' }, {}, { tool: 'service_control_service' })).toBe(true);
  expect(matches({ toolset: ['cdp', 'desktop'] }, {})).toBe(false);
  expect(matches({ role: ['admin', 'viewer'] }, {})).toBe(false);
  expect(matches({ target: '*' }, {})).toBe(false);
  const policy = createPolicy(policySection.parse([{ target: '/pay/g', decision: 'deny' }]));
  const action = { ...CLICK, intent: { sentence: '', target: { name: 'pay' } } };
  expect([policy(action).decision, policy(action).decision]).toEqual(['deny', 'deny']);
});

test.each([{ target: '/(/' }, { host: 'https://example.com' }, { tool: [] }, { tools: 'x' }])(
  '%j is refused',
  (rule) => {
    expect(policySection.safeParse([{ decision: 'ask', ...rule }]).success).toBe(false);
  },
);
