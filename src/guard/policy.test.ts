import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { TOOLS } from '../../test/harness/tools.ts';
import { policySection } from '../config/sections/policy.ts';
import { createPolicy, requireKnownNames, tighten } from './policy.ts';

const INPUT_TOOLS = TOOLS.filter(({ policy }) => policy.checks === 'input');
const CLICK = { tool: 'browser_click', toolsets: ['core'], role: 'operator' };

function decide(rules, intent = {}, action = {}) {
  return createPolicy(
    policySection.parse(rules),
    INPUT_TOOLS,
  )({ ...CLICK, intent: { sentence: '', ...intent }, ...action });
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
])('the host pattern %s matches %s: %s', (host, url, expected) => {
  expect(matches({ host }, { url })).toBe(expected);
});

test("a deny rule on a host also covers other sites' frames in its pages, and an allow rule does not", () => {
  const inFrame = { url: 'https://stranger.test/', pageUrl: 'https://bank.test/' };
  expect(matches({ host: 'bank.test' }, inFrame)).toBe(true);
  expect(matches({ host: 'bank.test', decision: 'allow' }, inFrame)).toBe(false);
  expect(matches({ host: 'bank.test', decision: 'allow' }, { ...inFrame, url: 'about:srcdoc' })).toBe(true);
});

test.each(['Pay now', ' PAY\n now', 'P\u200bay\u00a0now', 'Ｐａｙ now'])(
  'a target matches regardless of case, spacing and Unicode form: %j',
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
  const policy = createPolicy(policySection.parse([{ target: '/pay/g', decision: 'deny' }]), INPUT_TOOLS);
  const action = { ...CLICK, intent: { sentence: '', target: { name: 'pay' } } };
  expect([policy(action).decision, policy(action).decision]).toEqual(['deny', 'deny']);
});

test.each([{ target: '/(/' }, { host: 'https://example.com' }, { tool: [] }, { tools: 'x' }])(
  'the rule %j is refused',
  (rule) => {
    expect(policySection.safeParse([{ decision: 'ask', ...rule }]).success).toBe(false);
  },
);

test.each([
  [{ tool: ['browser_type', 'browser_clik'] }, 'browser_click'],
  [{ toolset: 'desktp' }, 'desktop'],
])('%j would match nothing, and is refused with a suggestion of the right name', (rule, meant) => {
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
  const [, first, named] = [...blocks].map(([, text]) => parse(text).policy);
  requireKnownNames(policySection.parse([...first, ...named]), TOOLS);
  const call = (name) => ({ tool: name, toolsets: TOOLS.find((tool) => tool.name === name).toolsets });
  expect([
    decide(first, { url: 'https://example.com/', target: { name: 'Pay now' } }),
    decide(first, { url: 'https://my.bank.example/' }, call('browser_navigate')),
    decide(first, { target: { name: 'myapp-web.service' } }, call('service_control_service')),
  ]).toMatchObject([{ rule: 1 }, { rule: 2 }, { rule: 3 }]);
  const raw = (name, url) => decide([...named, ...first], { url, rawAccessTo: 'any_page' }, call(name)).decision;
  expect(raw('browser_evaluate', 'http://localhost:3000/')).toBe('allow');
  expect(raw('desktop_mouse_click', 'http://localhost:3000/')).toBe('deny');
});

const PAY = { tool: 'browser_click', target: '/pay/i', host: 'shop.test', decision: 'ask' };
const SCRIPT = { tool: 'browser_evaluate' };

test.each([
  ['a rule on clicks', [PAY], 'ask'],
  ['the strictest of several', [PAY, { target: 'Delete', decision: 'deny' }], 'deny'],
  ['a rule on another host', [{ ...PAY, host: 'other.test' }], 'allow'],
  ['a rule on another role', [{ ...PAY, role: 'admin' }], 'allow'],
  ['a rule on ops', [{ tool: 'service_*', target: 'db', decision: 'deny' }], 'allow'],
  ['a rule on another raw toolset', [{ toolset: 'cdp', decision: 'deny' }], 'allow'],
  ['a rule on requests, which holds by itself', [{ request: 'POST *', decision: 'ask' }], 'allow'],
  ['a later rule that names it', [PAY, { ...SCRIPT, decision: 'allow' }], 'allow'],
  ['a later rule that allows all', [PAY, { decision: 'allow' }], 'ask'],
  ['a later rule that allows all browser tools', [PAY, { tool: 'browser_*', decision: 'allow' }], 'ask'],
  ['an earlier rule that allows the host', [{ host: 'shop.test', decision: 'allow' }, PAY], 'allow'],
])('a script on the shop gets the expected decision under %s', (_, rules, decision) => {
  const url = 'https://shop.test/';
  expect(decide(rules, { url, rawAccessTo: [url] }, SCRIPT).decision).toBe(decision);
});

