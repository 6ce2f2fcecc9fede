// Keeps secrets from being drawn. Every picture of a page comes from the same pixels, so this one place covers
// screenshots, the desktop tools, thumbnails, replay and viewers:
//
// 1. A secret field draws dots, by a style that is put back whenever the page takes it away.
// 2. Where the page's text repeats a secret, a highlight paints a bar over it. Mutation observers run before the next
//    paint, so new text is never drawn uncovered.
// 3. A selection is painted above any highlight, so one that takes in a secret draws no text, and copies the mask.
// 4. A PDF holds text as well as its look, so while the page prints, the text itself is replaced.
import { MASK, type Span, spansOf, standsAlone, withMasks } from './occurrences.ts';
import { isElement, isText, shadowRootOf } from './tree.ts';

const DOTS = '-webkit-text-security';
const HIGHLIGHT = 'concealed-text';
const BAR = `::highlight(${HIGHLIGHT}) { color: transparent; background-color: #444; text-shadow: none }`;
const SELECTED = '::selection { color: transparent !important; background-color: #444 !important }';
const UNDRAWN = /^(script|style|noscript|template|textarea)$/;

/** A person in private must see what they type. */
let revealed = false;
let needles: string[] = [];
const dotted = new Set<HTMLElement>();
const bars = new Map<Text, Span[]>();
let sheet: CSSStyleSheet | undefined;
let onPageChange = () => {};
/** How often something was covered that may have been drawn before. A video drops the frames from that time. */
let lateCovers = 0;

export const lateCoverCount = () => lateCovers;

function drawDots(field: HTMLElement): void {
  const wanted = !revealed && !(field instanceof HTMLInputElement && field.type === 'password');
  const drawn = field.style.getPropertyPriority(DOTS) === 'important';
  if (wanted && !drawn) {
    field.style.setProperty(DOTS, 'disc', 'important');
    lateCovers++;
  } else if (drawn && revealed) field.style.removeProperty(DOTS);
}

const restyles = new MutationObserver((records) => {
  for (const { target } of records) if (target instanceof HTMLElement && dotted.has(target)) drawDots(target);
});

/** By the page's own style, and not by ours. */
export const drawsDots = (field: HTMLElement) =>
  !dotted.has(field) && /^(disc|circle|square)$/.test(getComputedStyle(field).getPropertyValue(DOTS));

export function concealField(field: HTMLElement): void {
  if (dotted.has(field)) return;
  dotted.add(field);
  drawDots(field);
  restyles.observe(field, { attributeFilter: ['style', 'type'] });
}

export function releaseField(field: HTMLElement): void {
  if (dotted.delete(field)) field.style.removeProperty(DOTS);
}

const changes = new MutationObserver((records) => {
  const changed = new Set<Node>();
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'childList' ? addedNodes : [target]) changed.add(node);
  }
  // The parser reports every element that it adds, and the outermost one covers the rest.
  scan([...changed].filter((node) => node.isConnected && !(node.parentNode && changed.has(node.parentNode))));
  drawBars();
  onPageChange();
});

const observe = (root: Node) => changes.observe(root, { subtree: true, childList: true, characterData: true });

function textNodesIn(node: Node, found: Text[] = []): Text[] {
  if (isText(node)) found.push(node);
  if (isElement(node) && UNDRAWN.test(node.localName)) return found;
  const shadow = isElement(node) ? shadowRootOf(node) : undefined;
  if (shadow) {
    observe(shadow);
    textNodesIn(shadow, found);
  }
  for (let child = node.firstChild; child; child = child.nextSibling) textNodesIn(child, found);
  return found;
}

