// What an exported Playwright test must know of an element, and finding it again need not.
import type { Locator } from '../../../protocol/locator.ts';
import { hiddenControlOf } from '../describe.ts';
import { nameOf } from '../names.ts';
import { CELL_ROLES } from '../roles.ts';
import { tidy } from '../text.ts';
import { isPlain } from './traits.ts';

/** Where its name is from, for an element that neither `getByRole` nor `getByText` would find by that name alone. */
function nameSourceOf(element: Element, { role, name }: Locator): Locator['namedBy'] {
  if (!name || CELL_ROLES.has(role)) return undefined;
  if (!isPlain(role)) return nameOf(hiddenControlOf(element) ?? element, role) ? undefined : 'content';
  if (element.matches('[aria-label], [aria-labelledby]')) return 'label';
  const text = tidy(element.textContent ?? '');
  if (text) {
    const occursOnce = (document.body?.textContent ?? '').split(name, 3).length <= 2;
    return text === name && occursOnce ? undefined : 'content';
  }
  if (element.querySelector('img[alt]')) return 'alt';
  return element.querySelector('[aria-label]') ? 'label' : 'title';
}

/** A styled checkbox or radio button is transparent or tiny, and what a person sees lies over it. */
function isCovered(element: Element): boolean {
  // A styled file input is transparent, and often clipped so that Playwright cannot click its middle.
  if (element.matches('input[type=file]'))
    return element.checkVisibility() && !element.checkVisibility({ opacityProperty: true });
  if (!element.matches('input[type=checkbox], input[type=radio]')) return false;
  const { opacity, clip, clipPath } = getComputedStyle(element);
  return Number(opacity) < 0.1 || clip !== 'auto' || clipPath !== 'none' || element.getBoundingClientRect().width <= 2;
}

export function exportHints(element: Element, locator: Locator): Pick<Locator, 'namedBy' | 'covered'> {
  return { namedBy: nameSourceOf(element, locator), covered: isCovered(element) || undefined };
}
