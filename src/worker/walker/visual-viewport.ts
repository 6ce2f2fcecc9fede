// On a phone, a page that is too wide gets a layout viewport as wide as itself, of which the screen shows a part.

/** Elsewhere the two viewports differ only by a scroll bar. */
const phoneView = () => (navigator.maxTouchPoints > 0 && window === top ? visualViewport : null);

/** What the screen shows, in the coordinates of `getBoundingClientRect`. */
export function shownRect(): DOMRect {
  const view = phoneView();
  return view
    ? new DOMRect(view.offsetLeft, view.offsetTop, Math.round(view.width), Math.round(view.height))
    : new DOMRect(0, 0, innerWidth, innerHeight);
}

export function isOnScreen(x: number, y: number): boolean {
  if (!phoneView()) return true;
  const { left, right, top, bottom } = shownRect();
  return x >= left && x < right && y >= top && y < bottom;
}

/** Of the scroller's content, how far the screen's corner is from its start. */
export function scrollPosition(scroller: Element): { left: number; top: number } {
  const view = scroller === document.scrollingElement ? phoneView() : null;
  return { left: scroller.scrollLeft + (view?.offsetLeft ?? 0), top: scroller.scrollTop + (view?.offsetTop ?? 0) };
}

/** `scrollBy`, which moves only the layout viewport, and then the rest of the way within that. */
export function scrollAllTheWay(scroller: Element, left: number, top: number): void {
  const before = scrollPosition(scroller);
  scroller.scrollBy({ left, top, behavior: 'instant' });
  if (scroller !== document.scrollingElement || !phoneView()) return;
  const [after, shown] = [scrollPosition(scroller), shownRect()];
  const within = (offset: number, room: number) => Math.max(0, Math.min(offset, room));
  const x = within(shown.x + before.left + left - after.left, innerWidth - shown.width);
  const y = within(shown.y + before.top + top - after.top, innerHeight - shown.height);
  if (Math.hypot(x - shown.x, y - shown.y) < 2) return;
  // Nothing but scrollIntoView moves the visual viewport.
  const marker = document.createElement('div');
  marker.style.cssText = `all: initial; position: fixed; left: ${x}px; top: ${y}px; width: ${shown.width}px; height: ${shown.height}px`;
  document.documentElement.append(marker);
  marker.scrollIntoView({ block: 'start', inline: 'start', behavior: 'instant' });
  marker.remove();
}