/** The text is searched as a whole, because a page may put each group of a card's digits in its own element. */
function scan(roots: Node[]): void {
  const isUndrawn = (root: Node) => isText(root) && UNDRAWN.test(root.parentElement?.localName ?? '');
  const nodes = roots.flatMap((root) => (isUndrawn(root) ? [] : textNodesIn(root)));
  const text = nodes.map((node) => node.data).join('');
  if (bars.size === 0 && !needles.some((needle) => text.includes(needle))) return;
  const places = new Map<number, Text>();
  let offset = 0;
  for (const node of nodes) {
    bars.delete(node);
    places.set(offset, node);
    offset += node.length;
  }
  // The edge of a text node may be that of a cell or a paragraph, so it ends a word.
  const accept = (_: string, [start, end]: Span) => {
    const from = places.has(start) ? start : Math.max(0, start - 6);
    return standsAlone(text.slice(from, places.has(end) ? end : end + 5), [start - from, end - from]);
  };
  const spans = needles.flatMap((needle) => spansOf(needle, text, accept));
  for (const [at, node] of spans.length > 0 ? places : []) {
    const inNode = spans
      .map(([start, end]): Span => [Math.max(0, start - at), Math.min(node.length, end - at)])
      .filter(([start, end]) => start < end);
    if (inNode.length > 0) bars.set(node, inNode);
  }
}

function drawBars(): void {
  for (const node of bars.keys()) if (!node.isConnected) bars.delete(node);
  if (bars.size === 0 || revealed) return void CSS.highlights.delete(HIGHLIGHT);
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(BAR);
  }
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  const highlight = new Highlight();
  for (const [node, spans] of bars) {
    for (const [startOffset, endOffset] of spans) {
      highlight.add(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }));
    }
  }
  highlight.priority = 2 ** 31 - 1;
  CSS.highlights.set(HIGHLIGHT, highlight);
}

/** With the mask wherever a bar covers it, which may be over a part of a secret. */
export const textAsDrawn = (node: Text) => withMasks(node.data, bars.get(node) ?? []);

function selectsSecret(): boolean {
  const selection = getSelection();
  if (revealed || !selection || selection.type !== 'Range') return false;
  return [...bars.keys()].some((node) => selection.containsNode(node, true));
}

function coverSelection(): void {
  sheet?.replaceSync(selectsSecret() ? BAR + SELECTED : BAR);
}

function copyMasked(event: ClipboardEvent | DragEvent): void {
  if (!selectsSecret()) return;
  event.preventDefault();
  const text = String(getSelection());
  const parts = [...bars].flatMap(([node, spans]) => spans.map((span) => node.data.slice(...span)));
  const spans = parts.flatMap((part) => spansOf(part, text));
  // A selection that cuts a secret in two cannot be masked by its text.
  if ('clipboardData' in event)
    event.clipboardData?.setData('text/plain', spans.length > 0 ? withMasks(text, spans) : MASK);
}

function replaceWhilePrinting(): void {
  if (revealed) return;
  const replacements = [...bars].map(([node, spans]): [Node, string] => [node, withMasks(node.data, spans)]);
  for (const link of needles.length > 0 ? document.links : []) {
    const address = link.getAttributeNode('href');
    const holdsOne = (needle: string) => [needle, encodeURIComponent(needle)].some((form) => link.href.includes(form));
    if (address && needles.some(holdsOne)) replacements.push([address, '']);
  }
  const originals = replacements.map(([node]) => node.nodeValue);
  for (const [node, text] of replacements) node.nodeValue = text;
  const restore = () => {
    for (const [index, [node]] of replacements.entries()) node.nodeValue = originals[index] ?? null;
  };
  addEventListener('afterprint', restore, { once: true });
}

/** Covers these texts wherever the page shows them, now and later. `onChange` hears of each change to the page. */
export function concealTexts(texts: string[], onChange: () => void): void {
  needles = texts;
  onPageChange = onChange;
  if (needles.length === 0) {
    changes.disconnect();
    bars.clear();
  } else {
    observe(document);
    addEventListener('beforeprint', replaceWhilePrinting);
    addEventListener('selectionchange', coverSelection, true);
    for (const type of ['copy', 'cut', 'dragstart'] as const) addEventListener(type, copyMasked, true);
    scan([document]);
    if (bars.size > 0) lateCovers++;
  }
  drawBars();
}

/** For a shadow root that no mutation announced. */
export function concealIn(root: ShadowRoot): void {
  if (needles.length === 0) return;
  const before = bars.size;
  observe(root);
  scan([root]);
  if (bars.size > before) lateCovers++;
  drawBars();
}

export function setRevealed(next: boolean): void {
  if (revealed === next) return;
  revealed = next;
  lateCovers++;
  for (const field of dotted) drawDots(field);
  drawBars();
}
