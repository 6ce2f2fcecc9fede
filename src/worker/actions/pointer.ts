import type { Frame } from 'playwright-core';
import { pause } from '../../base/waiting.ts';
import type { MODIFIERS, MOUSE_BUTTONS } from '../../protocol/commands/actions.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { aimAt } from './aiming.ts';
import { closedPrompt } from './browser-prompt.ts';
import { GLIDE_STEP_MS, glidePath, pressMs } from './human-motion.ts';
import { holding } from './keys.ts';
import { unlessLeaving } from './settle.ts';
import {
  authorizeAndRecheck,
  authorizeStep,
  CLICK,
  HOVER,
  notInteractable,
  type PlannedStep,
  recheck,
} from './targets.ts';

const CLICK_TRIES = 3;
const DRAG_STEPS = 5;
/** Past the distance at which browsers and libraries take a press for a drag. */
const DRAG_START_PX = 12;

export interface ClickOptions {
  button?: (typeof MOUSE_BUTTONS)[number];
  count?: number;
  modifiers?: (typeof MODIFIERS)[number][];
  humanLike?: boolean;
}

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
    await context.input(() => tab.page.mouse.move(point.x, point.y, { steps: humanLike ? 1 : steps }), frame);
    tab.mouse = point;
    if (humanLike) await pause(GLIDE_STEP_MS, context.signal);
  }
}

export function clickWords({ button, count = 1 }: ClickOptions): { verb: string; past: string } {
  const kind = button && button !== 'left' ? `${button}-` : count === 2 ? 'double-' : '';
  const verb = `${kind}click`.replace(/^./, (first) => first.toUpperCase());
  return { verb, past: `${verb}ed` };
}

/** What a press at the aimed point works: a rule about a button holds for its icon, and for the card around it. */
export async function controlAt(context: ActionContext, target: Target, aimed: { point: Point; direct: boolean }) {
  return aimed.direct ? target : ((await context.ask(context.view.at(aimed.point))) ?? target);
}

/** Clicks a target whose step is authorized. */
export async function pressOn(context: ActionContext, target: Target, options: ClickOptions = {}): Promise<void> {
  const { tab, signal, call } = context;
  const { button, count: clickCount, modifiers = [], humanLike } = options;
  for (let tries = 0; tries < CLICK_TRIES; tries++) {
    const { point } = await aimAt(context, target, { needsEnabled: true, guard: true });
    const delay = humanLike ? pressMs() : undefined;
    tab.mouse = point;
    await holding(context, modifiers, () =>
      context.input(() => tab.page.mouse.click(point.x, point.y, { button, clickCount, delay }), target.frame),
    );
    const fate = await unlessLeaving(tab, target.callInFrame('clickFate'), call.deadline, signal);
    if (fate === 'unheard' && (await closedPrompt(context, target.callInFrame))) continue;
    if (fate !== 'missed') return;
  }
  throw notInteractable(
    `Something else comes under the mouse whenever it moves to ${target.label}, so nothing was clicked.`,
    'Hover over it and look at what appears.',
  );
}

export async function clickTarget(context: ActionContext, target: Target, options: ClickOptions = {}): Promise<void> {
  const { verb, past } = clickWords(options);
  const step = { ...CLICK, verb };
  const aimed = await aimAt(context, target, { needsEnabled: true });
  const control = await controlAt(context, target, aimed);
  await authorizeStep(context, step, control, aimed.box);
  if (options.humanLike) await moveMouse(context, aimed.point, { humanLike: true });
  await recheck(context, step, control);
  context.done ||= `${past} ${control.name || !target.name ? control.label : target.label}.`;
  await pressOn(context, target, options);
}

