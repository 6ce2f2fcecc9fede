// The mouse's part of a drag:
//
// 1. Press, under the click guard, so that only the source is ever picked up.
// 2. Wait for the short timers that the press started: some libraries begin a drag only after a delay.
// 3. Set off in small steps. A library takes a press for a drag after a few pixels, and may discard those.
// 4. Pass through the path, and go to the end. The page may move the end meanwhile, so it is looked up again until the
//    mouse rests on it. The rest also keeps a map or a list from gliding on after the release.
// 5. Release. If the drag fails before that, go back to the start first: to a page that follows the mouse, a release
//    anywhere else is a real drop.

import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { ActionFact } from '../../protocol/action-facts.ts';
import { mouseOf } from '../emulation/screen-mapping.ts';
import type { PageView, Point, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { watchAppearance } from './appearance-changes.ts';
import { failIfCovered } from './browser-prompt.ts';
import { askAfterInput, MAX_ATTEMPTS, moveMouse } from './pointer.ts';
import { notInteractable } from './targets.ts';

/** Longer than the usual delay before a drag, and shorter than the half second of a long press. */
const PRESS_WAIT_MS = 350;
const FIRST_STEPS_PX = [2, 6, 12];
const STEP_PX = 40;
const MAX_STEPS = 5;
const REST_MS = 120;
const MAX_CORRECTIONS = 6;
const CLOSE_ENOUGH_PX = 3;

export interface Drag {
  /** What lies at the start, if anything does. */
  source: Target | undefined;
  /** Returns the point to press, and arms the click guard if there is a source. */
  aimAtStart(): Promise<Point>;
  path: Point[];
  /** The end point before the press, if it is visible by then. */
  heading: Point | undefined;
  /** Runs with the button down, again after each arrival: a drag may scroll, or make its own drop zone appear. */
  findEnd(hasArrived: boolean): Promise<Point>;
  fact: ActionFact;
  humanLike?: boolean;
}

const distance = (one: Point, other: Point) => Math.hypot(one.x - other.x, one.y - other.y);

async function press(context: ActionContext, { source, aimAtStart, humanLike }: Drag): Promise<Point> {
  const { mouse } = context.tab.page;
  for (let attempt = 1; ; attempt++) {
    const start = await aimAtStart();
    await moveMouse(context, start, { humanLike, frame: source?.frame });
    await context
      .input(() => mouse.down())
      .catch((error) => {
        mouse.up().catch(() => {});
        throw error;
      });
    if (!source || (await askAfterInput(context, source.callInFrame('pressLanded'))) !== false) return start;
    await context.input(() => mouse.up());
    const { fate } = await context.ask(source.callInFrame('clickOutcome'));
    if (fate === 'unheard') await failIfCovered(context);
    if (attempt < MAX_ATTEMPTS) continue;
    throw notInteractable(
      `The press did not reach ${source.label}, so nothing was dragged.`,
      'Hover over it and look at what appears.',
    );
  }
}

async function setOff(context: ActionContext, start: Point, toward: Point): Promise<void> {
  const length = distance(start, toward);
  for (const pixels of FIRST_STEPS_PX.filter((step) => step < length)) {
    const share = pixels / length;
    await moveMouse(context, { x: start.x + (toward.x - start.x) * share, y: start.y + (toward.y - start.y) * share });
  }
}

function travel(context: ActionContext, to: Point, humanLike?: boolean): Promise<void> {
  const steps = Math.min(MAX_STEPS, Math.ceil(distance(context.tab.mouse, to) / STEP_PX) || 1);
  return moveMouse(context, to, { steps, humanLike });
}

async function arrive(context: ActionContext, { findEnd, humanLike }: Drag): Promise<void> {
  let end = await findEnd(false);
  for (let round = 0; round <= MAX_CORRECTIONS; round++) {
    await travel(context, end, humanLike);
    // A drop zone accepts only once it has seen the pointer move within it.
    await moveMouse(context, end);
    await pause(REST_MS, context.signal);
    end = await findEnd(true);
    if (distance(end, context.tab.mouse) <= CLOSE_ENOUGH_PX) return;
  }
  throw notInteractable(
    'The place to drop on keeps moving away from the mouse.',
    'Give endPosition within what holds it.',
  );
}

/** Runs after an interruption too, once the page accepts input again, so that the button never stays down. */
async function undo({ tab }: ActionContext, inDocument: PageView['call'], start: Point): Promise<void> {
  const { mouse, keyboard } = tab.page;
  const isNative = await inDocument('prepareToUndoDrag').catch(() => false);
  await mouseOf(tab).move(start.x, start.y, { steps: MAX_STEPS });
  await mouseOf(tab).move(start.x, start.y);
  tab.mouse = start;
  // Escape cancels the browser's own drag. At other times it might close a dialog.
  if (isNative) await keyboard.press('Escape');
  await pause(REST_MS);
  await inDocument('swallowNextClick').catch(() => {});
  await mouse.up();
}

function asUndone(error: unknown): unknown {
  if (!(error instanceof WheelhouseError)) return error;
  const { code, message, next, details } = error;
  return new WheelhouseError(code, `${message} The drag went back to its start before letting go.`, { next, details });
}

export async function dragMouse(context: ActionContext, drag: Drag): Promise<void> {
  const { source, path, heading, fact } = drag;
  const inDocument = source?.callInFrame ?? context.view.call;
  context.facts = [{ kind: 'drag_broken_off' }];
  const [selectedBefore] = await context.ask(
    Promise.all([
      inDocument('selectedText'),
      inDocument('watchDrag', false),
      source?.call('noteScrollPositions'),
      watchAppearance(context, source),
    ]),
  );
  const start = await press(context, drag);
  try {
    await context.awaitTimers(PRESS_WAIT_MS);
    await setOff(context, start, path[0] ?? heading ?? { x: start.x + STEP_PX, y: start.y });
    for (const point of path) await travel(context, point);
    await arrive(context, drag);
  } catch (error) {
    await context.ask(undo(context, inDocument, start)).catch(() => {});
    throw context.signal.aborted ? error : asUndone(error);
  }
  context.facts = [fact];
  await context.input(() => context.tab.page.mouse.up());
  const ending = Promise.all([inDocument('dragFault'), inDocument('selectedText')]);
  const [fault, selected] = (await askAfterInput(context, ending)) ?? [];
  if (fault === 'refused') throw notInteractable('The page refused the drop.', 'Aim at the drop zone itself.');
  if (fault === 'not_begun') context.facts.push({ kind: 'drag_not_begun' });
  if (selected?.trim() && selected !== selectedBefore) context.facts.push({ kind: 'text_selected', text: selected });
}
