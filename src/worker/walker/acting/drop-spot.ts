// Follows the spot at which a drag is to end, while the page moves under the drag.
//
// A drop zone that is pushed or scrolled away must be followed. An item of a sortable list must not: it steps aside
// to make room for the dragged item, and the gap that it leaves is the place that was meant. The two are told apart
// by this: the item has moved within its list, by about the size of a dragged item of its own kind.
// Nor is anything followed that the drag itself carries along, such as a box that is resized or a map that is panned.
import { closest, contains, elementAt, parentOf } from '../tree.ts';
import { type Obstacle, rectsOf } from './aim.ts';
import { coverAt, type Point } from './hit-target.ts';
import { revealPoint } from './reveal-point.ts';

/** A handle lies this many levels inside the item that it drags, at most. */
const MAX_DEPTH = 5;
/** Libraries scroll a list by themselves while the mouse is within this share of its edge. */
const AUTO_SCROLL_MARGIN = 0.25;
/** What is carried along has moved about this far when the spot is first asked for, a few pixels into the drag. */
const CARRIED_PX = { least: 4, most: 13 };

interface ListItem {
  element: Element;
  list: Element;
  /** Of the item and of the spot, within the list's content. */
  place: Point;
  spotPlace: Point;
  draggedSize: DOMRect;
}

interface Tracked {
  element: Element;
  /** From the element's corner. */
  offset: Point;
  text: string | null;
  last: Point;
  listItem: ListItem | undefined;
  source: Element | undefined;
  /** Decided when the spot is first asked for. */
  isCarried?: boolean;
}

let tracked: Tracked | undefined;

const plus = (one: Point, other: Point) => ({ x: one.x + other.x, y: one.y + other.y });
const minus = (one: Point, other: Point) => ({ x: one.x - other.x, y: one.y - other.y });
const cornerOf = (element: Element): Point => element.getBoundingClientRect();
const kindOf = (element: Element) =>
  [element.localName, element.classList[0], element.role, element.getAttribute('draggable')].join();

function contentCornerOf(list: Element): Point {
  const scrolled = list === document.scrollingElement ? { x: 0, y: 0 } : { x: list.scrollLeft, y: list.scrollTop };
  return minus(cornerOf(list), scrolled);
}

function withAncestors(element: Element | undefined, depth = MAX_DEPTH): Element[] {
  return element && depth > 0 ? [element, ...withAncestors(parentOf(element), depth - 1)] : [];
}

function listItemAround(target: Element, source: Element, spot: Point): ListItem | undefined {
  const draggable = withAncestors(source).filter((outer) => !contains(outer, target));
  for (const element of withAncestors(target).filter((outer) => !contains(outer, source))) {
    const { width, height } = element.getBoundingClientRect();
    const draggedSize = draggable
      .filter((outer) => kindOf(outer) === kindOf(element))
      .map((outer) => outer.getBoundingClientRect())
      .find((size) => Math.abs(size.width - width) < 2 || Math.abs(size.height - height) < 2);
    // An item may be the only child of a wrapper, which then is what moves.
    const list = withAncestors(parentOf(element)).find((outer) => outer.childElementCount > 1) ?? parentOf(element);
    if (!draggedSize || !list) continue;
    const origin = contentCornerOf(list);
    return { element, list, place: minus(cornerOf(element), origin), spotPlace: minus(spot, origin), draggedSize };
  }
  return undefined;
}

/** Begins to follow a spot, and says where it is. `source` is what will be dragged, if it is in this document. */
export function trackDropSpot(element: Element, offset: Point, source: Element | undefined): Point {
  const last = plus(cornerOf(element), offset);
  const listItem = source && listItemAround(element, source, last);
  tracked = { element, offset, text: element.textContent, last, listItem, source };
  return last;
}

