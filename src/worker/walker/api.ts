import type { Selector } from '../../protocol/selector.ts';
import { elementHelpers, frameHelpers } from './action-helpers.ts';
import { drawCollage } from './collage.ts';
import { debuggingHelpers } from './debugging/helpers.ts';
import { controlActivatedBy, describe, pressedByEnter } from './describe.ts';
import { domSnapshot } from './dom-snapshot.ts';
import { fitImage } from './fit-image.ts';
import { framePlacement } from './frame-placement.ts';
import { isVisible } from './geometry.ts';
import { placesHolding } from './gist-matches.ts';
import { type GridPosition, type GridScrollers, moveGrid, scrollersOfGrid, tableAround } from './grid-scrolling.ts';
import { takeOffered } from './handover.ts';
import { lateCoverCount } from './hide-secrets.ts';
import { hideHighlights, showHighlight } from './highlights.ts';
import { elementOf, findElement, idOf, takeCollectedIds } from './identity.ts';
import { describeElement, type Purpose } from './locators/describe-element.ts';
import { describeFrame, findByLocator, findFrames, nearestTo } from './locators/find-element.ts';
import type { Gists, Walk, WalkOptions } from './model.ts';
import { otherLabels } from './other-labels.ts';
import { measureOverflow } from './overflow.ts';
import { takeMessages } from './page-messages.ts';
import { hasUnprobed, noteForProbing } from './probe.ts';
import { compareFields } from './saved-fields.ts';
import { readState, scrollBack } from './saved-state.ts';
import {
  isInSparseScroller,
  measureScroller,
  pageScroller,
  pauseScrolling,
  resumePoint,
  scrollAndDraw,
  scrollAndSettle,
  scrollerOf,
} from './scrollers.ts';
import { brief, expectStoredSecret } from './secret-typing.ts';
import { containsAny, markFields } from './secrets.ts';
import { select } from './select.ts';
import { isVast, skim } from './skim.ts';
import { readSums, shownSums } from './sums.ts';
import { tidy } from './text.ts';
import { toolForm } from './tool-form.ts';
import { elementAt, focusedElement, hasClosedRoots, isInClosedRoot, matches } from './tree.ts';
import { askForReload } from './typing-lock.ts';
import { walk } from './walk.ts';

type Helper = (...args: unknown[]) => unknown;

function describeMatches(elements: Element[], limit: number) {
  const visible = elements.filter(isVisible);
  return {
    total: elements.length,
    visible: visible.length,
    first: elements.slice(0, limit).map(describe),
    firstVisible: visible.length === elements.length ? undefined : visible.slice(0, limit).map(describe),
  };
}

const describeIfAny = (element: Element | undefined) => element && describe(element);

function describeInnermost(element: Element | undefined, widen = (inner: Element) => inner) {
  if (!element) return undefined;
  noteForProbing(element, false);
  return { ...describe(matches(element, 'iframe, frame') ? element : widen(element)), unprobed: hasUnprobed() };
}

function selectInClosedRoots(selector: Selector): Element[] {
  try {
    return hasClosedRoots() ? select(selector).filter(isInClosedRoot) : [];
  } catch {
    // It is one of Playwright's own kinds of selector.
    return [];
  }
}

/** Of a text that many items of a vast page hold, a few are tried before all. */
const FEW_ITEMS = 100;

function showsText(text: string) {
  if (!isVast()) return showsTextAmong(text, undefined);
  const { texts, extras } = skim();
  const places = [...placesHolding(text, texts), ...placesHolding(text, extras)];
  const answer = showsTextAmong(text, places.slice(0, FEW_ITEMS));
  return answer.shown || places.length <= FEW_ITEMS ? answer : showsTextAmong(text, places);
}

function showsTextAmong(text: string, shortlist: number[] | undefined) {
  const { nodes, unprobed } = walk({ textOnly: true, extent: 'whole', shortlist });
  const seen = nodes.filter((node) => !node.unseen);
  const words = seen
    .filter((node) => node.role !== 'iframe')
    .map(({ inline, role, name = '' }) => (inline && role === 'text' ? name : ` ${name}`))
    .join('');
  const shown = tidy(words).toLowerCase().includes(tidy(text).toLowerCase());
  const frames = seen.filter((node) => node.role === 'iframe').map((frame) => frame.id);
  return { shown, unprobed: !shown && unprobed, frames };
}

