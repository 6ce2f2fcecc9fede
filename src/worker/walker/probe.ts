// Two things only CDP can see: closed shadow roots, and handlers added with addEventListener.
import { adoptClosedRoot, shadowRootOf } from './tree.ts';

const PLAIN_TAGS = new Set(
  'div span p section article aside header footer main nav body li tr td th img svg i a h1 h2 h3 h4 h5 h6'.split(' '),
);
const SHAPE_TAGS = new Set('g circle ellipse rect path polygon polyline line text use image'.split(' '));
const CONTROLS = 'a[href], button, input';
const MAX_PROBED_AT_ONCE = 1500;
const MAX_UNLIKELY = 300;
const MAX_ROOTS = 24;

let probed = new WeakSet<Element>();
/** Custom elements that were not defined yet. They may get a root when they are, which can be much later. */
let probedEarly = new WeakSet<Element>();
const listening = new WeakSet<Element>();
const wheeled = new WeakSet<Element>();
const likely = new Set<Element>();
const unlikely = new Set<Element>();

export const hasClickHandler = (element: Element) =>
  listening.has(element) || element.hasAttribute('onclick') || element.hasAttribute('ondblclick');

export const hasWheelHandler = (element: Element) => wheeled.has(element);

export function noteForProbing(element: Element, away: boolean): void {
  if (probed.has(element)) return;
  const custom = element.localName.includes('-');
  if (SHAPE_TAGS.has(element.localName)) (away ? unlikely : likely).add(element);
  if (!custom && !PLAIN_TAGS.has(element.localName)) return;
  if (probedEarly.has(element) && !element.matches(':defined')) return;
  // The host of a closed root mostly has no children of its own.
  if (!away || custom || !element.firstChild) likely.add(element);
  else if (!/^t[rdh]$/.test(element.localName)) unlikely.add(element);
}

/** When there are many, the unlikely ones wait until they come into view. */
export function hasUnprobed(): boolean {
  if (unlikely.size > MAX_UNLIKELY) unlikely.clear();
  return likely.size + unlikely.size > 0;
}

export function forgetProbes(): void {
  probed = new WeakSet();
  probedEarly = new WeakSet();
}

/** The elements to ask about, and after them the document and shadow roots in which their handlers are to be sought. */
export function takeUnprobed(): Node[] {
  const asked = [...likely, ...unlikely].slice(0, MAX_PROBED_AT_ONCE);
  for (const element of asked) (element.matches(':defined') ? probed : probedEarly).add(element);
  likely.clear();
  unlikely.clear();
  return [...asked, ...[...new Set(asked.map((element) => element.getRootNode()))].slice(0, MAX_ROOTS)];
}

/** `clickable` and `scrolling` hold places in `asked`, a list that `takeUnprobed` gave. Says whether any of it is news. */
export function learn(asked: Element[], clickable: number[], scrolling: number[], roots: ShadowRoot[]): boolean {
  const scrollers = scrolling.flatMap((index) => asked[index] ?? []).filter((element) => !wheeled.has(element));
  for (const element of scrollers) wheeled.add(element);
  const elements = clickable.flatMap((index) => asked[index] ?? []).filter((element) => !hasClickHandler(element));
  const newRoots = roots.filter((root) => !shadowRootOf(root.host));
  for (const element of elements) listening.add(element);
  for (const root of newRoots) adoptClosedRoot(root);
  // A handler on what holds controls only serves those, and changes nothing that is shown.
  return (
    newRoots.length > 0 ||
    scrollers.some((element) => getComputedStyle(element).overflow.includes('hidden')) ||
    elements.some(
      (element) =>
        element.localName === 'tr' ||
        element.localName === 'li' ||
        !(element.closest(CONTROLS) ?? element.querySelector(CONTROLS)),
    )
  );
}
