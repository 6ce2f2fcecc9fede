// What a reload would take from a document: its fields, its scroll positions and its sessionStorage.
import type { DocumentState, SavedScroll } from './model.ts';
import { changedFields, noteEdit } from './saved-fields.ts';

const MAX_SCROLLERS = 20;
const MAX_STORAGE_LENGTH = 1_000_000;

const scrollers = new Set<Element>();
let operated = false;

function noteScroll({ target }: Event): void {
  if (target instanceof Element && scrollers.size < MAX_SCROLLERS) scrollers.add(target);
}

/** A press outside the fields may have changed what only the page's scripts remember, such as a cart or a drawing. */
function notePress(event: Event): void {
  const [target] = event.composedPath();
  if (!event.isTrusted || !(target instanceof Element)) return;
  const inField = target.closest(
    'input:not([type=button], [type=submit], [type=image]), textarea, select, label, [contenteditable]',
  );
  const key = event instanceof KeyboardEvent ? event.key : '';
  if (/^(Tab|Shift|Control|Alt|Meta|Page(Up|Down)|Home|End)$/.test(key)) return;
  operated ||= !inField || (key === 'Enter' && target instanceof HTMLInputElement);
}

export function watchState(): void {
  for (const type of ['input', 'change']) addEventListener(type, noteEdit, true);
  for (const type of ['pointerdown', 'keydown', 'drop']) addEventListener(type, notePress, true);
  addEventListener('scroll', noteScroll, true);
}

function pathOf(element: Element): string {
  const parent = element.parentElement;
  return parent ? `${pathOf(parent)}>:nth-child(${[...parent.children].indexOf(element) + 1})` : ':root';
}

function scrollPositions(): SavedScroll[] {
  for (const scroller of scrollers) if (!scroller.isConnected) scrollers.delete(scroller);
  return [...new Set([document.scrollingElement, ...scrollers])].flatMap((scroller) => {
    if (!scroller || (scroller.scrollLeft === 0 && scroller.scrollTop === 0)) return [];
    return { path: pathOf(scroller), left: scroller.scrollLeft, top: scroller.scrollTop };
  });
}

function storedItems(): DocumentState['storage'] {
  try {
    const names = Array.from({ length: sessionStorage.length }, (_, index) => sessionStorage.key(index) ?? '');
    const items = names.map((name): [string, string] => [name, sessionStorage.getItem(name) ?? '']);
    return items.reduce((sum, item) => sum + item[0].length + item[1].length, 0) > MAX_STORAGE_LENGTH ? null : items;
  } catch {
    // A sandboxed document has no storage.
    return [];
  }
}

export function readState(): DocumentState {
  const isTop = window === top;
  return {
    url: location.href,
    isTop,
    fields: changedFields(),
    scrolls: scrollPositions(),
    storage: isTop ? storedItems() : [],
    operated,
  };
}

/** False if the page is now too short, or the scroller is gone. */
export function scrollBack(scrolls: SavedScroll[]): boolean {
  const reached = scrolls.map(({ path, left, top }) => {
    const scroller = document.querySelector(path);
    scroller?.scrollTo({ left, top, behavior: 'instant' });
    return scroller !== null && Math.abs(scroller.scrollTop - top) < 2;
  });
  return !reached.includes(false);
}
