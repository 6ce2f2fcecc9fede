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
  /** Of the item, within the list's content. */
  place: Point;
  /** Of the spot, from the item's corner. */
  offset: Point;
  draggedBox: DOMRect;
  isNeighbour: boolean;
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

function areAlike(one: Element, other: Element): boolean {
  const shareClass = [...one.classList].some((name) => other.classList.contains(name));
  const haveNoClass = one.classList.length + other.classList.length === 0;
  return one.localName === other.localName && one.role === other.role && (shareClass || haveNoClass);
}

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
    const draggedBox = draggable.find((outer) => areAlike(outer, element))?.getBoundingClientRect();
    // An item may be the only child of a wrapper, which then is what moves.
    const list = withAncestors(parentOf(element)).find((outer) => outer.childElementCount > 1) ?? parentOf(element);
    if (!draggedBox || !list) continue;
    const box = element.getBoundingClientRect();
    const itemsAway = Math.hypot((box.x - draggedBox.x) / draggedBox.width, (box.y - draggedBox.y) / draggedBox.height);
    const place = minus(box, contentCornerOf(list));
    return { element, list, place, offset: minus(spot, box), draggedBox, isNeighbour: itemsAway < 1.6 };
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

const placeNow = ({ element, list }: ListItem) => minus(cornerOf(element), contentCornerOf(list));

function madeRoom(item: ListItem): boolean {
  const { element, list, draggedBox } = item;
  if (!list.isConnected) return false;
  if (!element.isConnected) return true;
  const { x, y } = minus(placeNow(item), item.place);
  const { width, height } = element.getBoundingClientRect();
  const isAboutOneItem = (shift: number, size: number) => Math.abs(shift) > size * 0.8 && Math.abs(shift) < size * 2;
  const inColumn = Math.abs(width - draggedBox.width) < 2 && isAboutOneItem(y, draggedBox.height);
  const inRow = Math.abs(height - draggedBox.height) < 2 && isAboutOneItem(x, draggedBox.width);
  return inColumn || inRow;
}

/** A page that redraws itself when a drag begins puts a copy where the element was. */
function adoptCopy(own: Tracked): void {
  const { element, text, last } = own;
  const isCopy = (other: Element) => other.localName === element.localName && other.textContent === text;
  const byId = element.id ? document.getElementById(element.id) : null;
  own.element = byId ?? withAncestors(elementAt(last.x, last.y)).find(isCopy) ?? element;
}

function spotOf({ element, offset, listItem }: Tracked): Point | undefined {
  if (listItem && madeRoom(listItem))
    return plus(contentCornerOf(listItem.list), plus(listItem.place, listItem.offset));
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
  const { element, source, last, listItem } = own;
  const isFirst = own.isCarried === undefined;
  // The mouse has only just set off, so whatever has moved a distant item, it was not to make room.
  if (isFirst && listItem?.element.isConnected && !listItem.isNeighbour) listItem.place = placeNow(listItem);
  const found = spotOf(own);
  if (!found) return { obstacle: 'hidden' };

  const drift = Math.hypot(found.x - last.x, found.y - last.y);
  const isRelated = source !== undefined && (contains(element, source) || contains(source, element));
  own.isCarried ??= isRelated || (drift >= CARRIED_PX.least && drift <= CARRIED_PX.most);
  if (own.isCarried) own.offset = minus(last, cornerOf(element));
  else own.last = found;

  const needsRoom = isFirst ? isUnderLayer(own) : drift > 1;
  const within = element.isConnected ? element : (listItem?.list ?? element);
  const spotNow = () => spotOf(own) ?? found;
  const scrolled = isInside(own) && revealPoint(within, spotNow, needsRoom ? AUTO_SCROLL_MARGIN : 0);
  own.last = spotNow();
  const cover = isFirst && isUnderLayer(own) ? coverAt(element, own.last) : undefined;
  return cover ? { obstacle: 'covered', cover } : { point: own.last, scrolled };
}
