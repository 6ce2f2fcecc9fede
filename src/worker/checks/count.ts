import type { Frame, Locator } from 'playwright-core';
import type { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { nearest } from '../../base/text.ts';
import type { checkCount } from '../../protocol/commands/checks.ts';
import { ARIA_ROLES } from '../../protocol/playwright/roles.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { requireShown } from '../guard/read-rules.ts';
import { addressOf } from '../view/documents.ts';
import { expectSoon, type Pass, quoted } from './expect.ts';
import { findNow } from './visibility.ts';

type Params = z.output<typeof checkCount.params>;

/** A misspelt role matches nothing, and so would pass for a count of 0. */
function matchesIn(scope: Frame | Locator, { role, selector, text }: Params): Locator {
  const filter = { visible: true, hasText: text };
  if (role === undefined) return scope.locator(`css=${selector}`).filter(filter);
  if (ARIA_ROLES.includes(role)) return scope.getByRole(role as Parameters<Frame['getByRole']>[0]).filter(filter);
  const meant = nearest(role, ARIA_ROLES);
  throw new WheelhouseError('invalid_argument', `${quoted(role)} is no ARIA role.`, {
    next: `${meant ? `Did you mean ${meant}? ` : ''}For elements with no role, give a CSS \`selector\`.`,
  });
}

/** Counts as Playwright does, in one document, so that an exported test comes to the same number. */
export async function expectCount(context: ActionContext, params: Params): Promise<Pass> {
  const { count, role, selector, text, target } = params;
  const kind = `${role ?? quoted(selector ?? '')}${text ? ` with ${quoted(text)}` : ''}`;
  // Explains a selector that cannot be parsed.
  if (selector !== undefined) await context.view.resolveAll(`css=${selector}`, 1);
  if (target !== undefined) await findNow(context, target);
  return expectSoon(context, async () => {
    const container = target === undefined ? undefined : await findNow(context, target);
    const inFrame = container?.role === 'iframe' ? container.locator.contentFrame().locator(':root') : undefined;
    const framed = container && inFrame && (await context.view.inside(container.element));
    if (framed) await requireShown(addressOf(framed));
    const found = await matchesIn(inFrame ?? container?.locator ?? context.tab.page.mainFrame(), params).count();
    const seen = `${container?.label ?? 'the page'} shows ${counted(found, 'element')} of the kind ${kind}`;
    const hint = !container && context.tab.page.frames().length > 1 ? ' To count in a frame, give it as target.' : '';
    if (found !== count) return { problem: `${seen}, not ${count}.${hint}` };
    const locator = await container?.describe('read');
    return {
      message: `As expected, ${seen}.${count === 0 ? hint : ''}`,
      step: { action: 'verify_count', locator, value: String(count), options: { role, selector, text } },
    };
  });
}
