import type { Frame } from 'playwright-core';
import { pause } from '../../base/waiting.ts';
import { mouseOf } from '../emulation/screen-mapping.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { watchAppearance } from './appearance-changes.ts';
import { failIfCovered } from './browser-prompt.ts';
import { aimAt } from './click-point.ts';
import { GLIDE_STEP_MS, glidePath } from './human-motion.ts';
import { unlessNavigating } from './settle.ts';
import { authorizeAndRecheck, HOVER, notInteractable } from './targets.ts';

/** How often input is aimed again after the page has moved its target, or has not heard it. */
export const MAX_ATTEMPTS = 3;

interface MoveOptions {
  humanLike?: boolean;
  steps?: number;
  frame?: Frame;
}

export async function moveMouse(
  context: ActionContext,
  to: Point,
  { humanLike, steps, frame }: MoveOptions = {},
): Promise<void> {
  const { tab } = context;
  for (const point of humanLike ? glidePath(tab.mouse, to) : [to]) {
    await context.input(() => mouseOf(tab).move(point.x, point.y, { steps: humanLike ? 1 : steps }), frame);
    tab.mouse = point;
    if (humanLike) await pause(GLIDE_STEP_MS, context.signal);
  }
}

/**
 * The control that a press at this point would activate: a rule about a button also covers its icon, and the card
 * around it.
 */
export async function controlAt(context: ActionContext, target: Target, aimed: { point: Point; direct: boolean }) {
  return aimed.direct ? target : ((await context.ask(context.view.at(aimed.point))) ?? target);
}

/** The query's result, or undefined if the input navigated the page or removed the element. */
export const askAfterInput = <T>({ tab, call, signal }: ActionContext, question: Promise<T>) =>
  unlessNavigating(tab, question, call.deadline, signal);

/** Undefined if the field is gone, as when its input submits the form. */
export const readBack = (context: ActionContext, target: Target) => askAfterInput(context, target.call('fieldState'));

export async function hoverOver(
  context: ActionContext,
  target: Target,
  { position, humanLike }: { position?: Point; humanLike?: boolean },
): Promise<void> {
  context.steps.begin({ action: 'hover', options: { position } }, target);
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    const aimed = await aimAt(context, target, { needsEnabled: false, position });
    if (attempt === 1) {
      await authorizeAndRecheck(context, HOVER, target, aimed.box);
      await watchAppearance(context, target, { isHover: true });
    }
    context.facts = [{ kind: 'hovering', place: { target: target.shown, point: position } }];
    const since = Date.now();
    await moveMouse(context, aimed.point, { humanLike, frame: target.frame });
    const fate = await askAfterInput(context, target.call('hoverOutcome', aimed.pointInFrame, since));
    if (fate === 'unheard') await failIfCovered(context);
    else if (fate !== 'missed') return;
  }
  throw notInteractable(
    `The mouse did not come to rest on ${target.label}: something else was there each time that it arrived.`,
    'Wait for the page to stop moving, then try again.',
  );
}