/** A click that a checkbox ignores looks like success, so its state is read back. */
export async function clickAndReadBack(context: ActionContext, target: Target, options: ClickOptions): Promise<void> {
  const toggles = /^(checkbox|radio|switch)$/.test(target.role);
  const before = toggles ? await context.ask(target.call('fieldState')) : undefined;
  await clickTarget(context, target, options);
  if (before?.checked === undefined) return;
  await context.settle();
  const after = await readBack(context, target);
  if (after?.checked === undefined) return;
  context.done += ` It is ${after.checked === before.checked ? 'still' : 'now'} ${after.checked ? '' : 'un'}checked.`;
}

/** Nothing if the field has gone, as it does when its input sends the form. */
export function readBack({ tab, call, signal }: ActionContext, target: Target) {
  return unlessLeaving(tab, target.call('fieldState'), call.deadline, signal);
}

export async function hoverOver(context: ActionContext, target: Target, humanLike?: boolean): Promise<void> {
  const aimed = await aimAt(context, target, { needsEnabled: false });
  await authorizeAndRecheck(context, HOVER, target, aimed.box);
  context.done = `Hovering over ${target.label}.`;
  await moveMouse(context, aimed.point, { humanLike, frame: target.frame });
}

interface Drag {
  start: Point;
  /** What lies at the start. */
  source: Target | undefined;
  /** Runs with the button down, because a drag may scroll, or make its own drop zone appear. */
  findEnd(): Promise<Point>;
  done: string;
  humanLike?: boolean;
}

export async function dragMouse(
  context: ActionContext,
  { start, source, findEnd, done, humanLike }: Drag,
): Promise<void> {
  context.done = 'The drag was broken off.';
  const { mouse } = context.tab.page;
  const inDocument = source?.callInFrame ?? context.view.call;
  await context.ask(inDocument('watchDrag', false));
  await moveMouse(context, start, { humanLike });
  try {
    await context.input(() => mouse.down());
    await moveMouse(context, { x: start.x + DRAG_START_PX, y: start.y }, { steps: 2 });
    const end = await findEnd();
    await moveMouse(context, end, { humanLike, steps: DRAG_STEPS });
    // A drop zone accepts only once it has seen the pointer move within it.
    await moveMouse(context, end);
  } catch (error) {
    // Off the page, letting go neither drops nor clicks anything.
    const letGo = mouse.move(-1, -1).then(() => mouse.up());
    letGo.catch(() => {});
    throw error;
  }
  context.done = done;
  await context.input(() => mouse.up());
  if (!(await unlessLeaving(context.tab, inDocument('wasDropRefused'), context.call.deadline, context.signal))) return;
  throw notInteractable(
    `${done} The page refused the drop.`,
    'Aim at the drop zone itself. A snapshot shows whether the drag changed anything on its way.',
  );
}

export const DRAG: PlannedStep = { action: 'browser_drag', verb: 'Drag' };
/** Letting go on the control that was pressed is a click. */
export const DRAG_WITHIN: PlannedStep = { ...CLICK, verb: 'Drag within' };
export const DROP_ON: PlannedStep = { action: 'browser_drag', verb: 'Drop on' };

export async function dragTarget(context: ActionContext, from: Target, to: Target, humanLike?: boolean): Promise<void> {
  // A drop zone may be hidden until the drag begins.
  const early = await context.ask(to.call('aim', { needsEnabled: false }));
  const releasedOn =
    'point' in early ? await context.ask(context.view.at(await to.toViewport(early.point))) : undefined;
  const start = await aimAt(context, from, { needsEnabled: true });
  const pressed = await controlAt(context, from, start);
  await authorizeStep(context, DROP_ON, to);
  if (releasedOn?.ref === pressed.ref) await authorizeStep(context, DRAG_WITHIN, pressed, start.box);
  await authorizeAndRecheck(context, DRAG, pressed, start.box);
  await dragMouse(context, {
    start: start.point,
    source: from,
    findEnd: async () => (await aimAt(context, to, { needsEnabled: false })).point,
    done: `Dragged ${from.label} to ${to.label}.`,
    humanLike,
  });
}
