// Two things only CDP can see: closed shadow roots, and handlers added with addEventListener.
import { adoptClosedRoot, shadowRootOf } from './tree.ts';

const PLAIN_TAGS = new Set(
  'div span p section article aside header footer main nav body li tr td th img svg i a h1 h2 h3 h4 h5 h6'.split(' '),
);
const MAX_PROBED_AT_ONCE = 1500;

let probed = new WeakSet<Element>();
const listening = new WeakSet<Element>();
const inView = new Set<Element>();
const outOfView = new Set<Element>();

export const hasClickHandler = (element: Element) =>
  listening.has(element) || element.hasAttribute('onclick') || element.hasAttribute('ondblclick');

export function noteForProbing(element: Element, away: boolean): void {
  if (probed.has(element)) return;
  const custom = element.localName.includes('-');
  // A custom element gets its root when it is defined, which can be much later.
  if (custom ? !element.matches(':defined') : !PLAIN_TAGS.has(element.localName)) return;
  if (away && !custom && /^t[rdh]$/.test(element.localName)) return;
  (away && !custom ? outOfView : inView).add(element);
}

export const hasUnprobed = () => inView.size + outOfView.size > 0;

export function forgetProbes(): void {
  probed = new WeakSet();
}

export function takeUnprobed(): Element[] {
  const asked = [...inView, ...outOfView].slice(0, MAX_PROBED_AT_ONCE);
  for (const element of asked) probed.add(element);
  inView.clear();
  outOfView.clear();
  return asked;
}

/** `clickable` holds places in `asked`, a list that `takeUnprobed` gave. Says whether any of it is news. */
export function learn(asked: Element[], clickable: number[], roots: ShadowRoot[]): boolean {
  const elements = clickable.flatMap((index) => asked[index] ?? []).filter((element) => !hasClickHandler(element));
  const newRoots = roots.filter((root) => !shadowRootOf(root.host));
  for (const element of elements) listening.add(element);
  for (const root of newRoots) adoptClosedRoot(root);
  return newRoots.length > 0 || elements.some((element) => element !== document.body);
}
