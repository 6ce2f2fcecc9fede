// Finds what makes a page wider than its viewport.
import { roleAndName } from './describe.ts';
import { scrollsTheViewport } from './geometry.ts';
import { idOf } from './identity.ts';
import { childrenOf, closest, elementAt, isElement, isText } from './tree.ts';

const MAX_NAMED = 3;
const MAX_VISITED = 20_000;
/** Rounding alone can add a pixel. */
const SLACK_PX = 1;
/** A box that has this much of the viewport's width and height stands in for the page. */
const PANE_SHARE = 0.7;

function selectorOf({ localName, id, classList }: Element): string {
  const own = id
    ? `#${id}`
    : [...classList]
        .slice(0, 2)
        .map((name) => `.${name}`)
        .join('');
  return `${localName}${own}`.slice(0, 80);
}

function rectOfText(text: Text): DOMRect {
  const range = document.createRange();
  range.selectNodeContents(text);
  return range.getBoundingClientRect();
}

/**
 * The outermost elements that stick out, or whose own text does, the furthest first. What scrolls or is clipped inside
 * its own box, as a carousel does, and what is fixed, as a closed drawer is, makes no page wider.
 */
function stickingOut(root: Element, width: number) {
  const isPage = root === document.documentElement;
  const isRightToLeft = getComputedStyle(isPage ? (document.body ?? root) : root).direction === 'rtl';
  const { left, right } = root.getBoundingClientRect();
  const pageEdge = isRightToLeft ? right - width : width - scrollX;
  const edge = isPage ? pageEdge : (isRightToLeft ? right - width : left + width) - root.scrollLeft;
  const beyond = (rect: DOMRect) => (rect.width === 0 ? 0 : isRightToLeft ? edge - rect.left : rect.right - edge);
  const found: { element: Element; by: number }[] = [];
  const waiting = [root];
  for (let visited = 0; visited < Math.min(waiting.length, MAX_VISITED); visited++) {
    const element = waiting[visited] as Element;
    const { display, position, overflowX } = getComputedStyle(element);
    if (display === 'none' || (position === 'fixed' && element !== root)) continue;
    const clips = overflowX !== 'visible' && element !== root && !scrollsTheViewport(element);
    const children = clips ? [] : childrenOf(element);
    const rects = [
      ...(element === root && !isPage ? [] : [element.getBoundingClientRect()]),
      ...children.filter(isText).map(rectOfText),
    ];
    const by = Math.max(...rects.map(beyond));
    if (by > SLACK_PX) found.push({ element, by });
    else for (const child of children) if (isElement(child)) waiting.push(child);
  }
  return found.sort((one, other) => other.by - one.by);
}

const isTooWide = ({ scrollWidth, clientWidth }: Element) => scrollWidth > clientWidth + SLACK_PX;

/** A body that hides its overflow, or the pane in which an app scrolls in place of the page. */
function tooWidePane(page: Element): Element | undefined {
  const isPane = (element: Element) => {
    const { overflowX, scrollSnapType } = getComputedStyle(element);
    if (element === document.body) return overflowX !== 'visible';
    const fills =
      element.clientWidth >= page.clientWidth * PANE_SHARE && element.clientHeight >= page.clientHeight * PANE_SHARE;
    const standsIn = fills && page.scrollHeight <= page.clientHeight + SLACK_PX;
    return standsIn && overflowX === 'auto' && scrollSnapType === 'none';
  };
  const middle = elementAt(page.clientWidth / 2, page.clientHeight / 2);
  const start = middle === document.documentElement ? document.body : middle;
  return closest(start ?? undefined, (element) => isTooWide(element) && isPane(element));
}

/** Drawers, slides and ornaments are put out of sight on purpose. */
function isInFlow(element: Element): boolean {
  const { position, transform, translate } = getComputedStyle(element);
  return position !== 'absolute' && transform === 'none' && translate === 'none';
}

function findOverflow(page: Element) {
  if (isTooWide(page)) return { box: page, found: stickingOut(document.documentElement, page.clientWidth) };
  const box = tooWidePane(page);
  const found = box ? stickingOut(box, box.clientWidth).filter(({ element }) => isInFlow(element)) : [];
  return found.length > 0 ? { box, found } : {};
}

/** On a slow network, the viewport tag or a style sheet may be yet to come. */
function isLaidOut(): boolean {
  const sheets = document.querySelectorAll<HTMLLinkElement>('link[rel=stylesheet i]');
  const hasStyles = document.readyState === 'complete' || [...sheets].every(({ sheet, disabled }) => sheet || disabled);
  return document.body !== null && hasStyles;
}

/** It has no `contentWidth` if the page fits. */
export function measureOverflow() {
  const page = document.scrollingElement;
  if (!page || !isLaidOut()) return undefined;
  const { box, found } = findOverflow(page);
  const hasViewportTag = document.querySelector('meta[name=viewport i]') !== null;
  return {
    layoutWidth: page.clientWidth,
    hasViewportTag,
    contentWidth: box?.scrollWidth,
    boxWidth: (box ?? page).clientWidth,
    elements: (found ?? []).slice(0, MAX_NAMED).map(({ element, by }) => ({
      id: idOf(element),
      ...roleAndName(element),
      selector: selectorOf(element),
      by: Math.round(by),
    })),
    more: Math.max(0, (found?.length ?? 0) - MAX_NAMED),
  };
}
