import { expect, test } from 'vitest';
import { TOOLS } from '../../../../test/harness/tools.ts';
import { matchEntries } from '../../../guard/rule-preview.ts';
import { addRule } from '../../../protocol/api/rules.ts';
import { BLANK_DRAFTS, draftsFromStep, STARTING_POINTS } from './drafts.ts';

const step = (details, action = 'browser_click') => ({
  kind: 'call',
  action,
  summary: 'A step',
  details: { effect: 'act', url: 'https://www.shop.example/cart', ...details },
});
const parsed = ({ label: _, ...draft }) => addRule.body.parse({ ...draft, scope: 'account', decision: 'ask' });
const holds = (draft, entry) => matchEntries(parsed(draft), [entry], []).length === 1;

test.each([
  ['Pay $42.00', 'Pay $1,250.10'],
  ['Zahlen: 12,50 €', 'Zahlen: 7 €'],
  ['Delete 3 files', 'Delete 14 files'],
  ['Yes, delete', 'Yes, delete it'],
  ['Send (2)', 'Send (10)'],
  ['Sign in as •••', 'Sign in as kim'],
  ['/help/', '/help/'],
  ['42', '42'],
  ['', 'Anything'],
])('a rule drafted from a click on %j matches that click, and one on %j', (target, later) => {
  const [draft] = draftsFromStep(step({ target }));
  expect([holds(draft, step({ target })), holds(draft, step({ target: later }))]).toEqual([true, true]);
  expect(holds(draft, step({ target, url: 'https://other.example/' }))).toBe(false);
});

test('Enter on a button drafts a rule on the click, and a request rule that matches any order number', () => {
  const sent = (path) => [{ method: 'POST', url: `https://api.shop.example${path}` }];
  const entry = step(
    { target: 'Pay', amounts_to: 'browser_click', sent: sent('/v2/orders/1042/pay') },
    'browser_press_key',
  );
  const [onClick, onRequest] = draftsFromStep(entry);
  expect(holds(onClick, step({ target: 'Pay' }))).toBe(true);
  expect(holds(onRequest, step({ sent: sent('/v2/orders/7/pay') }))).toBe(true);
  expect(holds(onRequest, step({ sent: sent('/v2/orders/7/note') }))).toBe(false);
});

test('a step on a host without a dot drafts a rule on that host', () => {
  const entry = step({ target: 'Pay', url: 'http://intranet/orders' });
  expect(holds(draftsFromStep(entry)[0], entry)).toBe(true);
});

test("no rule is drafted from a routine's run, since policy checks each of its steps", () => {
  expect(draftsFromStep(step({ amounts_to: 'routine_pay' }, 'browser_routine'))).toEqual([]);
  expect(draftsFromStep(step({}, 'routine_pay'))).toEqual([]);
});

test('the hub accepts every draft rule that is offered', () => {
  for (const draft of STARTING_POINTS.flatMap(({ drafts }) => drafts)) expect(parsed(draft).name).toBe(draft.name);
  expect(['request', ...TOOLS.map(({ name }) => name)]).toEqual(
    expect.arrayContaining(BLANK_DRAFTS.map(({ action }) => action)),
  );
  for (const { name } of TOOLS.filter(({ policy }) => policy.passive))
    expect(draftsFromStep(step({}, name))).toEqual([]);
});
