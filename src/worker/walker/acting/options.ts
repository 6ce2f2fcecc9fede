import { visibleText } from '../text.ts';
import { allRoots } from '../tree.ts';
import { aim, rectsOf } from './aim.ts';
import { announceChange, fieldOf } from './fields.ts';

export type Unchosen = { problem: 'missing' | 'disabled'; value: string; offered: string[] } | { problem: 'single' };

const MAX_OFFERED = 40;
const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem]';

let optionsBeforeOpening = new WeakSet<Element>();

const plain = (text: string) => text.replace(/\s+/g, ' ').trim();
const folded = (text: string) => plain(text).toLowerCase();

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

function drawnOptions(control: Element): Element[] {
  const root = control.getRootNode() as Document | ShadowRoot;
  const owned = [control, fieldOf(control)]
    .flatMap((part) => `${part.getAttribute('aria-controls') ?? ''} ${part.getAttribute('aria-owns') ?? ''}`.split(' '))
    .flatMap((id) => (id && (root.getElementById(id) ?? document.getElementById(id))) || []);
  const within = (scopes: ParentNode[], selector: string) =>
    scopes.flatMap((scope) => [...scope.querySelectorAll(selector)]).filter((option) => rectsOf(option).length > 0);
  const own = within([control, ...owned], OPTIONS);
  if (own.length > 0) return own;
  if (control.matches('[role=listbox]')) return within([control], ':scope > *');
  if (owned.length > 0) return within(owned, ':scope > *');
  // A list that is drawn at the end of the body, with no tie to its control.
  return within(allRoots(), OPTIONS).filter((option) => !optionsBeforeOpening.has(option));
}

/** While a control is closed, the options on the page belong to other lists. */
export function noteOtherOptions(control: Element): void {
  const drawn = control.matches('[aria-expanded=true]')
    ? []
    : allRoots().flatMap((root) => [...root.querySelectorAll(OPTIONS)]);
  optionsBeforeOpening = new WeakSet(drawn.filter((option) => rectsOf(option).length > 0));
}

/** Where to click for an option of a list that the page draws itself. */
export function findOption(
  control: Element,
  value: string,
): { point: { x: number; y: number }; selected: boolean } | Unchosen {
  const options = drawnOptions(control);
  const textOf = (option: Element) => option.getAttribute('aria-label') ?? visibleText(option);
  const partial = options.filter((option) => folded(textOf(option)).startsWith(folded(value)));
  const option =
    options.find((candidate) => folded(textOf(candidate)) === folded(value)) ??
    options.find((candidate) => candidate.getAttribute('data-value') === value) ??
    (partial.length === 1 ? partial[0] : undefined);
  const aimed = option && aim(option, { needsEnabled: true });
  if (option && aimed && 'point' in aimed) {
    const several = option.closest('[aria-multiselectable=true]') !== null;
    return { point: aimed.point, selected: several && option.matches('[aria-selected=true], [aria-checked=true]') };
  }
  const offered = options.slice(0, MAX_OFFERED).map((other) => plain(textOf(other)));
  const disabled = aimed && 'obstacle' in aimed && aimed.obstacle === 'disabled';
  return { problem: disabled ? 'disabled' : 'missing', value, offered };
}
