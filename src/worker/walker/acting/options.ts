import { isConcealed } from '../editors/hidden-inputs.ts';
import { afterNextFrame } from '../editors/viewport.ts';
import { idOf } from '../identity.ts';
import { isShown } from '../shown.ts';
import { visibleText } from '../text.ts';
import { closest, contains, focusedElement, parentOf } from '../tree.ts';
import { isDisabled } from './aim.ts';
import { announceChange, fieldOf, fieldState } from './fields.ts';
import {
  adjacentItems,
  isOpenList,
  newItems,
  newlyShown,
  noteWhatIsShown,
  textBlocksIn,
  tiedItems,
} from './list-items.ts';

export type Unchosen = { problem: 'missing' | 'disabled'; value: string; offered: string[] } | { problem: 'single' };

export interface ListLook {
  option?: { id: number; label: string; exact: boolean; disabled: boolean; chosen: boolean };
  offered: string[];
  /** A scan ran out of time before the end of the list. */
  unfinished?: boolean;
}

/** Before the control has been opened, only a list that is tied to it can be its own. */
export type ListStage = 'untouched' | 'opened';

const MAX_OFFERED = 40;
const MAX_AROUND_LEVELS = 4;
const IDLE_FRAMES = 3;

const plain = (text: string) => text.replace(/\s+/g, ' ').trim();
const folded = (text: string) => plain(text).normalize('NFKC').toLowerCase();

/** Chooses in a native select, all of the values or none, and returns their labels. */
export function chooseNative(element: Element, values: string[]): { chosen: string[] } | Unchosen {
  const select = fieldOf(element) as HTMLSelectElement;
  if (values.length !== 1 && !select.multiple) return { problem: 'single' };
  const options = [...select.options];
  const chosen = new Set<HTMLOptionElement>();
  for (const value of values) {
    // The label comes first, because that is what a snapshot shows.
    const option =
      options.find(({ label }) => plain(label) === plain(value)) ??
      options.find((candidate) => candidate.value === value) ??
      options.find(({ label }) => folded(label) === folded(value));
    if (!option || option.matches(':disabled')) {
      const offered = options.filter((other) => !other.matches(':disabled')).map(({ label }) => plain(label));
      return { problem: option ? 'disabled' : 'missing', value, offered: offered.slice(0, MAX_OFFERED) };
    }
    chosen.add(option);
  }
  select.focus();
  for (const option of options) option.selected = chosen.has(option);
  announceChange(select);
  return { chosen: options.filter((option) => chosen.has(option)).map(({ label }) => label) };
}

/** What a person sees of a control whose own field is tiny or hidden. */
function visiblePartOf(control: Element): Element {
  const isFace = (outer: Element) => isShown(outer) && !isConcealed(outer) && outer.getBoundingClientRect().width >= 20;
  if (!control.matches('input') || isFace(control)) return control;
  const face = closest(parentOf(control), isFace);
  return face && !face.matches('form, body') && face.querySelectorAll('input:not([type=hidden])').length === 1
    ? face
    : control;
}

function itemsOf(control: Element, stage: ListStage): Element[] {
  const tied = tiedItems(control);
  if (tied.length > 0 || isOpenList(control)) return tied;
  if (stage === 'untouched')
    return control.matches('[aria-expanded=true]') ? adjacentItems(visiblePartOf(control)) : [];
  const fresh = newItems();
  return fresh.length > 0 ? fresh : adjacentItems(visiblePartOf(control));
}

const labelOfItem = (item: Element) => plain(item.ariaLabel ?? visibleText(item));

/** "Oslo" for "Oslo (OSL)", or for the same behind a flag; but not "Item 5" for "Item 50". */
function beginsWithWords(label: string, value: string): boolean {
  const words = folded(label).replace(/^[^\p{L}\p{N}]+/u, '');
  return value !== '' && words.startsWith(folded(value)) && !/^[\p{L}\p{N}]/u.test(words.slice(folded(value).length));
}

function exactAmong(items: Element[], value: string): Element | undefined {
  const says = (element: Element) =>
    [element.ariaLabel ?? '', visibleText(element)].some((text) => text && folded(text) === folded(value));
  const hasValue = (item: Element) => ['data-value', 'value'].some((name) => item.getAttribute(name) === value);
  // An item without a role may be several boxes, such as a name and a country.
  const rows = () =>
    [...new Set(items.flatMap((item) => (item.role ? [] : (parentOf(item) ?? []))))].filter(
      (row) => row.childElementCount <= 4,
    );
  return (
    items.find((item) => labelOfItem(item) === plain(value)) ??
    items.find(says) ??
    items.find(hasValue) ??
    rows().find(says)
  );
}

function describeItem(item: Element, exact: boolean): ListLook['option'] {
  const row = item.closest('li, label, [role=option]') ?? item;
  const isTicked = row.matches('[aria-checked=true], :has(input:checked)');
  const chosen =
    isTicked || (row.matches('[aria-selected=true]') && row.closest('[aria-multiselectable=true]') !== null);
  return { id: idOf(item), label: labelOfItem(item), exact, disabled: isDisabled(item), chosen };
}

/** Looks among the items that are drawn now. */
export function findOption(control: Element, value: string, stage: ListStage): ListLook {
  const items = itemsOf(control, stage);
  const offered = [...new Set(items.slice(0, MAX_OFFERED).map(labelOfItem))];
  const exact = exactAmong(items, value);
  const [near, another] = exact ? [] : items.filter((item) => beginsWithWords(labelOfItem(item), value));
  const item = exact ?? (another ? undefined : near);
  return { offered, option: item && describeItem(item, item === exact) };
}

