// Where the words that a person sees differ from the text in the document.
import { type Area, isEmpty, rectOf } from './geometry.ts';
import { generatedText } from './names.ts';
import { textPieces, tidy } from './text.ts';
import { closest, matches } from './tree.ts';

const WORDS = /[\p{L}\p{N}\p{Sc}]/u;
const MAX_PIECES = 20;
const ICON_SIDES = { least: 6, most: 100 };

/** The label's text need not be shown, because a line for its control has it as the name. */
export function namesListedControl(element: Element): boolean {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!control || control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby')) return false;
  if (!control.checkVisibility({ visibilityProperty: true })) return false;
  // A widget that mirrors a native field hides that field, from screen readers or in a box with no size.
  const hidesIt = (outer: Element) =>
    outer.ariaHidden === 'true' ||
    (outer !== control && isEmpty(outer.getBoundingClientRect()) && getComputedStyle(outer).overflowY !== 'visible');
  const shared = closest(control, (outer) => hidesIt(outer) || outer.contains(element));
  return shared === undefined || shared.contains(element);
}

/** An icon font draws a word such as "delete" as one glyph. */
function isLigature(piece: Text): boolean {
  if (!/^\s*[a-z][a-z\d_]{2,}\s*$/.test(piece.data) || !piece.parentElement) return false;
  return rectOf(piece).width <= Number.parseFloat(getComputedStyle(piece.parentElement).fontSize) * 1.1;
}

/** Whether text that is hidden from screen readers is worth reading: not only symbols, icons or line numbers. */
export function hasWords(element: Element): boolean {
  const pieces = textPieces(element, MAX_PIECES).filter((piece) => WORDS.test(piece.data));
  const numbers = pieces.map((piece) => Number(piece.data));
  const countsUp = numbers.some((number, index) => index > 0 && (number === 1 || number - 1 === numbers[index - 1]));
  return !(countsUp && numbers.every(Number.isInteger)) && !pieces.every(isLigature);
}

function isIconSized({ width, height }: DOMRect, widest: number): boolean {
  return Math.min(width, height) >= ICON_SIDES.least && height <= ICON_SIDES.most && width <= widest;
}

/** Whether text that cannot be seen says what an icon beside it, around it or in its place shows. */
export function labelsAnIcon(label: Element, { muted }: { muted?: boolean }): boolean {
  const text = tidy(label.textContent ?? '');
  if (muted || !text || label.firstElementChild || label instanceof SVGElement) return false;
  if (matches(label, '[aria-live], [role=status], [role=alert], [role=log], [role=tooltip]')) return false;
  if (!label.checkVisibility({ opacityProperty: true })) return false;
  const box = label.getBoundingClientRect();
  if (isIconSized(box, Number.POSITIVE_INFINITY)) return getComputedStyle(label).backgroundImage.startsWith('url(');
  const isIcon = (other: Element | null) =>
    other !== null &&
    !hasWords(other) &&
    !matches(other, 'a, button, input, select, textarea, hr, [alt]:not([alt=""])') &&
    !other.querySelector('a, button, input, select, textarea') &&
    isIconSized(other.getBoundingClientRect(), ICON_SIDES.most * 2);
  if (isIcon(label.previousElementSibling) || isIcon(label.nextElementSibling)) return true;
  const parent = label.parentElement;
  if (!parent || matches(parent, 'td, th') || tidy(parent.textContent ?? '') !== text) return false;
  return isIconSized(parent.getBoundingClientRect(), ICON_SIDES.most);
}

/** Words that an element draws with no text of its own: by CSS `content` or, if asked for, as a field's caption. */
export function wordsDrawnBy(element: Element, rect: Area, withFields: boolean): string {
  if (withFields && element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  }
  if (element instanceof HTMLInputElement) {
    return withFields && /^(button|submit|reset)$/.test(element.type) ? element.value : '';
  }
  // Reading the styles of pseudo-elements is slow, so only elements that are otherwise blank are asked.
  if (element.firstChild || isEmpty(rect) || !(element instanceof HTMLElement)) return '';
  const text = tidy(`${generatedText(element, '::before')} ${generatedText(element, '::after')}`);
  return /[\p{L}\p{N}]{2}/u.test(text) ? text : '';
}

/** Such as "Skip to content", or the anchor beside a heading. While it is unseen, it is of no use to an agent. */
export function isInPageLink(element: Element): boolean {
  const id = /^#(.+)/.exec(element.localName === 'a' ? (element.getAttribute('href') ?? '') : '')?.[1];
  return id !== undefined && document.getElementById(id) !== null;
}
