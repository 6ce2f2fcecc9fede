import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { fc } from '../../../test/harness/seeded.ts';
import { routineSchema } from '../../protocol/routine.ts';
import { STEP_ACTIONS } from '../../protocol/step.ts';
import { matchesUrl } from '../../worker/checks/url.ts';
import { toPlaywrightTest } from './test-file.ts';

const exported = (steps, more = {}) => toPlaywrightTest(routineSchema.parse({ version: 1, name: 'r', steps, ...more }));

/** Runs a test file against a stand-in for Playwright. Gives each call as its method's name and its arguments. */
async function callsOf(source, env = {}) {
  const calls = [];
  const anything = (method) =>
    new Proxy(() => {}, {
      get: (_, key) =>
        key === 'then' && method !== 'waitForEvent' && method !== 'call'
          ? undefined
          : key === 'then'
            ? (go) => go(anything(''))
            : anything(key),
      apply(_, __, args) {
        calls.push([method, ...args]);
        return anything(method);
      },
    });
  let body;
  const define = Object.assign(
    (title, run) => {
      calls.push(['test', title]);
      body = run;
    },
    { info: anything('info'), setTimeout() {} },
  );
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
  const require = () => ({ test: define, expect: anything('expect') });
  new Function('require', 'process', 'setTimeout', code)(require, { env }, (go) => go());
  await body({ page: anything('page'), context: anything('context') });
  return calls;
}

const argumentsOf = (calls, method) => calls.filter(([name]) => name === method).map(([, first]) => first);

const TRICKS = [
  "'",
  '"',
  '`',
  '\\',
  '$',
  `\${process.exit()}`,
  '{',
  '}',
  '*/',
  '//',
  '/',
  '\n',
  '\r',
  '\u2028',
  '\0',
  '\ud800',
  '\u202e',
];
const pageText = fc
  .array(fc.oneof(fc.constantFrom(...TRICKS), fc.string({ unit: 'binary', minLength: 1, maxLength: 3 })), {
    minLength: 1,
    maxLength: 8,
  })
  .map((pieces) => pieces.join(''));

test('any text reaches Playwright unchanged', async () => {
  const property = fc.asyncProperty(pageText, pageText, async (text, value) => {
    const steps = [
      { action: 'navigate', value: `${text}{{p|url}}` },
      {
        action: 'type',
        locator: { role: 'textbox', name: text, frames: [{ title: text }] },
        value: `${text}{{p}}${text}`,
      },
      {
        action: 'click',
        locator: { role: 'generic', name: text },
        result: { dialog: { type: 'prompt', message: text } },
      },
      { action: 'accept_dialog', value: text },
      { action: 'select', locator: { role: 'combobox', testId: text }, value: [text] },
      {
        action: 'click',
        locator: { role: text, tag: text, id: text, testIdAttribute: text },
        result: { navigated: true, url: `http://a/${text}` },
      },
      { action: 'click', locator: { role: 'textbox', name: text, partOfOthers: true, row: [text], rowRole: text } },
      { action: 'verify_url', value: `/${text}{{p}}` },
      { action: 'evaluate', value: text },
      { action: 'ask_human', value: text },
    ];
    const given = value.toWellFormed();
    const source = exported(steps, { description: text, params: { p: { default: given } } });
    expect(source).not.toMatch(/[^\P{C}\n\p{Cn}\p{Co}]|[\u2028\u2029]/u);
    const calls = await callsOf(source);
    expect(argumentsOf(calls, 'test')).toEqual([`r: ${text}`]);
    expect(argumentsOf(calls, 'goto')).toEqual([text + encodeURIComponent(given)]);
    expect(calls).toContainEqual(['getByRole', 'textbox', { name: text }]);
    expect(argumentsOf(calls, 'fill')).toEqual([text + given + text]);
    for (const method of ['getByText', 'accept', 'getByTestId', 'selectOption'])
      expect(argumentsOf(calls, method)[0]).toBe(text);
    expect(calls.find(([name]) => name === 'evaluate')[2]).toBe(text);
    expect(argumentsOf(calls, 'toHaveURL').at(-1).test(`http://a/${text}${given}`)).toBe(true);
  });
  await fc.assert(property, { numRuns: 150 });
});

test('every kind of step gives code that runs', async () => {
  const steps = STEP_ACTIONS.filter((action) => action !== 'set_slider' && action !== 'page_tool').map((action) => ({
    action,
    locator: { role: 'button', name: 'Go' },
    value: /upload|drop/.test(action) ? [] : '1',
    options: action === 'resize' ? { width: 1, height: 1 } : action === 'drag' ? { to: { role: 'list' } } : {},
  }));
  const passive = steps.filter(({ action }) => action !== 'verify_console');
  expect((await callsOf(exported(passive))).length).toBeGreaterThan(steps.length);
});

test('an address that passes browser_verify_url passes the exported assertion', async () => {
  const address = 'https://shop.example.com/orders/12/?tab=items#top';
  const patterns = {
    '/orders/12': true,
    '/orders/*': true,
    'https://shop.example.com/*/12/?tab=*': true,
    '*#top': true,
    '/orders': false,
    '/12': false,
    '/orders/1': false,
    '/orders/12/?tab=notes': false,
    'https://shop.example.com': false,
  };
  for (const [pattern, holds] of Object.entries(patterns)) {
    const [expression] = argumentsOf(await callsOf(exported([{ action: 'verify_url', value: pattern }])), 'toHaveURL');
    expect([pattern, matchesUrl(address, pattern), expression.test(address)]).toEqual([pattern, holds, holds]);
  }
});

test('values and secrets come from variables of their own, and a missing one is named', async () => {
  const locator = { role: 'textbox', name: '{{secret:shop}}' };
  const values = ['{{user}}', '{{secret:my shop}}', '{{secret:my-shop}}!'];
  const source = exported(
    values.map((value) => ({ action: 'type', locator, value })),
    { params: { user: { default: 'ada' } } },
  );
  await expect(callsOf(source)).rejects.toThrow('Set the environment variable SECRET_MY_SHOP.');
  const env = { USER: 'root', SECRET_MY_SHOP: 'one', SECRET_MY_SHOP_2: 'two' };
  expect(argumentsOf(await callsOf(source, env), 'fill')).toEqual(['ada', 'one', 'two!']);
  expect(argumentsOf(await callsOf(source, { ...env, PARAM_USER: 'kim' }), 'fill')[0]).toBe('kim');
});

test('a step that cannot be exported exactly is refused, with its number', () => {
  const open = { action: 'navigate', value: 'https://example.com' };
  const twin = { action: 'click', locator: { role: 'button', name: 'Pay', repeated: true } };
  expect(() => exported([open, twin])).toThrow('Step 2 cannot be exported. Only its position');
  expect(() => exported([open, { action: 'page_tool', options: { tool: 'a' } }])).toThrow("a page's tool");
  expect(() => exported([{ ...open, tab: 'tab2' }])).toThrow('no earlier step opens');
});
