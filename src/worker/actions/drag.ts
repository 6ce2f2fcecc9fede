import { WheelhouseError } from '../../base/errors.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { aimAt, awaitFramesDrawn, checkInViewport, explainObstacle } from './click-point.ts';
import { dragMouse } from './drag-motion.ts';
import { controlAt } from './pointer.ts';
import { authorizeAndRecheck, authorizeStep, CLICK, type PlannedStep } from './targets.ts';

export const DRAG: PlannedStep = { action: 'browser_drag', verb: 'Drag' };
/** Letting go on the control that was pressed is a click. */
export const DRAG_WITHIN: PlannedStep = { ...CLICK, verb: 'Drag within' };
export const DROP_ON: PlannedStep = { action: 'browser_drag', verb: 'Drop on' };
export const FRESH_PRESS = { delivered: 'nothing', holdMs: 0 } as const;

export interface DragOptions {
  /** From the top left corner of the start target. */
  startPosition?: Point;
  /** From the corner of the end target, as it is before the drag. It may lie outside that target. */
  endPosition?: Point;
  /** Points to pass through, from the corner of the start target. */
  path?: Point[];
  humanLike?: boolean;
}

const offsetBy = (corner: Point, offset: Point) => ({ x: corner.x + offset.x, y: corner.y + offset.y });

/** A drag within one element needs to be told where to go. Without an end position, its path ends it. */
function withEnd(from: Target, to: Target, options: DragOptions): DragOptions {
  const { startPosition, endPosition, path = [] } = options;
  if (endPosition || from.ref !== to.ref) return options;
  if (path.length > 0) return { ...options, endPosition: path.at(-1), path: path.slice(0, -1) };
  if (startPosition) return options;
  throw new WheelhouseError('invalid_argument', `The drag would end where it starts, on ${from.label}.`, {
    next: 'Give another endTarget, an endPosition or a path.',
  });
}

/** Looks at the end before the press. `offset` is missing if it cannot be reached yet: a drag may make it appear. */
async function previewEnd(context: ActionContext, to: Target, position: Point | undefined) {
  const aimed = await context.ask(to.call('aim', { needsEnabled: false, position }));
  if (!('point' in aimed)) return { offset: aimed.obstacle === 'hidden' ? undefined : position };
  const releasedOn = await context.ask(context.view.at(await to.toViewport(aimed.point)));
  const offset = { x: aimed.point.x - aimed.box.x, y: aimed.point.y - aimed.box.y };
  return { offset: to.visible ? offset : undefined, releasedOn };
}

async function followEnd(context: ActionContext, to: Target, hasArrived: boolean): Promise<Point> {
  const spot = await context.ask(to.callInFrame('dropSpot'));
  if ('obstacle' in spot) {
    // A placeholder such as "Drop here" may be replaced by the item that is dragged over it.
    if (hasArrived) return context.tab.mouse;
    throw explainObstacle(to, spot);
  }
  if (spot.scrolled) await awaitFramesDrawn(context);
  const point = await context.ask(to.toViewport(spot.point));
  await checkInViewport(context, point);
  return point;
}

export async function dragTarget(context: ActionContext, from: Target, to: Target, given: DragOptions): Promise<void> {
  const { startPosition, endPosition, path = [], humanLike } = withEnd(from, to, given);
  const options = { position: startPosition, endPosition, path };
  context.steps.begin({ action: 'drag', options }, from, { to: from.ref === to.ref ? undefined : to });
  const preview = await previewEnd(context, to, endPosition);
  const start = await aimAt(context, from, { needsEnabled: true, position: startPosition });
  const corner = { x: start.pointInFrame.x - start.offset.x, y: start.pointInFrame.y - start.offset.y };
  const route = await context.ask(Promise.all(path.map((point) => from.toViewport(offsetBy(corner, point)))));
  await checkInViewport(context, ...route);

  const sourceId = from.element.document === to.element.document ? from.element.id : null;
  const track = async (offset: Point) => to.toViewport(await to.call('trackDropSpot', offset, sourceId));
  const heading = preview.offset && (await context.ask(track(preview.offset)));
  let { releasedOn } = preview;
  if (heading && !releasedOn) {
    await checkInViewport(context, heading);
    releasedOn = await context.ask(context.view.at(heading));
  }

  const pressed = await controlAt(context, from, start);
  await authorizeStep(context, DROP_ON, to);
  if (releasedOn?.ref === pressed.ref) await authorizeStep(context, DRAG_WITHIN, pressed, start.box);
  else if (endPosition && releasedOn && releasedOn.ref !== to.ref) await authorizeStep(context, DROP_ON, releasedOn);
  await authorizeAndRecheck(context, DRAG, pressed, start.box);

  const end = { target: from.ref === to.ref && endPosition ? undefined : to.shown, point: endPosition };
  await dragMouse(context, {
    source: from,
    aimAtStart: async () =>
      (await aimAt(context, from, { needsEnabled: true, position: startPosition, guard: FRESH_PRESS })).point,
    path: route,
    heading,
    async findEnd(hasArrived) {
      if (heading || hasArrived) return followEnd(context, to, hasArrived);
      const aimed = await aimAt(context, to, { needsEnabled: false, position: endPosition });
      await context.ask(track(aimed.offset));
      return aimed.point;
    },
    fact: { kind: 'dragged', from: { target: from.shown, point: startPosition }, to: end },
    humanLike,
  });
}
