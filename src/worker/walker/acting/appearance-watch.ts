// Notices what an action changes that no line of a snapshot shows: a class, a style, a picture, a canvas, a selection.
import { labelOf } from '../describe.ts';
import { overlaps, viewportArea } from '../geometry.ts';
import { isSecretField } from '../secrets.ts';
import { closest, contains, focusedElement, parentOf, shadowRootOf } from '../tree.ts';
import { digestOfCanvas } from './canvas-digest.ts';

export interface AppearanceChanges {
  /** Set if the target looks different, with the classes that it gained and lost. */
  target?: { added: string[]; removed: string[] };
  /** Labels of other elements in view whose class, style or picture changed. */
  others: string[];
  canvas?: 'changed' | 'unreadable';
  selected?: string;
  scrolled: boolean;
}

const STYLES = `color background-color background-image background-position border-color border-width border-style
  box-shadow opacity visibility display content font-weight font-style font-size text-decoration-line transform rotate
  scale translate filter fill stroke stroke-width mask-image`.split(/\s+/);
const DRAWING_ATTRIBUTES =
  /^(class|style|src|srcset|href|d|points|transform|fill|stroke|c?[xy]|r|width|height|data-.*)$/;
const MAX_PARTS = 8;
const MAX_CANVASES = 4;
const MAX_RECORDS = 500;
const MAX_NAMED = 3;
const LIFETIME_MS = 30_000;

let finish: (() => AppearanceChanges) | undefined;
let stop: (() => void) | undefined;

const isInView = (element: Element) =>
  element.checkVisibility() && overlaps(element.getBoundingClientRect(), viewportArea());

const partsOf = (element: Element) => (shadowRootOf(element) ?? element).querySelectorAll('*');

function stylesOf(element: Element): string {
  const inner = [...partsOf(element)].slice(0, MAX_PARTS);
  const looks = [element, ...inner, parentOf(element) ?? element].flatMap((part) =>
    [null, '::before', '::after'].map((pseudo) => {
      const style = getComputedStyle(part, pseudo);
      if (pseudo && style.content === 'none') return '';
      return [part.getAttribute('src'), ...STYLES.map((name) => style.getPropertyValue(name))].join();
    }),
  );
  const [own, outer] = [element.getBoundingClientRect(), parentOf(element)?.getBoundingClientRect()];
  const place = [own.x - (outer?.x ?? 0), own.y - (outer?.y ?? 0), own.width, own.height].map(Math.round);
  return [...looks, ...place, element instanceof HTMLMediaElement && element.paused].join();
}

export function selectedText(): string {
  const focused = focusedElement();
  return focused && isSecretField(focused) ? '' : (getSelection()?.toString() ?? '');
}

function watchCanvases(target: Element | undefined): () => AppearanceChanges['canvas'] {
  const own = target instanceof HTMLCanvasElement ? [target] : [];
  const inView = [...document.querySelectorAll('canvas')].filter(
    (canvas) => canvas.width * canvas.height > 0 && isInView(canvas),
  );
  const canvases = [...new Set([...own, ...inView.sort((a, b) => b.width * b.height - a.width * a.height)])];
  const before = canvases.slice(0, MAX_CANVASES).map((canvas) => ({ canvas, digest: digestOfCanvas(canvas) }));
  return () => {
    if (before.some(({ canvas, digest }) => digestOfCanvas(canvas) !== digest)) return 'changed';
    return canvases.length > MAX_CANVASES || before.some(({ digest }) => digest === undefined)
      ? 'unreadable'
      : undefined;
  };
}

/** Returns a function that lists the elements which are not as they were. */
function watchElements(target: Element | undefined): () => Element[] {
  const records: MutationRecord[] = [];
  const observer = new MutationObserver((more) => {
    for (const record of more.slice(0, MAX_RECORDS)) records.push(record);
    if (records.length >= MAX_RECORDS) observer.disconnect();
  });
  for (const root of new Set([document, target?.getRootNode(), target && shadowRootOf(target)])) {
    if (root) observer.observe(root, { subtree: true, childList: true, attributes: true, attributeOldValue: true });
  }
  const timer = setTimeout(() => observer.disconnect(), LIFETIME_MS);
  stop = () => {
    observer.disconnect();
    clearTimeout(timer);
  };
  return () => {
    const seen = new Map<Node, Set<string>>();
    return [...records, ...observer.takeRecords()].flatMap(({ target: node, attributeName, oldValue, addedNodes }) => {
      if (!(node instanceof Element)) return [];
      if (!attributeName) return [...addedNodes].filter((added): added is Element => added instanceof Element);
      // Only the first record of an attribute has the value from before the action.
      const names = seen.get(node) ?? new Set();
      if (names.has(attributeName) || !DRAWING_ATTRIBUTES.test(attributeName)) return [];
      seen.set(node, names.add(attributeName));
      return (node.getAttribute(attributeName) ?? '') === (oldValue ?? '') ? [] : [node];
    });
  };
}

/** With `isHover`, the target's `:hover` styles count as a change. For a click, `:hover` and `:focus` do not. */
export function watchAppearance(target?: Element, isHover = false): void {
  stop?.();
  const changedElements = watchElements(target);
  const canvasChange = watchCanvases(target);
  const look = target && stylesOf(target);
  const classes = [...(target?.classList ?? [])];
  const before = { selected: selectedText(), scroll: [scrollX, scrollY].join() };

  finish = () => {
    const changed = [...new Set(changedElements())].filter((element) => element.isConnected);
    const isOwn = (element: Element) => target && (contains(target, element) || element === parentOf(target));
    const differs =
      target?.isConnected &&
      (isHover || changed.length > 0 || target instanceof HTMLMediaElement) &&
      stylesOf(target) !== look;
    const now = [...(target?.classList ?? [])];
    const added = now.filter((name) => !classes.includes(name));
    const selected = selectedText();
    const wasComparedWhole = target && partsOf(target).length <= MAX_PARTS;
    const isTold = (element: Element) => (differs ? isOwn(element) : element === target && wasComparedWhole);
    const others = changed.filter((element) => !isTold(element) && isInView(element));
    const named = others
      .slice(0, 20)
      .map((element) => closest(element, (outer) => !(outer instanceof SVGElement && outer.ownerSVGElement)));
    return {
      target: differs ? { added, removed: classes.filter((name) => !now.includes(name)) } : undefined,
      others: [...new Set(named.flatMap((element) => (element ? [labelOf(element)] : [])))].slice(0, MAX_NAMED),
      canvas: canvasChange(),
      selected: selected && selected !== before.selected ? selected.slice(0, 1000) : undefined,
      scrolled: [scrollX, scrollY].join() !== before.scroll,
    };
  };
}

/** What has changed since `watchAppearance`. Ends the watch. */
export function appearanceChanges(): AppearanceChanges | null {
  const changes = finish?.() ?? null;
  stop?.();
  finish = undefined;
  return changes;
}
