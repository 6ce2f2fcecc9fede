import type { Frame } from 'playwright-core';
import { pause } from '../../base/waiting.ts';
import type { MODIFIERS, MOUSE_BUTTONS } from '../../protocol/commands/actions.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { Acting } from './acting.ts';
import { aimAt } from './aiming.ts';
import { closedPrompt } from './browser-prompt.ts';
import { GLIDE_STEP_MS, glidePath, pressMs } from './human-motion.ts';
import { holding } from './keys.ts';
import { unlessLeaving } from './settle.ts';
import { CLICK, clearAndRecheck, clearDeed, type Deed, HOVER, notInteractable, recheck } from './targets.ts';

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
  acting: Acting,
  to: Point,
  { humanLike, steps, frame }: MoveOptions = {},
): Promise<void> {
  const { tab } = acting;
  for (const point of humanLike ? glidePath(tab.mouse, to) : [to]) {
    await acting.input(() => tab.page.mouse.move(point.x, point.y, { steps: humanLike ? 1 : steps }), frame);
    tab.mouse = point;
    if (humanLike) await pause(GLIDE_STEP_MS, acting.signal);
  }
}

export function clickWords({ button, count = 1 }: ClickOptions): { verb: string; past: string } {
  const kind = button && button !== 'left' ? `${button}-` : count === 2 ? 'double-' : '';
  const verb = `${kind}click`.replace(/^./, (first) => first.toUpperCase());
  return { verb, past: `${verb}ed` };
}

/** What a press at the aimed point works: a rule about a button holds for its icon, and for the card around it. */
export async function controlAt(acting: Acting, target: Target, aimed: { point: Point; direct: boolean }) {
  return aimed.direct ? target : ((await acting.ask(acting.view.at(aimed.point))) ?? target);
}

/** Clicks a target whose deed is cleared. */
export async function pressOn(acting: Acting, target: Target, options: ClickOptions = {}): Promise<void> {
  const { tab, signal, call } = acting;
  const { button, count: clickCount, modifiers = [], humanLike } = options;
  for (let tries = 0; tries < CLICK_TRIES; tries++) {
    const { point } = await aimAt(acting, target, { needsEnabled: true, guard: true });
    const delay = humanLike ? pressMs() : undefined;
    tab.mouse = point;
    await holding(acting, modifiers, () =>
      acting.input(() => tab.page.mouse.click(point.x, point.y, { button, clickCount, delay }), target.frame),
    );
    const fate = await unlessLeaving(tab, target.callInFrame('clickFate'), call.deadline, signal);
    if (fate === 'unheard' && (await closedPrompt(acting, target.callInFrame))) continue;
    if (fate !== 'missed') return;
  }
  throw notInteractable(
    `Something else comes under the mouse whenever it moves to ${target.label}, so nothing was clicked.`,
    'Hover over it and look at what appears.',
  );
}

export async function clickTarget(acting: Acting, target: Target, options: ClickOptions = {}): Promise<void> {
  const { verb, past } = clickWords(options);
  const deed = { ...CLICK, verb };
  const aimed = await aimAt(acting, target, { needsEnabled: true });
  const control = await controlAt(acting, target, aimed);
  await clearDeed(acting, deed, control, aimed.box);
  if (options.humanLike) await moveMouse(acting, aimed.point, { humanLike: true });
  await recheck(acting, deed, control);
  acting.done ||= `${past} ${control.name || !target.name ? control.label : target.label}.`;
  await pressOn(acting, target, options);
}

/** A click that a checkbox ignores looks like success, so its state is read back. */
export async function clickAndReadBack(acting: Acting, target: Target, options: ClickOptions): Promise<void> {
  const toggles = /^(checkbox|radio|switch)$/.test(target.role);
  const before = toggles ? await acting.ask(target.call('fieldState')) : undefined;
  await clickTarget(acting, target, options);
  if (before?.checked === undefined) return;
  await acting.settle();
  const after = await readBack(acting, target);
  if (after?.checked === undefined) return;
  acting.done += ` It is ${after.checked === before.checked ? 'still' : 'now'} ${after.checked ? '' : 'un'}checked.`;
}

/** Nothing if the field has gone, as it does when its input sends the form. */
export function readBack({ tab, call, signal }: Acting, target: Target) {
  return unlessLeaving(tab, target.call('fieldState'), call.deadline, signal);
}

export async function hoverOver(acting: Acting, target: Target, humanLike?: boolean): Promise<void> {
  const aimed = await aimAt(acting, target, { needsEnabled: false });
  await clearAndRecheck(acting, HOVER, target, aimed.box);
  acting.done = `Hovering over ${target.label}.`;
  await moveMouse(acting, aimed.point, { humanLike, frame: target.frame });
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

export async function dragMouse(acting: Acting, { start, source, findEnd, done, humanLike }: Drag): Promise<void> {
  acting.done = 'The drag was broken off.';
  const { mouse } = acting.tab.page;
  const inDocument = source?.callInFrame ?? acting.view.call;
  await acting.ask(inDocument('watchDrag', false));
  await moveMouse(acting, start, { humanLike });
  try {
    await acting.input(() => mouse.down());
    await moveMouse(acting, { x: start.x + DRAG_START_PX, y: start.y }, { steps: 2 });
    const end = await findEnd();
    await moveMouse(acting, end, { humanLike, steps: DRAG_STEPS });
    // A drop zone accepts only once it has seen the pointer move within it.
    await moveMouse(acting, end);
  } catch (error) {
    // Off the page, letting go neither drops nor clicks anything.
    const letGo = mouse.move(-1, -1).then(() => mouse.up());
    letGo.catch(() => {});
    throw error;
  }
  acting.done = done;
  await acting.input(() => mouse.up());
  if (!(await unlessLeaving(acting.tab, inDocument('wasDropRefused'), acting.call.deadline, acting.signal))) return;
  throw notInteractable(
    `${done} The page refused the drop.`,
    'Aim at the drop zone itself. A snapshot shows whether the drag changed anything on its way.',
  );
}

export const DRAG: Deed = { action: 'browser_drag', verb: 'Drag' };
/** Letting go on the control that was pressed is a click. */
export const DRAG_WITHIN: Deed = { ...CLICK, verb: 'Drag within' };
export const DROP_ON: Deed = { action: 'browser_drag', verb: 'Drop on' };

export async function dragTarget(acting: Acting, from: Target, to: Target, humanLike?: boolean): Promise<void> {
  // A drop zone may be hidden until the drag begins.
  const early = await acting.ask(to.call('aim', { needsEnabled: false }));
  const releasedOn = 'point' in early ? await acting.ask(acting.view.at(await to.toViewport(early.point))) : undefined;
  const start = await aimAt(acting, from, { needsEnabled: true });
  const pressed = await controlAt(acting, from, start);
  await clearDeed(acting, DROP_ON, to);
  if (releasedOn?.ref === pressed.ref) await clearDeed(acting, DRAG_WITHIN, pressed, start.box);
  await clearAndRecheck(acting, DRAG, pressed, start.box);
  await dragMouse(acting, {
    start: start.point,
    source: from,
    findEnd: async () => (await aimAt(acting, to, { needsEnabled: false })).point,
    done: `Dragged ${from.label} to ${to.label}.`,
    humanLike,
  });
}
