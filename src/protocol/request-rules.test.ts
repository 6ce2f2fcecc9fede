import { expect, test } from 'vitest';
import { policySection } from '../config/sections/policy.ts';
import { workerPolicyOf } from '../guard/policy.ts';
import { matchRequestRules } from './request-rules.ts';

const ruleFor = matchRequestRules(
  workerPolicyOf(
    policySection.parse([
      { tool: 'browser_click', decision: 'deny' },
      { request: 'POST /checkout/coupons/*', decision: 'allow' },
      { request: ['post /checkout/*', '* /pay', 'GET /do?*action=delete*'], host: '*.bücher.example', decision: 'ask' },
    ]),
    [],
  ).requestRules,
);

test.each([
  ['POST', '/checkout/pay', 3],
  ['POST', '/checkout/pay?x=1', 3],
  ['POST', '/checkout', 3],
  ['POST', '//CHECKOUT//pay', 3],
  ['POST', '/%63heckout/pay', 3],
  ['POST', '/checkout;v=1/pay', 3],
  ['POST', '/other/..%2Fcheckout/pay', 3],
  ['POST', '/checkout/coupons/..%2Fpay', 3],
  ['POST', '/checkout/coupons/5', 2],
  ['put', '/pay/', 3],
  ['GET', '/do?id=1&action=%64elete', 3],
  ['GET', '/do?action=list', undefined],
  ['GET', '/checkout/pay', undefined],
  ['POST', '/payments', undefined],
  ['POST', '/%ff%', undefined],
])('%s %s matches rule %s', (method, path, number) => {
  expect(ruleFor(method, `https://shop.bücher.example${path}`)?.label).toBe(number);
});

test('a rule with a host does not match other hosts', () => {
  expect(ruleFor('POST', 'https://example.com/checkout/pay')).toBeUndefined();
});

test.each([
  [{ request: '/checkout/*' }, 'a method (or *) and a path'],
  [{ request: 'POST checkout' }, 'a method (or *) and a path'],
  [{ request: 'PSOT /checkout' }, 'a method (or *) and a path'],
  [{ request: 'POST https://shop.example/pay' }, 'under `host`'],
  [{ request: 'POST,PUT /pay' }, 'as a list'],
  [{ request: 'POST /orders/:id' }, 'do not work'],
  [{ request: 'POST /pay', tool: 'browser_click' }, 'takes only `host`'],
])('%j could never work as meant, and is refused', (rule, why) => {
  expect(policySection.safeParse([{ ...rule, decision: 'ask' }]).error?.issues[0].message).toContain(why);
});
