import { readAriaHidden, topModal } from './blocked.ts';
import { hiddenControlOf } from './describe.ts';
import { noteDialogs } from './dialogs.ts';
import { hasWords, isInPageLink, labelsAnIcon, namesListedControl, wordsDrawnBy } from './drawn-words.ts';
import { drawnByEditors, holdsDocument, isEditor } from './editors/editor.ts';
import { boxOf, inDrawnOrder, isEmpty, overlaps, rectOf } from './geometry.ts';
import { addHints, needsHint } from './hints.ts';
import { createSampler, longListTag } from './huge-page.ts';
import { elementOf, idOf } from './identity.ts';
import type { PageNode, Walk, WalkOptions } from './model.ts';
import { describeNode, type Kind, kindOf, LEAF_TAGS, settle } from './nodes.ts';
import { outermostPlace, type Place, placeInside, placeOf } from './place.ts';
import { forgetProbes, hasUnprobed, noteForProbing } from './probe.ts';
import { createRecordReader } from './records.ts';
import { CONTROL_ROLES, roleOf } from './roles.ts';
import { isSparseInWindow } from './scrollers.ts';
import { watchForSecrets } from './secret-typing.ts';
import { isSecretField, reportSecret } from './secrets.ts';
import { keepsLineBreaks, type Look, stylesOf } from './styles.ts';
import { collapse, drawnChildren, tidy, UNDRAWN_TAGS } from './text.ts';
import { focusedElement, isElement, isText, shadowRootOf } from './tree.ts';
import { createVisibilityJudge, hasVisibleReplacement, showsText } from './visibility.ts';

/** Where nodes go, and whether the last one's line is still open. */
interface Sink {
  nodes: PageNode[];
  open: boolean;
}

const MAX_TEXT = 400;
const STRETCHES = new RegExp(`[^]{1,${MAX_TEXT}}(?:\\s|$)|[^]{1,${MAX_TEXT}}`, 'gu');
const LINES = new RegExp(`[^\\n]{1,${MAX_TEXT}}|\\n`, 'gu');

