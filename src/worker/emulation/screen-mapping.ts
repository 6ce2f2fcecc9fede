// On a phone, three sets of coordinates differ. Elements are measured in the layout viewport. A page that is too wide
// shows only a part of that, the visual viewport, which is what a screenshot has. And input is sent in pixels of the
// device as it is drawn on the screen, where it may be smaller.
import type { Mouse } from 'playwright-core';
import { TOOLBAR_HEIGHT } from '../../protocol/screen-cover.ts';
import type { Tab } from '../session/tab.ts';
import type { Box, Point } from '../view/page-view.ts';

async function visualViewportOf({ cdp }: Tab) {
  return (await cdp.send('Page.getLayoutMetrics')).cssVisualViewport;
}

/** From a point of a screenshot to the layout viewport. */
export async function fromScreenshot(tab: Tab, point: Point): Promise<Point> {
  if (!tab.emulation.device) return point;
  const { offsetX, offsetY } = await visualViewportOf(tab);
  return { x: point.x + offsetX, y: point.y + offsetY };
}

/** From the layout viewport to what Playwright's mouse and CDP's drag events take. */
export async function toInputPoint(tab: Tab, { x, y }: Point): Promise<Point> {
  if (!tab.emulation.device) return { x, y };
  const { offsetX, offsetY } = await visualViewportOf(tab);
  return { x: x - offsetX, y: y - offsetY };
}

/** From the layout viewport to what `Input.dispatchTouchEvent` takes. */
export async function toTouchPoint(tab: Tab, point: Point): Promise<Point> {
  const [{ x, y }, drawn] = [await toInputPoint(tab, point), tab.drawnScale ?? 1];
  return { x: x * drawn, y: y * drawn };
}

/** From the layout viewport to the screen, for a tab whose size is emulated. Such a page is drawn at the top left. */
export async function toScreenBox(tab: Tab, box: Box): Promise<Box> {
  const { offsetX, offsetY, scale } = await visualViewportOf(tab);
  const zoom = scale * (tab.drawnScale ?? 1);
  const [x, y] = [(box.x - offsetX) * zoom, (box.y - offsetY) * zoom + TOOLBAR_HEIGHT];
  return { x, y, width: box.width * zoom, height: box.height * zoom };
}

/** The tab's mouse, for points of the layout viewport. */
export function mouseOf(tab: Tab): Pick<Mouse, 'move' | 'click'> {
  const { mouse } = tab.page;
  if (!tab.emulation.device) return mouse;
  return {
    move: (x, y, options) => toInputPoint(tab, { x, y }).then((to) => mouse.move(to.x, to.y, options)),
    click: (x, y, options) => toInputPoint(tab, { x, y }).then((at) => mouse.click(at.x, at.y, options)),
  };
}