/**
 * Scrolls through a list that may draw only the items in view, and stops at the option. A label that only begins with
 * `value` is taken if it is the only such one in the whole list.
 */
export async function scanForOption(
  control: Element,
  value: string,
  stage: ListStage,
  budgetMs: number,
): Promise<ListLook & { size: number }> {
  const giveUpAt = performance.now() + budgetMs;
  const scrolls = (outer: Element) =>
    outer.matches('body, html') ||
    (outer.scrollHeight > outer.clientHeight + 2 && getComputedStyle(outer).overflowY !== 'visible');
  const [first] = itemsOf(control, stage);
  const scroller = first && closest(parentOf(first), scrolls);
  const isOwn = scroller && !scroller.matches('body, html') && (isOpenList(control) || !contains(scroller, control));
  if (!isOwn) return { ...findOption(control, value, stage), size: 0 };

  const labels = new Set<string>();
  const offered = () => [...labels].slice(0, MAX_OFFERED);
  scroller.scrollTo({ top: 0, behavior: 'instant' });
  for (let idle = 0; idle < IDLE_FRAMES; ) {
    if (performance.now() > giveUpAt) return { offered: offered(), unfinished: true, size: labels.size };
    await afterNextFrame();
    const view = scroller.getBoundingClientRect();
    const items = itemsOf(control, stage).filter((item) => contains(scroller, item));
    const bottoms = items.map((item) => item.getBoundingClientRect().bottom);
    // The rows of the step before may be all that is drawn yet.
    const isDrawn = Math.max(...bottoms) > view.top && Math.min(...bottoms) < view.bottom;
    const exact = isDrawn ? exactAmong(items, value) : undefined;
    if (exact)
      return {
        offered: offered(),
        option: describeItem(
          await bringIntoView(exact, scroller, () => exactAmong(itemsOf(control, stage), value)),
          true,
        ),
        size: labels.size,
      };
    for (const item of items) labels.add(labelOfItem(item));
    const from = scroller.scrollTop;
    if (isDrawn) scroller.scrollBy({ top: Math.max(...bottoms) - view.top - view.height / 5, behavior: 'instant' });
    idle = scroller.scrollTop > from ? 0 : idle + 1;
  }
  const [near, another] = [...labels].filter((label) => beginsWithWords(label, value));
  if (near === undefined || another !== undefined || near === value) return { offered: offered(), size: labels.size };
  return scanForOption(control, near, stage, giveUpAt - performance.now());
}

/** A virtual list may draw its rows anew on any scroll, so the item is looked up again afterwards. */
async function bringIntoView(item: Element, scroller: Element, findAgain: () => Element | undefined): Promise<Element> {
  const [own, view] = [item.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (own.top >= view.top && own.bottom <= view.bottom) return item;
  scroller.scrollBy({ top: own.top - view.top - (view.height - own.height) / 2, behavior: 'instant' });
  await afterNextFrame().then(afterNextFrame);
  return findAgain() ?? item;
}

/** Notes what the page shows now, and says what to click. `wasOpen` means that the click may close the list instead. */
export function prepareToOpen(control: Element): { face: number; wasOpen: boolean } | undefined {
  if (isOpenList(control)) return undefined;
  noteWhatIsShown();
  const face = visiblePartOf(control);
  return { face: idOf(face), wasOpen: adjacentItems(face).length > 0 };
}

/** The field that filters the list: the control's own, or one that came with the list. */
export function searchFieldOf(control: Element): number | undefined {
  const focused = focusedElement();
  const isOwn = (field: Element) => contains(control, field) || control.matches('[aria-expanded=true]');
  const field = [
    fieldOf(control),
    ...(focused && isOwn(focused) ? [focused] : []),
    ...(isOpenList(control) ? [] : newlyShown('input')),
  ].find((candidate) => {
    const { kind, obstacle, secret } = fieldState(candidate);
    return (kind === 'line' || kind === 'lines') && !obstacle && !secret;
  });
  return field && idOf(field);
}

/** The widget that a page draws in place of a select, and that may fetch options which the select does not have yet. */
export function customWidgetOf(element: Element): number | undefined {
  const select = fieldOf(element);
  const standIn = select.nextElementSibling?.querySelector('[role=combobox]');
  return standIn && (!isShown(select) || isConcealed(select)) ? idOf(standIn) : undefined;
}

/** What the control shows as chosen: its own text, and for a field the chips or the label drawn around it. */
export function shownChoices(control: Element): string[] {
  const field = fieldOf(control);
  const items = control.matches('[aria-expanded=true]') || isOpenList(control) ? tiedItems(control) : [];
  if (isOpenList(control))
    return items.filter((item) => item.matches('[aria-selected=true], [aria-checked=true]')).map(labelOfItem);
  let scope = control;
  for (let level = 0; control.matches('input') && level < MAX_AROUND_LEVELS; level++) {
    const outer = parentOf(scope);
    if (
      !outer ||
      outer.matches('form, body') ||
      outer.querySelectorAll('input:not([type=hidden], [aria-hidden]), select, label').length > 1
    )
      break;
    scope = outer;
  }
  const blocks = textBlocksIn(scope).filter((block) => !items.some((item) => contains(item, block)));
  const texts = blocks.length > 0 || scope !== control ? blocks.map(visibleText) : [visibleText(control)];
  return [field instanceof HTMLInputElement ? field.value : '', ...texts].map(plain).filter(Boolean);
}

export const isExpanded = (control: Element) => control.matches('[aria-expanded=true]');
export const suggestsNatively = (control: Element) => control instanceof HTMLInputElement && control.list !== null;