function madeRoom({ element, list, place, draggedSize }: ListItem): boolean {
  if (!list.isConnected) return false;
  if (!element.isConnected) return true;
  const { x, y } = minus(minus(cornerOf(element), contentCornerOf(list)), place);
  const isAboutOneItem = (shift: number, size: number) => Math.abs(shift) > size * 0.8 && Math.abs(shift) < size * 2;
  const wrapped = Math.abs(x) > draggedSize.width * 0.8 && isAboutOneItem(y, draggedSize.height);
  return wrapped || isAboutOneItem(x, draggedSize.width) || isAboutOneItem(y, draggedSize.height);
}

/** A page that redraws itself when a drag begins puts a copy where the element was. */
function adoptCopy(own: Tracked): void {
  const { element, text, last } = own;
  const isCopy = (other: Element) => other.localName === element.localName && other.textContent === text;
  const byId = element.id ? document.getElementById(element.id) : null;
  own.element = byId ?? withAncestors(elementAt(last.x, last.y)).find(isCopy) ?? element;
}

function spotOf({ element, offset, listItem }: Tracked): Point | undefined {
  if (listItem && madeRoom(listItem)) return plus(contentCornerOf(listItem.list), listItem.spotPlace);
  return rectsOf(element).length > 0 ? plus(cornerOf(element), offset) : undefined;
}

async function slidesEnded(element: Element): Promise<void> {
  const sliding = document.getAnimations().filter(({ effect }) => {
    const isShort = effect instanceof KeyframeEffect && Number(effect.getComputedTiming().endTime) <= 1000;
    return isShort && effect.target !== null && contains(effect.target, element);
  });
  const giveUp = new Promise((resolve) => setTimeout(resolve, 1000));
  await Promise.race([Promise.allSettled(sliding.map(({ finished }) => finished)), giveUp]);
}

/** A bar or a dialog that is fixed over the spot. The picture of the dragged item is fixed too, but is not in the way. */
function isUnderLayer({ element, source, last }: Tracked): boolean {
  const layer = closest(elementAt(last.x, last.y), (outer) => /fixed|sticky/.test(getComputedStyle(outer).position));
  if (!layer || contains(layer, element) || getComputedStyle(layer).backgroundColor === 'rgba(0, 0, 0, 0)')
    return false;
  return (
    !source || !(contains(layer, source) || (source.textContent && layer.textContent?.includes(source.textContent)))
  );
}

function isInside({ element, offset }: Tracked): boolean {
  const { width, height } = element.getBoundingClientRect();
  return offset.x >= 0 && offset.y >= 0 && offset.x <= width && offset.y <= height;
}

/** Where the spot is now, scrolled into view if need be. */
export async function dropSpot(): Promise<{ point: Point; scrolled: boolean } | Obstacle> {
  const own = tracked;
  if (!own) return { obstacle: 'hidden' };
  if (own.isCarried) return { point: own.last, scrolled: false };
  await slidesEnded(own.element);
  if (!own.element.isConnected) adoptCopy(own);
  const { element, source, last } = own;
  const found = spotOf(own);
  if (!found) return { obstacle: 'hidden' };

  const drift = Math.hypot(found.x - last.x, found.y - last.y);
  const isFirst = own.isCarried === undefined;
  const isRelated = source !== undefined && (contains(element, source) || contains(source, element));
  own.isCarried ??= isRelated || (drift >= CARRIED_PX.least && drift <= CARRIED_PX.most);
  if (own.isCarried) own.offset = minus(last, cornerOf(element));
  else own.last = found;

  const needsRoom = isFirst ? isUnderLayer(own) : drift > 1;
  const within = element.isConnected ? element : (own.listItem?.list ?? element);
  const spotNow = () => spotOf(own) ?? found;
  const scrolled = isInside(own) && revealPoint(within, spotNow, needsRoom ? AUTO_SCROLL_MARGIN : 0);
  own.last = spotNow();
  const cover = isFirst && isUnderLayer(own) ? coverAt(element, own.last) : undefined;
  return cover ? { obstacle: 'covered', cover } : { point: own.last, scrolled };
}