/** All that the worker can ask of a document. Arguments and results are JSON. */
export const api = {
  walk: (options: WalkOptions): Walk | Gists =>
    options.skim && isVast() ? skim() : { ...walk(options), collected: takeCollectedIds() },
  describe: (id: number) => describe(elementOf(id)),
  /** For a node that CDP has resolved in this world. Text stands for the element around it. */
  idOfNode(node: Node) {
    const element = node instanceof Element ? node : node.parentElement;
    return element?.isConnected && element.ownerDocument === document ? idOf(element) : undefined;
  },
  locatorOf: (id: number, purpose: Purpose) => describeElement(elementOf(id), purpose),
  describeFrame: (id: number) => describeFrame(elementOf(id)),
  findByLocator,
  findFrames,
  nearestTo,
  takeMessages,
  select: (selector: Selector, only: number | null, limit: number) =>
    describeMatches(select(selector, only === null ? undefined : elementOf(only)), limit),
  offered: (token: string, limit: number) => describeMatches(takeOffered(token), limit),
  selectInClosedRoots: (selector: Selector, limit: number) => describeMatches(selectInClosedRoots(selector), limit),
  framePlacement: (id: number) => framePlacement(elementOf(id) as HTMLElement),
  at: (x: number, y: number) => describeInnermost(elementAt(x, y), controlActivatedBy),
  focused() {
    const element = focusedElement();
    return describeInnermost(element === document.body && !document.body.isContentEditable ? undefined : element);
  },
  pressedByEnter: (id: number) => describeIfAny(pressedByEnter(elementOf(id))),
  otherLabels: (id: number, withButtons: boolean) => otherLabels(elementOf(id), withButtons),
  toolForm,
  domSnapshot,
  showHighlight: (id: number, css: string) => showHighlight(elementOf(id), css),
  hideHighlights: (id: number | null) => hideHighlights(id === null ? undefined : elementOf(id)),
  readSums,
  shownSums,
  /** Those of the ids whose elements are still drawn. */
  stillDrawn: (ids: number[]) => ids.filter((id) => findElement(id)?.checkVisibility({ visibilityProperty: true })),
  showsText,
  measureOverflow,
  askForReload,
  brief,
  containsAny,
  /** Resolves once what the page holds now is on the screen, however long that takes. The compositor lags by two frames. */
  async untilShown() {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
  },
  countLateCovers() {
    markFields();
    return lateCoverCount();
  },
  expectStoredSecret,
  readState,
  compareFields,
  scrollBack,
  /** Without an element, the page's. */
  scrollerOf(id: number | null) {
    const scroller = id === null ? pageScroller() : scrollerOf(elementOf(id));
    if (!scroller) return undefined;
    const isPage = scroller === document.scrollingElement;
    return { id: idOf(scroller), isPage, top: scroller.scrollTop, resumeAt: resumePoint(scroller) };
  },
  scrollAndSettle: (id: number, top: number) => scrollAndSettle(elementOf(id), top),
  isInSparseScroller: (id: number) => isInSparseScroller(elementOf(id)),
  tableAround: (id: number) => tableAround(elementOf(id)),
  scrollersOfGrid: (id: number) => scrollersOfGrid(elementOf(id)),
  moveGrid(id: number, { down, across }: GridScrollers, to: GridPosition, awaitsMore: boolean) {
    const scrollers = { down: down ? elementOf(down) : undefined, across: across ? elementOf(across) : undefined };
    return moveGrid(elementOf(id), scrollers, to, awaitsMore);
  },
  measureScroller: (id: number | null) => measureScroller(id === null ? undefined : elementOf(id)),
  scrollAndDraw: (id: number, top: number) => scrollAndDraw(elementOf(id), top),
  drawCollage,
  fitImage,
  ...debuggingHelpers,
  pauseScrolling: (id: number) => pauseScrolling(elementOf(id)),
  onElement: (name: keyof typeof elementHelpers, id: number, args: unknown[]) =>
    (elementHelpers[name] as Helper)(elementOf(id), ...args),
  onFrame: (name: keyof typeof frameHelpers, args: unknown[]) => (frameHelpers[name] as Helper)(...args),
};