test("a target's visible text can make a decision stricter, and never looser", () => {
  const shows = (name, shown) => ({
    url: 'https://shop.test/',
    target: { name },
    alternatives: [{ action: 'browser_click', name: shown }],
  });
  const next = { target: 'Next', decision: 'allow' };
  expect(decide([PAY], shows('Submit', 'Pay'))).toEqual({ decision: 'ask', rule: 1, alternative: 0 });
  expect(decide([next, PAY], shows('Pay', 'Next')).decision).toBe('ask');
  expect(decide([next, { decision: 'deny' }], shows('Next', 'Onward')).decision).toBe('allow');
});

const stored = (decision, more = {}) => ({
  name: decision,
  decision,
  action: 'browser_click',
  words: [],
  sites: [],
  ...more,
});
const decideWith = (configured, rules, intent) =>
  tighten(createPolicy(policySection.parse(configured), INPUT_TOOLS), rules, INPUT_TOOLS)({ ...CLICK, intent });

test.each([
  ['allow', ['ask'], { decision: 'ask', rule: 'ask' }],
  ['deny', ['ask'], { decision: 'deny', rule: 1 }],
  ['ask', ['ask', 'deny'], { decision: 'deny', rule: 'deny' }],
])('the setting says %s and stored rules say %j: the strictest wins', (decision, others, ruling) => {
  expect(
    decideWith(
      [{ decision }],
      others.map((each) => stored(each)),
      {},
    ),
  ).toEqual(ruling);
});

test.each([
  ['https://www.shop.test/', 'Now PAY £5', 'ask'],
  ['https://shop.test:8443/', 'Pay', 'ask'],
  ['https://myshop.test/', 'Pay', 'allow'],
  ['https://shop.test/', 'Cancel', 'allow'],
])('a stored rule covers subdomains, and names that contain its words: %s, %s', (url, name, decision) => {
  const rule = stored('ask', { words: ['pay'], sites: ['shop.test'] });
  expect(decideWith([], [rule], { url, target: { name } }).decision).toBe(decision);
});

test('a pattern with many stars does not stall on a name that nearly matches', () => {
  const rule = stored('ask', { words: [`${'a*'.repeat(100)}b`] });
  const decisions = ['', 'b'].map(
    (end) => decideWith([], [rule], { target: { name: 'a'.repeat(900) + end } }).decision,
  );
  expect(decisions).toEqual(['allow', 'ask']);
});

test.each([
  [[{ host: 'bank.test', decision: 'deny' }], 'deny'],
  [[{ tool: 'browser_take_screenshot', host: 'bank.test', decision: 'ask' }], 'ask'],
  [[{ tool: 'browser_click', host: 'bank.test', decision: 'deny' }], 'allow'],
  [[{ target: 'Pay', decision: 'deny' }], 'allow'],
  [[{ host: 'bank.test', role: 'viewer', decision: 'deny' }], 'allow'],
  [
    [
      { host: 'bank.test', decision: 'deny' },
      { tool: 'browser_start_video', decision: 'allow' },
    ],
    'allow',
  ],
])('under %j, the decision on a video that starts on another site is %s', (rules, decision) => {
  const video = { tool: 'browser_start_video', toolsets: ['devtools'] };
  expect(decide(rules, { url: 'https://shop.test/', showsAnyPage: true }, video).decision).toBe(decision);
});

test.each([
  ['a rule against the core tool holds', [['browser_snapshot', 'deny']], 'deny'],
  [
    'an earlier exception for the read itself stands',
    [
      ['browser_read', 'allow'],
      ['browser_snapshot', 'deny'],
    ],
    'allow',
  ],
  [
    'a later one does not',
    [
      ['browser_snapshot', 'deny'],
      ['browser_read', 'allow'],
    ],
    'deny',
  ],
  [
    'allowing the core tool allows no other',
    [
      ['browser_snapshot', 'allow'],
      ['*', 'deny'],
    ],
    'deny',
  ],
  [
    'a milder rule on the core tool loosens nothing',
    [
      ['browser_snapshot', 'ask'],
      ['browser_read', 'deny'],
    ],
    'deny',
  ],
])('for a read that shows what a core tool does, %s', (_, rules, expected) => {
  const written = rules.map(([tool, decision]) => ({ tool, decision }));
  expect(decide(written, { shownAs: 'browser_snapshot' }, { tool: 'browser_read' }).decision).toBe(expected);
});
