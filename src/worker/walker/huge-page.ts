// A huge page is walked only where it is in view, where it has changed, and as far as an allowance goes.
import { type Area, isEmpty, overlaps } from './geometry.ts';
import type { WalkOptions } from './model.ts';
import { itemsBut } from './skim.ts';
import { elementAt, focusedElement, isElement, parentOf } from './tree.ts';

/** A page with fewer elements may fit a snapshot's budget, so a snapshot walks all of it. */
const HUGE = 4000;
const ALLOWANCE = 1500;
const LONG_LIST = 150;
const MAX_TOUCHED = 40;
const MAX_HEADINGS = 80;
const SAMPLES = [0.03, 0.5, 0.97];
const FLOATING = 'dialog[open], :popover-open, [role=dialog], [role=alertdialog], [role=alert], [role=status]';

const touched = new Map<Element, number>();
let tick = 0;
let watching = false;

const changes = new MutationObserver((records) => {
  for (const record of records.slice(-MAX_TOUCHED)) {
    const added = [...record.addedNodes].slice(-MAX_TOUCHED);
    for (const node of record.type === 'childList' ? added : [record.target]) {
      const element = isElement(node) ? node : node.parentElement;
      // A row is one line, so the whole of it counts as changed.
      const row = element?.closest('tr, li') ?? element;
      if (!row) continue;
      touched.delete(row);
      touched.set(row, tick);
    }
  }
  for (const oldest of touched.keys()) {
    if (touched.size <= MAX_TOUCHED) break;
    touched.delete(oldest);
  }
});

/** Only a page that has parts to skip pays for being watched. */
function watch(): void {
  if (watching) return;
  watching = true;
  changes.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['hidden', 'open'],
  });
}

/** The tag of the items, if these are the children of a long list. */
export function longListTag(children: Node[]): string | undefined {
  if (children.length <= LONG_LIST) return undefined;
  const tag = children.slice(children.length >> 1).find(isElement)?.localName ?? '';
  if (/^(input|select|textarea|label|br)$/.test(tag)) return undefined;
  return children.filter((child) => isElement(child) && child.localName === tag).length > LONG_LIST ? tag : undefined;
}

/** What to enter although it is out of view, with all that lies around it. */
function neededElements(root: Element, changed: Iterable<Element>): Set<Element> {
  // What is fixed to the viewport can belong to an element far outside it.
  const onTop = SAMPLES.flatMap((x) => SAMPLES.map((y) => elementAt(x * innerWidth, y * innerHeight)));
  const headings = [...root.querySelectorAll('h1, h2, h3')].slice(0, MAX_HEADINGS);
  const headers = [...root.querySelectorAll('table')].map((table) => table.rows[0]);
  const floating = root.querySelectorAll(FLOATING);
  const needed = new Set<Element>();
  for (const start of [...changed, ...onTop, ...headings, ...headers, ...floating, focusedElement()]) {
    for (let element = start; element && !needed.has(element); element = parentOf(element)) needed.add(element);
  }
  return needed;
}

/** Decides which parts of the page one walk skips. */
export function createSampler(root: Element | null, options: WalkOptions) {
  const { extent, shortlist, since = Number.POSITIVE_INFINITY } = options;
  const passedOver = shortlist && itemsBut(shortlist);
  const maySkip = extent === 'brief' || (extent !== 'whole' && (root?.getElementsByTagName('*').length ?? 0) > HUGE);
  const changed = new Set([...touched].filter(([, when]) => when >= since).map(([element]) => element));
  let needed: Set<Element> | undefined;
  let allowance = ALLOWANCE;

  return {
    /** Counts an element that is in no long list. Says whether the allowance has run out. */
    spend: () => --allowance < 0,
    wasTouched: (element: Element) => changed.has(element),
    /** Whether a search has no use for the element. A table's first row names its columns. */
    passesOver: (element: Element) =>
      passedOver?.has(element) && !(element.localName === 'tr' && !element.previousElementSibling),
    skips(element: Element, clip: Area): boolean {
      watch();
      if (!maySkip || !root) return false;
      needed ??= neededElements(root, changed);
      if (needed.has(element)) return false;
      const rect = element.getBoundingClientRect();
      return !isEmpty(rect) && !overlaps(rect, clip);
    },
    finish: () => ++tick,
  };
}
