import { hiddenControlOf } from './describe.ts';
import { type Area, boxOf, type Clip, clipInside, isEmpty, overlaps, rectOf, viewportArea } from './geometry.ts';
import { isHuge, nextTick, type Plan, planPartialWalk } from './huge-page.ts';
import { elementOf, idOf, takeCollectedIds } from './identity.ts';
import type { PageNode, Walk, WalkOptions } from './model.ts';
import { describeNode, LEAF_TAGS, roleInSnapshot, settle } from './nodes.ts';
import { forgetProbes, hasUnprobed, noteForProbing } from './probe.ts';
import { readAriaHidden, topModal } from './reach.ts';
import { createRecordReader } from './records.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { reportSecret, watchForSecrets } from './secrets.ts';
import { collapse, drawnChildren, isInline, UNDRAWN_TAGS } from './text.ts';
import { focusedElement, isElement, isText, shadowRootOf } from './tree.ts';

/** What an element inherits from those around it. */
interface Place {
  clip: Clip;
  /** The clip that holds for absolutely positioned elements. */
  positionedClip: Clip;
  pointer: boolean;
  /** The text here is already the name of a control. */
  muted: boolean;
  blocked: boolean;
  touched: boolean;
}

/** Where nodes go, and whether the last one's line is still open. */
interface Sink {
  nodes: PageNode[];
  open: boolean;
}

interface Parent {
  element: Element;
  style: CSSStyleDeclaration;
  rect: Area;
}

/** How many elements out of view a partial walk still visits. */
const ALLOWANCE = 1500;
const LONG_LIST = 60;
const TEXT_STRETCH = /[\s\S]{1,400}(?:\s|$)|[\s\S]{1,400}/gu;

function namesVisibleControl(element: Element): boolean {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!control || control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby')) return false;
  return control.checkVisibility({ visibilityProperty: true });
}

