import { hiddenControlOf } from './describe.ts';
import { noteDialogs } from './dialogs.ts';
import {
  type Area,
  boxOf,
  type Clip,
  clipInside,
  inDrawnOrder,
  isEmpty,
  overlaps,
  rectOf,
  viewportArea,
} from './geometry.ts';
import { createSampler, longListTag } from './huge-page.ts';
import { elementOf, idOf, takeCollectedIds } from './identity.ts';
import { keepsLineBreaks, type Look, lookOf } from './look.ts';
import type { PageNode, Walk, WalkOptions } from './model.ts';
import { describeNode, INVITING_CURSOR, type Kind, kindOf, LEAF_TAGS, settle } from './nodes.ts';
import { forgetProbes, hasUnprobed, noteForProbing } from './probe.ts';
import { readAriaHidden, topModal } from './reach.ts';
import { createRecordReader } from './records.ts';
import { isEditingHost, roleOf } from './roles.ts';
import { isSparseInWindow } from './scrollers.ts';
import { reportSecret, watchForSecrets } from './secrets.ts';
import { collapse, drawnChildren, UNDRAWN_TAGS } from './text.ts';
import { focusedElement, isElement, isText, shadowRootOf } from './tree.ts';

/** Where an element is, and what it hands down to those inside it. */
interface Place {
  rect: Area;
  away: boolean;
  clip: Clip;
  /** The clip that holds for absolutely positioned elements. */
  positionedClip: Clip;
  pointer: boolean;
  /** The text here is already the name of a control. */
  muted: boolean;
  blocked: boolean;
  sampled: boolean;
  touched: boolean;
}

/** Where nodes go, and whether the last one's line is still open. */
interface Sink {
  nodes: PageNode[];
  open: boolean;
}

const MAX_TEXT = 400;
const STRETCHES = new RegExp(`[^]{1,${MAX_TEXT}}(?:\\s|$)|[^]{1,${MAX_TEXT}}`, 'gu');
const LINES = new RegExp(`[^\\n]{1,${MAX_TEXT}}|\\n`, 'gu');

