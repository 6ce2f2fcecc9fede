import { WheelhouseError } from '../../base/errors.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { Aim, AimOptions, Obstacle } from '../walker/acting/aim.ts';
import type { GuardOptions } from '../walker/acting/click-guard.ts';
import type { ActionContext } from './action-context.ts';
import { notInteractable, retryUntilReady } from './targets.ts';

/** `point` and `box` are in CSS pixels of the tab's viewport. */
export interface Aimed extends Aim {
  pointInFrame: Point;
  /** The point's offset from the target's top left corner. */
  offset: Point;
}

export interface AimingOptions extends Omit<AimOptions, 'align'> {
  /** Arms the click guard for a press at the aimed point. */
  guard?: GuardOptions;
}

export function explainObstacle({ label }: Target, found: Obstacle): WheelhouseError {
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
    case 'position':
      return new WheelhouseError(
        'invalid_argument',
        `The position is outside ${label}, which is ${found.width}x${found.height}.`,
        {
          next: "Give CSS pixels from the target's top left corner.",
        },
      );
    case 'outside':
      return notInteractable(
        `The mouse cannot reach ${label}: it lies outside the view or takes no pointer events.`,
        'Open what holds it, or reach it with the keyboard.',
      );
  }
}

async function obstacleInOuterFrames(target: Target, point: Point): Promise<Obstacle | null> {
  for (let owner = await target.frameOwner(); owner; owner = await owner.frameOwner()) {
    const found = await owner.call('obstacleOverFrame', await owner.fromViewport(point));
    if (found) return found;
  }
  return null;
}

/** After a scroll: the browser routes input to frames by where they were last drawn. */
export async function awaitFramesDrawn({ tab, view, ask }: ActionContext): Promise<void> {
  if (tab.page.frames().length > 1) await ask(view.call('drawn'));
}

/** Waits until the mouse can reach the target, scrolling if needed, and returns the point to click. */
export function aimAt(context: ActionContext, target: Target, { guard, ...given }: AimingOptions): Promise<Aimed> {
  const options: AimOptions = { ...given };
  return retryUntilReady(context, async () => {
    const aim = await (guard ? target.call('aimAndGuard', options, guard) : target.call('aim', options));
    if ('obstacle' in aim && aim.obstacle === 'position') throw explainObstacle(target, aim);
    if ('obstacle' in aim) return explainObstacle(target, aim);
    context.scrolled ||= aim.scrolled;
    if (aim.scrolled) await awaitFramesDrawn(context);
    const aimed = {
      ...aim,
      pointInFrame: aim.point,
      offset: { x: aim.point.x - aim.box.x, y: aim.point.y - aim.box.y },
    };
    if (!target.frame.parentFrame() || aim.screenReaderOnly) return aimed;
    const point = await target.toViewport(aim.point);
    const found = await obstacleInOuterFrames(target, point);
    if (!found)
      return { ...aimed, point, box: { ...aim.box, x: point.x - aimed.offset.x, y: point.y - aimed.offset.y } };
    options.align = 'center';
    return explainObstacle(target, found);
  });
}

export async function checkInViewport(context: ActionContext, ...points: Point[]): Promise<void> {
  if (points.length === 0) return;
  const { width, height, panned } = await context.ask(context.view.call('viewport'));
  const onScreen = points.map(({ x, y }) => ({ x: x - panned.x, y: y - panned.y }));
  const outside = onScreen.find(({ x, y }) => x < 0 || y < 0 || x >= width || y >= height);
  if (!outside) return;
  throw new WheelhouseError(
    'invalid_argument',
    `${Math.round(outside.x)},${Math.round(outside.y)} is outside the ${width}x${height} viewport.`,
    {
      next: 'Scroll first, or give a point that is in view. The mouse cannot leave the viewport.',
    },
  );
}
