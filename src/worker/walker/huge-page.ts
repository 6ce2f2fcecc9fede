// A huge page is walked only where it is in view, where it has changed, and as far as an allowance goes.
import { elementAt, focusedElement, isElement, parentOf } from './tree.ts';

const HUGE_ELEMENTS = 4000;
const MAX_TOUCHED = 40;
const MAX_HEADINGS = 80;
const SAMPLES = [0.03, 0.5, 0.97];
const FLOATING = 'dialog[open], :popover-open, [role=dialog], [role=alertdialog], [role=alert], [role=status]';

const touched = new Map<Element, number>();
let tick = 0;

const changes = new MutationObserver((records) => {
  for (const record of records.slice(-MAX_TOUCHED)) {
    const added = [...record.addedNodes].slice(-MAX_TOUCHED);
    for (const node of record.type === 'childList' ? added : [record.target]) {
      const element = isElement(node) ? node : node.parentElement;
      if (!element) continue;
      touched.delete(element);
      touched.set(element, tick);
    }
  }
  for (const oldest of touched.keys()) {
    if (touched.size <= MAX_TOUCHED) break;
    touched.delete(oldest);
  }
});

export const nextTick = () => ++tick;

export const isHuge = (root: Element) => root.getElementsByTagName('*').length > HUGE_ELEMENTS;

export interface Plan {
  /** Elements to enter although they are out of view. */
  needed: Set<Element>;
  touched: Set<Element>;
}

export function planPartialWalk(root: Element, since = Number.POSITIVE_INFINITY): Plan {
  changes.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['hidden', 'open'],
  });
  const recent = [...touched].filter(([, when]) => when >= since).map(([element]) => element);
  // What is fixed to the viewport can belong to an element far outside it.
  const onTop = SAMPLES.flatMap((x) => SAMPLES.map((y) => elementAt(x * innerWidth, y * innerHeight)));
  const headings = [...root.querySelectorAll('h1, h2, h3, thead tr')].slice(0, MAX_HEADINGS);
  const needed = new Set<Element>();
  for (const start of [...recent, ...onTop, ...headings, ...root.querySelectorAll(FLOATING), focusedElement()]) {
    for (let element = start; element && !needed.has(element); element = parentOf(element)) needed.add(element);
  }
  return { needed, touched: new Set(recent) };
}
