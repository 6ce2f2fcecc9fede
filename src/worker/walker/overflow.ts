// Finds what makes a page wider than its viewport.
import { roleAndName } from './describe.ts';
import { scrollsTheViewport } from './geometry.ts';
import { idOf } from './identity.ts';
import { childrenOf, isElement, isText } from './tree.ts';

const MAX_NAMED = 3;
const MAX_VISITED = 20_000;
/** Rounding alone can add a pixel. */
const SLACK_PX = 1;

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
  const isRightToLeft = getComputedStyle(document.body ?? root).direction === 'rtl';
  const edge = isRightToLeft ? root.getBoundingClientRect().right - width : width - scrollX;
  const beyond = (rect: DOMRect) => (rect.width === 0 ? 0 : isRightToLeft ? edge - rect.left : rect.right - edge);
  const found: { element: Element; by: number }[] = [];
  const waiting = [root];
  for (let visited = 0; visited < Math.min(waiting.length, MAX_VISITED); visited++) {
    const element = waiting[visited] as Element;
    const { display, position, overflowX } = getComputedStyle(element);
    if (display === 'none' || position === 'fixed') continue;
    const clips = overflowX !== 'visible' && !scrollsTheViewport(element);
    const children = clips ? [] : childrenOf(element);
    const rects = [element.getBoundingClientRect(), ...children.filter(isText).map(rectOfText)];
    const by = Math.max(...rects.map(beyond));
    if (by > SLACK_PX) found.push({ element, by });
    else for (const child of children) if (isElement(child)) waiting.push(child);
  }
  return found.sort((one, other) => other.by - one.by);
}

/** Nothing if the page fits. */
export function measureOverflow() {
  const page = document.scrollingElement;
  if (!page || !document.documentElement) return undefined;
  const { clientWidth, scrollWidth } = page;
  const found = scrollWidth > clientWidth + SLACK_PX ? stickingOut(document.documentElement, clientWidth) : undefined;
  const hasViewportTag = document.querySelector('meta[name=viewport i]') !== null;
  return {
    layoutWidth: clientWidth,
    hasViewportTag,
    contentWidth: found && scrollWidth,
    elements: (found ?? []).slice(0, MAX_NAMED).map(({ element, by }) => ({
      id: idOf(element),
      ...roleAndName(element),
      selector: selectorOf(element),
      by: Math.round(by),
    })),
    more: Math.max(0, (found?.length ?? 0) - MAX_NAMED),
  };
}