function namesVisibleControl(element: Element): boolean {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (!control || control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby')) return false;
  return control.checkVisibility({ visibilityProperty: true });
}

export function walk(options: WalkOptions): Walk {
  noteDialogs();
  const root = options.root === undefined ? document.documentElement : elementOf(options.root);
  const prose = options.prose === true;
  const sampler = createSampler(root, options);
  const reader = createRecordReader();
  const viewport = viewportArea();
  const focused = focusedElement();
  const modal = options.root === undefined ? topModal() : undefined;
  const listSizes: Walk['listSizes'] = {};
  let sparse = false;
  if (options.probeAgain) forgetProbes();

  function add(sink: Sink, node: PageNode, place: Place, away: boolean): void {
    if (away) node.away = true;
    if (place.blocked) node.blocked = true;
    if (place.sampled) node.sampled = true;
    if (place.touched) node.touched = true;
    if (sink.open) node.inline = true;
    sink.nodes.push(node);
    sink.open = true;
  }

  function addText(text: string, parent: Element, place: Place, away: boolean, sink: Sink): void {
    const last = sink.nodes.at(-1);
    if (sink.open && last?.role === 'text' && (last.name ?? '').length + text.length < MAX_TEXT) {
      last.name += text;
      if (!away) last.away = undefined;
      if (place.touched) last.touched = true;
    } else if (text.trim() || (sink.open && prose)) {
      add(sink, { role: 'text', id: idOf(parent, reader), name: text }, place, away);
    }
  }

  function visitText(node: Text, parent: Element, look: Look, place: Place, sink: Sink): void {
    const { data } = node;
    const blank = !data.trim();
    if (place.muted || place.clip.shut || !look.visible || (blank && !sink.open)) return;
    const verbatim = /\n|\s\s/.test(data) && keepsLineBreaks(look);
    // A parent that is taller than the screen, or has no box, does not tell where its text is.
    const tall = isEmpty(place.rect) || place.rect.bottom - place.rect.top > viewport.bottom;
    const measured = tall && !blank && options.extent !== 'whole';
    const whole = !verbatim && data.length <= MAX_TEXT;
    for (const { 0: text, index } of whole ? [{ 0: data, index: 0 }] : data.matchAll(verbatim ? LINES : STRETCHES)) {
      if (verbatim && text === '\n') sink.open = false;
      else {
        const away = measured ? !overlaps(rectOf(node, index, index + text.length), place.clip) : place.away;
        addText(verbatim ? text : collapse(text), parent, place, away, sink);
      }
    }
  }

  function addGap(skipped: Element, place: Place, sink: Sink): void {
    // The words between two skipped links go with them.
    if (sink.nodes.at(-1)?.role === 'text' && sink.nodes.at(-2)?.role === 'gap' && sink.nodes.at(-1)?.away)
      sink.nodes.pop();
    const last = sink.nodes.at(-1);
    if (last?.role === 'gap') last.count = (last.count ?? 0) + 1;
    else add(sink, { role: 'gap', id: 0, name: roleOf(skipped), count: 1 }, place, true);
    sink.open = false;
  }

  function visitChildren(parent: Element, look: Look, place: Place, sink: Sink): void {
    const children = inDrawnOrder(drawnChildren(parent, look));
    const listTag = longListTag(children);
    // A table states its own number of rows.
    if (listTag && listTag !== 'tr') listSizes[idOf(parent, reader)] = parent.childElementCount;
    sparse ||= place.clip === viewport && isSparseInWindow(parent, place.rect);
    for (const child of children) {
      if (isText(child)) visitText(child, parent, look, listTag ? { ...place, sampled: true } : place, sink);
      else if (isElement(child)) {
        const optional = child.localName === listTag || (!place.sampled && sampler.spend());
        if (optional && sampler.skips(child, place.clip)) addGap(child, place, sink);
        else visit(child, optional ? { ...place, sampled: true } : place, sink);
      }
    }
  }

  function placeOf(element: Element, look: Look, outer: Place, inert: boolean): Place {
    const { position, cursor } = look.style;
    const clip = position === 'fixed' ? viewport : position === 'absolute' ? outer.positionedClip : outer.clip;
    // Measuring is slow, and a cell or a word of something that is out of view is out of view too.
    const inherits = outer.away && position === 'static' && (look.inline || look.display === 'table-cell');
    const measure = () => (look.display === 'contents' ? rectOf(element) : element.getBoundingClientRect());
    const rect = inherits && !LEAF_TAGS.has(element.localName) ? outer.rect : measure();
    const inner = clipInside(element, look, rect, clip);
    return {
      rect,
      away: inherits || !overlaps(rect, clip),
      clip: inner,
      positionedClip: position === 'static' ? outer.positionedClip : inner,
      pointer: INVITING_CURSOR.test(cursor),
      muted: outer.muted || namesVisibleControl(element),
      blocked: element !== modal && (outer.blocked || inert),
      sampled: outer.sampled,
      touched: outer.touched || sampler.wasTouched(element),
    };
  }

  function addNode(element: Element, kind: Kind, look: Look, place: Place, sink: Sink): void {
    const subject = hiddenControlOf(element) ?? element;
    const node = describeNode(subject, kind, idOf(element, reader));
    const inside: Sink = { nodes: [], open: false };
    const isLeaf = LEAF_TAGS.has(element.localName) || (!prose && node.value !== undefined && isEditingHost(element));
    if (!isLeaf) visitChildren(element, look, place, inside);
    if (element === focused && node.target) node.focused = true;
    if (options.boxes) node.box = boxOf(element);
    const settled = settle(node, inside.nodes, subject, prose);
    if (settled === 'kept') add(sink, node, place, place.away && inside.nodes.every((child) => child.away));
    else if (settled[0]) {
      if (sink.open) settled[0].inline = true;
      for (const child of settled) sink.nodes.push(child);
      sink.open = true;
    }
  }

  function visit(element: Element, outer: Place, sink: Sink): void {
    const look = UNDRAWN_TAGS.has(element.localName) ? undefined : lookOf(element);
    if (!look) return;
    const hasAttributes = element.hasAttributes();
    const ariaHidden = hasAttributes && element !== root ? readAriaHidden(element) : undefined;
    if (ariaHidden === 'decoration') return;
    const inert = ariaHidden === 'blocked' || (hasAttributes && element.hasAttribute('inert'));
    const place = placeOf(element, look, outer, inert);

    const shadow = shadowRootOf(element);
    if (shadow) watchForSecrets(shadow);
    noteForProbing(element, place.away);
    reportSecret(element, element !== focused);

    const separate = () => {
      if (element.localName === 'br' || !(look.inline || look.display.startsWith('inline'))) sink.open = false;
      else if (sink.open && !look.inline) addText(' ', element, outer, place.away, sink);
    };
    const clues = { look, rect: place.rect, pointerBegins: place.pointer && !outer.pointer, prose };
    const kind = look.visible && !place.clip.shut ? kindOf(hiddenControlOf(element) ?? element, clues) : undefined;
    separate();
    if (kind) addNode(element, kind, look, place, sink);
    else if (!LEAF_TAGS.has(element.localName)) visitChildren(element, look, place, sink);
    separate();
  }

  const sink: Sink = { nodes: [], open: false };
  const clips = { rect: viewport, clip: viewport, positionedClip: viewport };
  const flags = { away: false, pointer: false, muted: false, sampled: false, touched: false };
  if (root) visit(root, { ...clips, ...flags, blocked: modal !== undefined }, sink);
  return {
    nodes: sink.nodes,
    tick: sampler.finish(),
    unprobed: hasUnprobed(),
    collected: takeCollectedIds(),
    listSizes,
    sparse,
    contentType: document.contentType,
  };
}
