// Finds the items of a custom list, whether or not they have roles.
import { hasBox, isShown } from '../shown.ts';
import { textPieces } from '../text.ts';
import { allRoots, closest, contains, parentOf } from '../tree.ts';
import { fieldOf } from './fields.ts';

const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem]';
const LISTS = '[role=listbox], [role=menu], [role=tree], [role=radiogroup], ul, ol';
const MAX_PIECES = 20_000;
const MAX_GAP_PX = 40;

/** What was to be seen before the control was opened. It belongs to the rest of the page. */
let shownBefore = new WeakSet<Element>();

/** The innermost boxes that hold text. */
export function textBlocksIn(scope: Element): Element[] {
  const blocks = textPieces(scope, MAX_PIECES).flatMap((piece) => closest(parentOf(piece), hasBox) ?? []);
  return [...new Set(blocks)].filter((block) => contains(scope, block) && isShown(block));
}

const matching = (scopes: Element[], selector: string) =>
  [
    ...new Set(scopes.flatMap((scope) => allRoots(scope)).flatMap((root) => [...root.querySelectorAll(selector)])),
  ].filter(isShown);

/** Its children, or those of the one box inside it, are alike and lie one below another. */
function looksLikeList(element: Element): boolean {
  const rows = [...element.children].filter((child) => child.textContent?.trim() && child.checkVisibility());
  const [first, second] = rows;
  if (!first || !second) return !!first && looksLikeList(first);
  const alike = rows.filter(
    (row) => row.localName === second.localName && row.childElementCount === second.childElementCount,
  );
  const isStacked = Math.abs(first.getBoundingClientRect().top - second.getBoundingClientRect().top) > 2;
  return isStacked && (alike.length >= 3 || second.localName === 'li');
}

/** The target is the list itself, and a click on it would choose whatever lies in its middle. */
export const isOpenList = (control: Element) =>
  control.matches(LISTS) || (!control.matches('[role=combobox], [aria-haspopup], button') && looksLikeList(control));

function ownedBy(control: Element): Element[] {
  const root = control.getRootNode() as Document | ShadowRoot;
  return [control, fieldOf(control)]
    .flatMap((part) => `${part.getAttribute('aria-controls') ?? ''} ${part.getAttribute('aria-owns') ?? ''}`.split(' '))
    .flatMap((id) => (id && (root.getElementById(id) ?? document.getElementById(id))) || []);
}

/** The items that are tied to the control, and so can be known without opening it. */
export function tiedItems(control: Element): Element[] {
  const owned = ownedBy(control);
  const options = matching([control, ...owned], OPTIONS);
  if (options.length > 0) return options;
  if (isOpenList(control)) return textBlocksIn(control);
  if (!control.matches('[aria-expanded=true]')) return [];
  return owned.filter((list) => !contains(control, list) && !contains(list, control)).flatMap(textBlocksIn);
}

/** A list that touches the control, above or below it. */
export function adjacentItems(control: Element): Element[] {
  const box = control.getBoundingClientRect();
  function touches(list: Element): boolean {
    const { left, right, top, bottom } = list.getBoundingClientRect();
    const gap = Math.min(Math.abs(top - box.bottom), Math.abs(box.top - bottom));
    return gap <= MAX_GAP_PX && left < box.right && right > box.left && isShown(list);
  }
  // A form's other fields are stacked and alike too.
  const holdsOnlyChoices = (list: Element) => !list.querySelector('select, textarea, button, a[href], [role=combobox]');
  const list = [...document.querySelectorAll('ul, ol, div, [role=listbox], [role=menu]')].find(
    (other) => !other.contains(control) && touches(other) && isOpenList(other) && holdsOnlyChoices(other),
  );
  if (!list) return [];
  const options = matching([list], OPTIONS);
  return options.length > 0 ? options : textBlocksIn(list);
}

export function noteWhatIsShown(): void {
  const page = document.documentElement;
  shownBefore = new WeakSet([...textBlocksIn(page), ...matching([page], `${OPTIONS}, input`)]);
}

/** What has come into sight since `noteWhatIsShown`: elements that match `selector`. */
export const newlyShown = (selector: string) =>
  matching([document.documentElement], selector).filter((element) => !shownBefore.has(element));

/** The items that opening the control has brought up, anywhere on the page. */
export function newItems(): Element[] {
  const options = newlyShown(OPTIONS);
  return options.length > 0
    ? options
    : textBlocksIn(document.documentElement).filter((block) => !shownBefore.has(block));
}
