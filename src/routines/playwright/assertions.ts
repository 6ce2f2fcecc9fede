import { callCode, objectCode, regExpText, stringLiteral } from '../../protocol/playwright/literals.ts';
import type { Routine } from '../../protocol/routine.ts';
import type { StepAction } from '../../protocol/step.ts';
import { opensAddress } from '../step-kinds.ts';
import type { StepParts, StepWriter } from './actions.ts';

const ANY_ORIGIN = String.raw`^[^/]+\/\/[^/]+`;
const VISIBLE = '.filter({ visible: true })';
const AS_SHOWN = '{ ignoreCase: true, useInnerText: true }';

const timeoutOf = ({ options: { seconds } }: StepParts) =>
  seconds ? objectCode({ timeout: Math.round(seconds * 1000) }) : undefined;

/** A wait does not record in which frame its text was, so in a routine that uses frames it looks into all. */
const waitForText =
  (shown: boolean): StepWriter =>
  (parts) => {
    const { scope, page } = parts;
    const text = scope.text(parts.text);
    if (scope.usesFrames) {
      const poll = callCode('poll', `() => ${scope.helper('showsText')}(${page}, ${text})`, timeoutOf(parts));
      return [`await expect.${poll}.toBe(${shown});`];
    }
    const matcher = callCode(shown ? 'toBeVisible' : 'toBeHidden', timeoutOf(parts));
    return [`await expect(${page}.getByText(${text})${VISIBLE}.first()).${matcher};`];
  };

const verifyText: StepWriter = ({ scope, tab, text, options }) => {
  const root = scope.root(tab, options.frames);
  // Text that runs over several cells or blocks is in no one element.
  return options.property === 'text'
    ? [`await expect(${root}.locator('body')).toContainText(${scope.text(text)}, ${AS_SHOWN});`]
    : [`await expect(${root}.getByText(${scope.text(text)})${VISIBLE}.first()).toBeVisible();`];
};

const verifyValue: StepWriter = ({ scope, target, text, options }) => {
  const value = scope.text(text);
  switch (options.property) {
    case 'checked':
      return scope.hasParams(text)
        ? [`await expect(${target()}).toBeChecked({ checked: ${value} === 'true' });`]
        : [`await expect(${target()})${text === 'true' ? '' : '.not'}.toBeChecked();`];
    case 'option':
      return [`await expect(${target()}.locator('option:checked')).toHaveText(${value});`];
    case 'options':
      return [`await expect(${target()}.locator('option:checked')).toHaveText(${value}.split(', '));`];
    case 'aria-valuenow':
      return [`await expect(${target()}).toHaveAttribute('aria-valuenow', ${value});`];
    case 'text':
      return [`await expect(${target()}).toHaveText(${value}, { useInnerText: true });`];
    default:
      return [`await expect(${target()}).toHaveValue(${value});`];
  }
};

const verifyUrl: StepWriter = ({ scope, page, text }) => {
  const pattern = scope.withDefaults(text);
  const rest = pattern.includes('#') ? '$' : pattern.includes('?') ? '(#|$)' : '([?#]|$)';
  const start = pattern.startsWith('/') ? ANY_ORIGIN : '^';
  return [`await expect(${page}).toHaveURL(${scope.wildcards(start, text, String.raw`\/?${rest}`)});`];
};

const verifyCount: StepWriter = ({ scope, page, locator, target, text, options }) => {
  const container = locator ? `${target()}${locator.role === 'iframe' ? '.contentFrame()' : ''}` : page;
  const all = options.role
    ? `getByRole(${stringLiteral(options.role)})`
    : `locator(${scope.text(options.selector ?? '*')})`;
  const filter = objectCode({ hasText: options.text && scope.text(options.text), visible: 'true' });
  const count = /^\d+$/.test(text) ? Number(text) : `Number(${scope.text(text)})`;
  return [`await expect(${container}.${all}.filter(${filter})).toHaveCount(${count});`];
};

const verifyConsole: StepWriter = ({ scope, page, options: { level, ignore } }) => {
  const types = scope.list(level === 'warning' ? ['error', 'assert', 'warning'] : ['error', 'assert']);
  return [
    `expect(await ${callCode(scope.helper('consoleProblems'), page, types, ignore && scope.list(ignore))}).toEqual([]);`,
  ];
};

export const ASSERTION_WRITERS = {
  wait_for_text: waitForText(true),
  wait_for_text_gone: waitForText(false),
  wait_for_element: (parts) => [`await expect(${parts.target()}).${callCode('toBeVisible', timeoutOf(parts))};`],
  // The check takes a part of a name, also where that is a parameter.
  verify_visible: ({ target }) => [
    `await expect(${target({ exact: false, after: undefined })}.first()).toBeVisible();`,
  ],
  verify_text: verifyText,
  verify_list: ({ scope, target, values }) =>
    values.length === 0
      ? [`await expect(${target()}).toBeVisible();`]
      : values.map((item) => `await expect(${target()}).toContainText(${scope.text(item)}, ${AS_SHOWN});`),
  verify_value: verifyValue,
  verify_url: verifyUrl,
  verify_count: verifyCount,
  verify_console: verifyConsole,
} satisfies Partial<Record<StepAction, StepWriter>>;

const lettersOf = (text: string) => text.toLowerCase().replace(/%[\da-f]{2}|[^a-z\d]/g, '');

/**
 * Asserts that a step led to the page that it led to when it was saved, which also waits for that page. Parts of the
 * path that name a record may differ.
 */
export function arrivalAssertion({ page, action, text, result }: StepParts, { params }: Routine): string[] {
  const [, path] = /^https?:\/\/[^/?#]+([^?#;]*)/.exec(result.url ?? '') ?? [];
  const isAsAsked = opensAddress({ action }) && result.url?.replace(/\/$/, '') === text.replace(/\/$/, '');
  if (path === undefined || !result.navigated || result.tabClosed || isAsAsked) return [];
  const slugs = Object.values(params)
    .map((param) => lettersOf(param.default ?? ''))
    .filter((slug) => slug.length > 2);
  const segments = path.split('/').map((segment) => {
    if (/^\d+$/.test(segment)) return String.raw`\d+`;
    const namesRecord = /\d|\{\{|.{16}/.test(segment) || slugs.some((slug) => lettersOf(segment).includes(slug));
    return namesRecord ? '[^/]+' : regExpText(segment);
  });
  return [`await expect(${page}).toHaveURL(/${ANY_ORIGIN}${segments.join(String.raw`\/`)}([?#;]|$)/);`];
}
