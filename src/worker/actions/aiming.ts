import { WheelhouseError } from '../../base/errors.ts';
import type { Box, Point, Target } from '../view/page-view.ts';
import type { Obstacle } from '../walker/acting/aim.ts';
import type { ActionContext } from './action-context.ts';
import { notInteractable, retryUntilReady } from './targets.ts';

/** In CSS pixels of the tab's viewport. */
export interface Aimed {
  point: Point;
  box: Box;
  /** False if a click there works some control inside or around the target. */
  direct: boolean;
}

export interface AimingOptions {
  needsEnabled: boolean;
  /** Has the page swallow a press that would miss the target. */
  guard?: boolean;
}

function explain({ label }: Target, found: Obstacle): WheelhouseError {
  switch (found.obstacle) {
    case 'covered':
      return notInteractable(
        `${label} is covered by ${found.cover}.`,
        'Close or answer what covers it, then try again.',
      );
    case 'disabled':
      return notInteractable(`${label} is disabled.`, 'Do first what enables it, such as filling in required fields.');
    case 'hidden':
      return notInteractable(`${label} is not visible.`, 'Open the menu, tab or section that holds it first.');
    case 'moving':
      return notInteractable(`${label} keeps moving.`, 'Wait for the animation to end, then try again.');
    case 'option':
      return notInteractable(`${label} is in a closed list.`, 'Use browser_select_option on the list.');
    case 'outside':
      return notInteractable(
        `The mouse cannot reach ${label}: it lies outside the view or takes no pointer events.`,
        'Open what holds it, or reach it with the keyboard.',
      );
  }
}

async function obstacleInOuterFrames(target: Target, point: Point): Promise<Obstacle | null> {
  for (let owner = await target.frameOwner(); owner; owner = await owner.frameOwner()) {
    const origin = await owner.toViewport({ x: 0, y: 0 });
    const found = await owner.call('obstacleAt', { x: point.x - origin.x, y: point.y - origin.y });
    if (found) return found;
  }
  return null;
}

/** Waits until the mouse can reach the target, scrolling if it must, and says where. */
export function aimAt(context: ActionContext, target: Target, { needsEnabled, guard }: AimingOptions): Promise<Aimed> {
  const inFrame = target.frame.parentFrame() !== null;
  let align: 'center' | undefined;
  return retryUntilReady(context, async () => {
    const aim = await target.call(guard ? 'aimAndGuard' : 'aim', { needsEnabled, align });
    if ('obstacle' in aim) return explain(target, aim);
    context.scrolled ||= aim.scrolled;
    // The browser routes input to frames by where they were last drawn.
    if (aim.scrolled && context.tab.page.frames().length > 1) await context.view.call('drawn');
    if (!inFrame) return aim;
    const point = await target.toViewport(aim.point);
    const found = await obstacleInOuterFrames(target, point);
    if (found) {
      align = 'center';
      return explain(target, found);
    }
    const box = { ...aim.box, x: aim.box.x + point.x - aim.point.x, y: aim.box.y + point.y - aim.point.y };
    return { point, box, direct: aim.direct };
  });
}

export async function checkInViewport(context: ActionContext, ...points: Point[]): Promise<void> {
  const { width, height } = await context.ask(context.view.call('viewport'));
  const outside = points.find(({ x, y }) => x < 0 || y < 0 || x >= width || y >= height);
  if (!outside) return;
  throw new WheelhouseError(
    'invalid_argument',
    `${outside.x},${outside.y} is outside the ${width}x${height} viewport.`,
    {
      next: 'Scroll first; coordinates are CSS pixels from the corner of the viewport.',
    },
  );
}