export function walk(options: WalkOptions): Omit<Walk, 'collected'> {
  noteDialogs();
  const root = options.root === undefined ? document.documentElement : elementOf(options.root);
  const { textOnly = false, prose = textOnly } = options;
  const sampler = createSampler(root, options);
  const reader = createRecordReader();
  const page = outermostPlace(options.root === undefined && root !== null);
  const viewport = page.clip;
  const judge = createVisibilityJudge();
  const nameless = new Map<PageNode, Element>();
  const focused = focusedElement();
  const modal = options.root === undefined ? topModal() : undefined;
  const editorLines = textOnly ? undefined : drawnByEditors(root ?? document);
  const listSizes: Walk['listSizes'] = {};
  let sparse = false;
  if (options.probeAgain) forgetProbes();

  function add(sink: Sink, node: PageNode, place: Place, away: boolean): void {
    if (away) node.away = true;
    if (place.visibility !== 'seen') node.unseen = true;
    if (place.blocked) node.blocked = true;
    if (place.sampled) node.sampled = true;
    if (place.touched) node.touched = true;
    if (sink.open) node.inline = true;
    sink.nodes.push(node);
    sink.open = true;
  }

  function addText(text: string, parent: Element, place: Place, away: boolean, sink: Sink): void {
    const last = sink.nodes.at(-1);
    const alike = last?.role === 'text' && !last.unseen === (place.visibility === 'seen');
    if (sink.open && alike && (last.name ?? '').length + text.length < MAX_TEXT) {
      last.name += text;
      if (!away) last.away = undefined;
      if (place.touched) last.touched = true;
    } else if (text.trim() || (sink.open && prose)) {
      add(sink, { role: 'text', id: textOnly ? 0 : idOf(parent, reader), name: text }, place, away);
    }
  }

  function visitText(node: Text, parent: Element, look: Look, place: Place, sink: Sink): void {
    const { data } = node;
    const blank = !data.trim();
    if (place.muted || place.clip.shut || !look.visible || (blank && !sink.open) || !showsText(place.visibility))
      return;
    if (!blank && !place.inCanvas && !judge.isLegible(node, parent, look, place.rect, place.reach)) {
      if (labelsAnIcon(parent, place)) addIcon(parent, place, sink);
      return;
    }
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

  /** What a person sees is a picture, and the hidden text says what it shows. */
  function addIcon(label: Element, place: Place, sink: Sink): void {
    if (place.inControl && !textOnly) return;
    const node = { role: 'img', id: idOf(label, reader), name: tidy(label.textContent ?? '') };
    add(sink, node, { ...place, visibility: 'seen' }, place.away);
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
        if (sampler.passesOver(child) || (optional && sampler.skips(child, place.clip))) addGap(child, place, sink);
        else visit(child, optional ? { ...place, sampled: true } : place, sink);
      }
    }
  }

  function addNode(element: Element, kind: Kind, look: Look, place: Place, sink: Sink): void {
    const subject = hiddenControlOf(element) ?? element;
    const node = describeNode(subject, kind, idOf(element, reader));
    const inside: Sink = { nodes: [], open: false };
    const isLeaf =
      LEAF_TAGS.has(element.localName) ||
      (node.value !== undefined && isEditor(element) && !(prose && holdsDocument(element) && !isSecretField(element)));
    if (!isLeaf) visitChildren(element, look, placeInside(place, kind.role), inside);
    if (element === focused && node.target) node.focused = true;
    if (options.boxes) node.box = boxOf(element);
    const settled = settle(node, inside.nodes, subject, prose);
    if (settled === 'kept') {
      if (needsHint(node)) nameless.set(node, subject);
      add(sink, node, place, place.away && inside.nodes.every((child) => child.away));
    } else if (settled[0]) {
      if (sink.open) settled[0].inline = true;
      for (const child of settled) sink.nodes.push(child);
      sink.open = true;
    }
  }

  /** Nothing for an element that gets no node of its own. */
  function kindIn(element: Element, look: Look, place: Place, outer: Place): Kind | undefined {
    if (!look.visible || place.clip.shut || place.visibility === 'hidden') return undefined;
    if (textOnly && roleOf(element) !== 'iframe') return undefined;
    const { rect, decorative, inControl } = place;
    const clues = { look, rect, pointerBegins: place.pointer && !outer.pointer, prose, decorative, inControl };
    const kind = kindOf(hiddenControlOf(element) ?? element, clues);
    if (!kind || place.visibility !== 'controls-only') return kind;
    return CONTROL_ROLES.has(kind.role) && !isInPageLink(element) ? kind : undefined;
  }

  function visitContent(element: Element, look: Look, place: Place, outer: Place, sink: Sink): void {
    const kind = kindIn(element, look, place, outer);
    const isHiddenField =
      place.visibility === 'controls-only' && hasVisibleReplacement(element, look, place.rect, outer.reach);
    if (kind) addNode(element, kind, look, isHiddenField ? { ...place, visibility: 'seen' } : place, sink);
    else if (outer.visibility === 'seen' && place.visibility === 'controls-only' && labelsAnIcon(element, place)) {
      addIcon(element, outer, sink);
    } else {
      const isDrawn = look.visible && showsText(place.visibility) && !place.clip.shut && !place.muted;
      const words = isDrawn && wordsDrawnBy(element, place.rect, textOnly);
      if (words) addText(words, element, place, place.away, sink);
      if (LEAF_TAGS.has(element.localName)) return;
      visitChildren(element, look, textOnly ? placeInside(place, roleOf(element)) : place, sink);
    }
  }

  function visit(element: Element, outer: Place, sink: Sink): void {
    const look = UNDRAWN_TAGS.has(element.localName) || editorLines?.has(element) ? undefined : stylesOf(element);
    if (!look) return;
    const hasAttributes = element.hasAttributes();
    const ariaHidden = hasAttributes && element !== root ? readAriaHidden(element) : undefined;
    const inert = ariaHidden === 'blocked' || (hasAttributes && element.hasAttribute('inert'));
    const place = placeOf(element, look, outer, page, judge);
    place.blocked = element !== modal && (outer.blocked || inert);
    place.touched ||= sampler.wasTouched(element);
    place.decorative ||= ariaHidden === 'decoration';
    place.muted ||= ariaHidden === 'decoration' ? !hasWords(element) : !textOnly && namesListedControl(element);

    const shadow = shadowRootOf(element);
    if (shadow) watchForSecrets(shadow);
    const isIconPart = place.inControl && element instanceof SVGElement;
    if (options.withoutHandlers ? element.localName.includes('-') : !isIconPart) noteForProbing(element, place.away);
    reportSecret(element, element !== focused);

    const separate = () => {
      if (element.localName === 'br' || !(look.inline || look.display.startsWith('inline'))) sink.open = false;
      else if (sink.open && !look.inline) addText(' ', element, outer, place.away, sink);
    };
    // Text for screen readers stands in the middle of a line without breaking it.
    const breaksLine = showsText(place.visibility);
    if (breaksLine) separate();
    visitContent(element, look, place, outer, sink);
    if (breaksLine) separate();
  }

  const sink: Sink = { nodes: [], open: false };
  if (root) visit(root, { ...page, blocked: modal !== undefined }, sink);
  addHints(sink.nodes, nameless);
  return {
    nodes: sink.nodes,
    tick: sampler.finish(),
    unprobed: hasUnprobed(),
    listSizes,
    sparse,
    contentType: document.contentType,
  };
}