export function walk(options: WalkOptions): Walk {
  const root = options.root === undefined ? document.documentElement : elementOf(options.root);
  const partial = !options.whole && root !== null && isHuge(root);
  const plan: Plan | undefined = partial ? planPartialWalk(root, options.since) : undefined;
  const reader = createRecordReader();
  const viewport = viewportArea();
  const focused = focusedElement();
  const modal = options.root === undefined ? topModal() : undefined;
  let allowance = ALLOWANCE;
  if (options.probeAgain) forgetProbes();

  function add(sink: Sink, node: PageNode, place: Place, away: boolean): void {
    if (away) node.away = true;
    if (place.blocked) node.blocked = true;
    if (place.touched) node.touched = true;
    if (sink.open) node.inline = true;
    sink.nodes.push(node);
  }

  function addText(text: string, away: boolean, parent: Element, place: Place, sink: Sink): void {
    const last = sink.nodes.at(-1);
    if (sink.open && last?.role === 'text' && (last.name ?? '').length + text.length < 400) {
      last.name += text;
      if (!away) last.away = undefined;
      if (place.touched) last.touched = true;
    } else if (sink.open || text.trim()) {
      add(sink, { role: 'text', id: idOf(parent, reader), name: text }, place, away);
      sink.open = true;
    }
  }

  function visitText(node: Text, { element, style, rect }: Parent, place: Place, sink: Sink): void {
    if (place.muted || place.clip.shut || (!sink.open && !node.data.trim()) || style.visibility !== 'visible') return;
    const keepsLines = style.whiteSpace.startsWith('pre') || style.whiteSpace === 'break-spaces';
    // A parent that is taller than the screen, or has no box, does not tell where its text is.
    const measured = isEmpty(rect) || rect.bottom - rect.top > viewport.bottom;
    for (const { 0: stretch, index } of node.data.matchAll(keepsLines ? /[^\n]{1,400}|\n/gu : TEXT_STRETCH)) {
      if (keepsLines && stretch === '\n') {
        sink.open = false;
        continue;
      }
      const area = measured && !options.prose ? rectOf(node, index, index + stretch.length) : rect;
      addText(keepsLines ? stretch : collapse(stretch), !overlaps(area, place.clip), element, place, sink);
    }
  }

  /** In a partial walk, stands a gap in for an element that is out of view. */
  function skips(element: Element, inLongList: boolean, place: Place, sink: Sink): boolean {
    if (!plan || plan.needed.has(element) || (!inLongList && allowance > 0)) return false;
    const rect = element.getBoundingClientRect();
    if (isEmpty(rect) || overlaps(rect, place.clip)) return false;
    let last = sink.nodes.at(-1);
    if (last?.role === 'text' && last.away && inLongList && sink.nodes.at(-2)?.role === 'gap') {
      sink.nodes.pop();
      last = sink.nodes.at(-1);
    }
    if (last?.role === 'gap') last.count = (last.count ?? 0) + 1;
    else add(sink, { role: 'gap', id: 0, name: roleOf(element), count: 1 }, place, true);
    sink.open = false;
    return true;
  }

  function visitChildren(parent: Parent, place: Place, sink: Sink): void {
    const children = drawnChildren(parent.element, parent.style);
    const inLongList = children.length > LONG_LIST && parent.element.childElementCount > LONG_LIST;
    for (const child of children) {
      if (isText(child)) visitText(child, parent, place, sink);
      else if (isElement(child) && !skips(child, inLongList, place, sink)) visit(child, place, sink);
    }
  }

  function visit(element: Element, outer: Place, sink: Sink): void {
    if (UNDRAWN_TAGS.has(element.localName)) return;
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    if (element.localName === 'br') {
      sink.open = false;
      return;
    }
    const ariaHidden = element.ariaHidden === 'true' && element !== root ? readAriaHidden(element) : undefined;
    if (ariaHidden === 'decoration') return;

    const { position } = style;
    const clip: Clip = position === 'fixed' ? viewport : position === 'absolute' ? outer.positionedClip : outer.clip;
    const rect = style.display === 'contents' ? rectOf(element) : element.getBoundingClientRect();
    const away = !overlaps(rect, clip);
    const inner = clipInside(element, style, rect, clip);
    const place: Place = {
      clip: inner,
      positionedClip: position === 'static' ? outer.positionedClip : inner,
      pointer: style.cursor === 'pointer',
      muted: outer.muted || namesVisibleControl(element),
      blocked: element !== modal && (outer.blocked || ariaHidden === 'blocked' || element.hasAttribute('inert')),
      touched: outer.touched || plan?.touched.has(element) === true,
    };
    if (away) allowance--;
    const shadow = shadowRootOf(element);
    if (shadow) watchForSecrets(shadow);
    noteForProbing(element, away);
    reportSecret(element, element !== focused);

    const drawn = style.visibility === 'visible' && !clip.shut;
    const control = drawn ? hiddenControlOf(element) : undefined;
    const clues = { style, rect, pointerBegins: place.pointer && !outer.pointer, prose: options.prose === true };
    const kind = drawn ? roleInSnapshot(control ?? element, clues) : undefined;
    const flows = isInline(style) || style.display.startsWith('inline');
    const parent = { element, style, rect };
    if (!flows) sink.open = false;
    else if (sink.open && !isInline(style)) addText(' ', away, element, outer, sink);

    if (!kind) visitChildren(parent, place, sink);
    else {
      const node = describeNode(control ?? element, kind, idOf(element, reader));
      const inside: Sink = { nodes: [], open: false };
      const isLeaf = LEAF_TAGS.has(element.localName) || (isEditingHost(element) && !options.prose);
      if (!isLeaf) visitChildren(parent, place, inside);
      if (element === focused && node.target) node.focused = true;
      if (options.boxes) node.box = boxOf(element);
      const settled = settle(node, inside.nodes, control ?? element, clues.prose);
      if (settled === 'kept') add(sink, node, place, away && inside.nodes.every((child) => child.away));
      else {
        if (sink.open && settled[0]) settled[0].inline = true;
        for (const child of settled) sink.nodes.push(child);
      }
      sink.open = settled === 'kept' || settled.length > 0 || sink.open;
    }
    if (!flows) sink.open = false;
    else if (sink.open && !isInline(style)) addText(' ', away, element, outer, sink);
  }

  const sink: Sink = { nodes: [], open: false };
  const start = { clip: viewport, positionedClip: viewport, pointer: false, muted: false, touched: false };
  if (root) visit(root, { ...start, blocked: modal !== undefined }, sink);
  return {
    nodes: sink.nodes,
    partial,
    tick: nextTick(),
    unprobed: hasUnprobed(),
    collected: takeCollectedIds(),
    contentType: document.contentType,
  };
}
