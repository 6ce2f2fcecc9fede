import { describe, expect, test } from 'vitest';
import { fc } from '../../test/harness/seeded.ts';
import { compareResults } from '../protocol/compare-results.ts';
import { buildRoutine } from './build-routine.ts';
import { planRows } from './plan-rows.ts';
import { fromYaml, toYaml } from './routine-yaml.ts';
import { fillStep } from './values.ts';

const digestOf = (text) => `digest of ${text}`;
const open = (value) => ({ action: 'navigate', value, result: {} });
const type = (name, value) => ({ action: 'type', locator: { role: 'textbox', name }, value, result: {} });
const password = (name, typed) => ({ step: { ...type(name), password: true }, passwordDigest: digestOf(typed) });
const build = (steps, values = {}) =>
  buildRoutine({ name: 'task', done: steps.map((step) => (step.step ? step : { step })), values }, digestOf);
const valuesOf = (steps, values) => build(steps, values).steps.map(({ value }) => value);

describe('a value becomes a parameter', () => {
  test.for([
    ['https://a.example/?q=Printer+jam', 'Printer jam', 'https://a.example/?q={{v|url}}'],
    ['https://a.example/Printer%20jam/edit', 'Printer jam', 'https://a.example/{{v|url}}/edit'],
    ['http://10.0.0.1:81/v1.1/10/1?id=1', '1', 'http://10.0.0.1:81/v1.1/10/{{v|url}}?id={{v|url}}'],
    ['https://shop.example/shop', 'shop', 'https://shop.example/{{v|url}}'],
    ['https://a.example/2026/05/', '2026/05', 'https://a.example/{{v}}/'],
    ['https://a.example/new', 'https://a.example', '{{v}}/new'],
  ])('in the address %s', ([address, v, expected]) => expect(valuesOf([open(address)], { v })).toEqual([expected]));

  test('as whole words, the longer first, and never inside a secret', () => {
    const steps = [type('A', 'High Street, Highlight, High'), type('B', '{{secret:High}}')];
    expect(valuesOf(steps, { level: 'High', street: 'High Street' })).toEqual([
      '{{street}}, Highlight, {{level}}',
      '{{secret:High}}',
    ]);
  });

  test("in the text that picks a row, and the recorded row's other cells are dropped", () => {
    const locator = { role: 'button', name: 'Cancel', row: ['Ada'], restOfRow: ['Order 1042'], repeated: true };
    const [step] = build([{ action: 'click', locator, result: {} }], { order: 'Order 1042' }).steps;
    expect(step.locator).toEqual({ role: 'button', name: 'Cancel', row: ['{{order}}'], repeated: true });
  });

  test.for([
    ['appears in none', [type('A', 'a')], { v: 'b' }],
    ['only in a script', [{ action: 'evaluate', value: '() => "b"', result: {} }], { v: 'b' }],
    ['have the same value', [type('A', 'a'), type('B', 'a')], { v: 'a', w: 'a' }],
    ['is reserved', [type('A', 'a')], { run_id: 'a' }],
    ['appears in none', [password('Password', 'right')], { pin: 'wrong' }],
  ])('unless it %s', ([message, steps, values]) => expect(() => build(steps, values)).toThrow(message));
});

test("a target on a record's page is not located by text that belongs to that one record", () => {
  const click = (locator) => ({ action: 'click', locator, result: {} });
  const pick = click({ role: 'link', name: 'Ticket 507', restOfRow: ['Buoy missing'] });
  const reply = { role: 'button', name: 'Reply', before: 'History' };
  const onPage = click({ ...reply, section: 'Buoy missing', sectionRole: 'heading', after: 'Buoy missing' });
  expect(build([pick, onPage], { id: '507' }).steps[1].locator).toEqual(reply);
  expect(build([pick, onPage]).steps[1].locator).toEqual(onPage.locator);
});

test('a run fails if its last click navigates and the recorded one did not', () => {
  const save = { action: 'click', locator: { role: 'button', name: 'Save' }, result: { url: 'https://a.example/1' } };
  const signIn = { navigated: true, url: 'https://sso.example/start' };
  const differences = (steps, now) => compareResults(build(steps).steps[0].result, now);
  expect(differences([save], signIn)).toEqual([expect.stringContaining('The tab is at https://sso.example/start')]);
  expect(differences([save], { url: 'https://a.example/other' })).toEqual([]);
  expect(differences([save, { action: 'wait_for_text', value: 'Hello', result: signIn }], signIn)).toEqual([]);
});

test('each password becomes one required parameter, and its value is not saved', () => {
  const steps = [password('Old password', 'old-one'), password('New', 'new-one'), password('Again', 'new-one')];
  const routine = build(steps, { next: 'new-one' });
  expect(routine.params).toEqual({ old_password: { password: true }, next: { password: true } });
  expect(routine.steps.map(({ value }) => value)).toEqual(['{{old_password}}', '{{next}}', '{{next}}']);
});

describe("a run's values", () => {
  const routine = build([open('https://a.example/orders/7'), type('Note', 'left right')], {
    id: '7',
    a: 'left',
    b: 'right',
  });
  const plan = (params, mayNameSecrets = false) => planRows(routine, { params, mayNameSecrets });

  test('are inserted as data, and never interpreted', () => {
    const [values] = plan({ id: '../admin?x=1', a: '{{b}}' });
    expect(routine.steps.map((step) => fillStep(step, values).value)).toEqual([
      'https://a.example/orders/..%2Fadmin%3Fx%3D1',
      '{{b}} right',
    ]);
    expect(() => plan({ id: '..' })).toThrow('another address');
    expect(() => plan({ idd: '1' })).toThrow('no parameter "idd"');
  });

  test('name a stored secret only for a caller who could type it', () => {
    expect(() => plan({ a: '{{secret:', b: 'bank}}' })).toThrow('names a stored secret');
    expect(plan({ a: '{{secret:bank}}' }, true)).toHaveLength(1);
    const file = { name: 'a.csv', text: 'id,a,b\n1,{{secret:bank}},x' };
    expect(() => planRows(routine, { params: {}, file, mayNameSecrets: true })).toThrow('names a stored secret');
  });
});

describe('YAML', () => {
  test('round-trips any typed text', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), fc.string(), (typed, name) => {
        const routine = build([type(name, typed)]);
        expect(fromYaml(toYaml(routine))).toEqual(routine);
      }),
    );
  });

  const file = (step) =>
    `version: 1\nname: task\nsteps:\n  - action: type\n    locator: { role: textbox }\n    ${step}\n`;

  test('keeps a number as it was written', () => expect(fromYaml(file('value: 007')).steps[0].value).toBe('007'));

  test.for([
    ['in quotes', file('value: {{subject}}')],
    ['step 1: Unrecognized key: "valeu"', file('valeu: a')],
    ['step 1 (type) needs a value', file('tab: tab1')],
    ['no step uses the parameter {{lost}}', `${file('value: a')}params: { lost: {} }`],
    ['newer Wheelhouse', 'version: 2'],
  ])('is refused with: %s', ([message, text]) => expect(() => fromYaml(text)).toThrow(message));
});
