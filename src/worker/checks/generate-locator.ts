import { WheelhouseError } from '../../base/errors.ts';
import { generateLocator as command } from '../../protocol/commands/checks.ts';
import { regExpText, stringLiteral } from '../../protocol/playwright/literals.ts';
import { locatorCode, type Spelling } from '../../protocol/playwright/locator-code.ts';
import type { Handler } from '../call.ts';
import { siteOf } from '../secrets/sites.ts';
import type { SessionDeps } from '../session/feature.ts';
import { locatorFrom } from '../view/locator-expression.ts';
import type { Target } from '../view/page-view.ts';

const LITERALLY: Spelling = {
  text: stringLiteral,
  hasParams: () => false,
  wholeText: (text) => `/^\\s*${text.split(' ').map(regExpText).join('\\s*')}\\s*$/`,
  words: (text) => `${stringLiteral(text)}, { exact: true }`,
  rowWith: (text) => `hasText: ${stringLiteral(text)}`,
  column: (header) => stringLiteral(header),
};

const WITH_WHOLE_TEXTS: Spelling = { ...LITERALLY, rowWith: (text) => `has: getByText(${LITERALLY.words(text)})` };

/** Asks Playwright itself. */
async function findsOnly(target: Target, expression: string): Promise<boolean> {
  const found = locatorFrom(target.frame, expression);
  return (await found.count()) === 1 && (await found.and(target.locator).count()) === 1;
}

/** The locator that an exported test would have, if it needs none of that file's helpers. */
async function describedLocator(target: Target): Promise<string | undefined> {
  const locator = await target.describe();
  if (locator.mustMatch?.some((part) => part !== 'section')) return undefined;
  try {
    for (const spelling of [LITERALLY, WITH_WHOLE_TEXTS]) {
      const inItsFrame = locatorCode({ ...locator, frames: undefined }, '', spelling);
      if (await findsOnly(target, inItsFrame)) return locatorCode(locator, '', spelling);
    }
    return undefined;
  } catch {
    // It tells nothing apart, or has a method that targets may not use.
    return undefined;
  }
}

export function generateLocator({ onTab, views, host }: SessionDeps): Handler {
  const intent = () => ({ action: 'browser_snapshot', sentence: 'Write a locator for an element' });
  return onTab(command, { use: 'read', intent }, async (params, { tab, signal }) => {
    const target = await views.of(tab.page).resolve(params.target, { signal });
    const described = await describedLocator(target);
    if (described) return { locator: described };
    // Playwright's own choice may quote a part of a secret, which masking would not know.
    const mayQuote = host.masker.secrets.of([siteOf(target.url)]).length === 0;
    const own = mayQuote ? await target.locator.normalize() : undefined;
    if (own && (await own.count()) === 1 && (await own.and(target.locator).count()) === 1)
      return { locator: String(own) };
    throw new WheelhouseError('failed_precondition', `No locator was found that fits ${target.label} alone.`, {
      next: 'Give the element a test id. If it is in a closed shadow root, Playwright cannot reach it.',
    });
  });
}
