import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { TOOLS } from '../../test/harness/tools.ts';
import { policySection } from '../config/sections/policy.ts';
import { createPolicy, requireKnownNames } from './policy.ts';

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

test.each([
  [{ tool: ['browser_type', 'browser_clik'] }, 'browser_click'],
  [{ toolset: 'desktp' }, 'desktop'],
])('%j would match nothing, and is refused with the name that was meant', (rule, meant) => {
  const rules = policySection.parse([
    { tool: 'service.*', decision: 'ask' },
    { ...rule, decision: 'deny' },
  ]);
  expect(() => requireKnownNames(rules, TOOLS)).toThrow(
    expect.objectContaining({ message: expect.stringContaining('Rule 2'), next: `Did you mean ${meant}?` }),
  );
});

test('the examples in the docs do what they say', () => {
  const blocks = readFileSync('docs/approvals.md', 'utf8').matchAll(/```yaml\n(.*?)```/gs);
  const [first, closing] = [...blocks].map(([, text]) => parse(text).policy);
  requireKnownNames(policySection.parse([...first, ...closing]), TOOLS);
  const call = (name) => ({ tool: name, toolsets: TOOLS.find((tool) => tool.name === name).toolsets });
  expect([
    decide(first, { url: 'https://example.com/', target: { name: 'Pay now' } }),
    decide(first, { url: 'https://my.bank.example/' }, call('browser_navigate')),
    decide(first, { target: { name: 'myapp-web.service' } }, call('service_control_service')),
  ]).toMatchObject([{ rule: 1 }, { rule: 2 }, { rule: 3 }]);
  const ways = [
    'browser_evaluate',
    'execute_cdp_command',
    'desktop_mouse_click',
    'browser_route',
    'browser_cookie_list',
  ];
  expect(ways.map((name) => decide(closing, {}, call(name)).decision).join(' ')).toBe('ask deny deny deny deny');
  expect(decide(closing).decision).toBe('allow');
});
