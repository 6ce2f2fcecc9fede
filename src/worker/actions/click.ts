import type { WheelhouseError } from '../../base/errors.ts';
import type { MODIFIERS, MOUSE_BUTTONS } from '../../protocol/step.ts';
import { mouseOf } from '../emulation/screen-mapping.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { ClickOutcome, Delivered } from '../walker/acting/click-guard.ts';
import type { ActionContext } from './action-context.ts';
import { watchAppearance } from './appearance-changes.ts';
import { failIfCovered } from './browser-prompt.ts';
import { aimAt } from './click-point.ts';
import { pressMs } from './human-motion.ts';
import { holding } from './keys.ts';
import { askAfterInput, controlAt, MAX_ATTEMPTS, moveMouse, readBack } from './pointer.ts';
import { awaitSeparateTap, isTap, sendTaps } from './tap.ts';
import { authorizeStep, CLICK, notInteractable, recheck } from './targets.ts';

export interface ClickOptions {
  button?: (typeof MOUSE_BUTTONS)[number];
  count?: number;
  modifiers?: (typeof MODIFIERS)[number][];
  /** From the target's top left corner. */
  position?: Point;
  /** Between press and release. */
  holdMs?: number;
  humanLike?: boolean;
}

type LostClick = Extract<ClickOutcome, { fate: 'lost' }>;

const CHECK_FIRST = 'See what changed, and click again if that is still wanted.';
const LOST_BECAUSE = { disabled: 'disabled', covered: 'covered or hidden', removed: 'removed or redrawn' };

export function clickVerb({ button, count = 1 }: ClickOptions): string {
  const kind = button && button !== 'left' ? `${button}-` : count === 2 ? 'double-' : '';
  return `${kind}click`.replace(/^./, (first) => first.toUpperCase());
}

const lostClick = ({ label }: Target, { because }: LostClick): WheelhouseError =>
  notInteractable(`${label} was ${LOST_BECAUSE[because]} between press and release, so it got no click.`, CHECK_FIRST);

/** `landed` is the number of clicks of a double or triple click that were already delivered. */
async function sendClicks({ tab }: ActionContext, point: Point, options: ClickOptions, landed: number): Promise<void> {
  const { mouse } = tab.page;
  const { button, count = 1, holdMs, humanLike } = options;
  tab.mouse = point;
  const delay = holdMs ?? (humanLike ? pressMs() : undefined);
  if (isTap(tab, options)) return sendTaps(tab, point, { ...options, count: count - landed, holdMs: delay });
  if (landed === 0) return mouseOf(tab).click(point.x, point.y, { button, clickCount: count, delay });
  await mouseOf(tab).move(point.x, point.y);
  for (let clickCount = landed + 1; clickCount <= count; clickCount++) {
    await Promise.all([mouse.down({ button, clickCount }), mouse.up({ button, clickCount })]);
  }
}

/** Retries until the target has received each mouse event exactly once. See click-guard.ts and tap-guard.ts in walker/acting/. */
async function deliverClicks(context: ActionContext, target: Target, options: ClickOptions, at?: Point) {
  const { count = 1, modifiers = [], position, holdMs = 0 } = options;
  const tap = isTap(context.tab, options);
  let landed = 0;
  let delivered: Delivered = 'nothing';
  let unheard = false;
  // Not awaited: the page answers in order, so this shares a round trip with the next query.
  void watchAppearance(context, target).catch(() => {});
  try {
    for (let attempt = 1; attempt < MAX_ATTEMPTS + count; attempt++) {
      if (tap && attempt > 1 && landed === 0) await awaitSeparateTap(context.tab);
      const guard = { delivered, holdMs: 2 * count * holdMs, taps: tap ? count - landed : undefined };
      const given = landed === 0 && delivered === 'nothing' ? at : undefined;
      if (given) await context.ask(target.call('guardClick', guard));
      const point = given ?? (await aimAt(context, target, { needsEnabled: true, position, guard })).point;
      // If the press was already delivered, so was the hold.
      const sending = delivered === 'nothing' ? options : { ...options, holdMs: undefined };
      await holding(context, modifiers, () =>
        context.input(() => sendClicks(context, point, sending, landed), target.frame),
      );
      const result: ClickOutcome = (await askAfterInput(
        context,
        target.callInFrame(tap ? 'tapOutcome' : 'clickOutcome'),
      )) ?? {
        fate: 'landed',
      };
      unheard = result.fate === 'unheard';
      if (unheard) await failIfCovered(context);
      else if (result.fate !== 'interrupted') return result;
      else [landed, delivered] = [landed + result.clicks, result.delivered];
    }
  } catch (error) {
    if (context.signal.aborted || (landed === 0 && delivered === 'nothing')) throw error;
  }
  // The page still thinks that the button is down.
  if (delivered === 'press' && !tap) await context.input(() => context.tab.page.mouse.up({ button: options.button }));
  const { label } = target;
  if (landed > 0)
    throw notInteractable(`${label} got ${landed} of ${count} clicks, and then was out of reach.`, CHECK_FIRST);
  if (delivered !== 'nothing')
    throw notInteractable(`${label} moved away from the press, and got no click.`, CHECK_FIRST);
  if (unheard)
    throw notInteractable(`The click did not reach ${label}.`, 'Take a screenshot to see what lies over it.');
  if (tap)
    throw notInteractable(
      `A finger aimed at ${label} lands on something else, so nothing was tapped.`,
      'A tap goes to a control that is close by. Give a `position` further from it.',
    );
  throw notInteractable(
    `Something else comes under the mouse whenever it moves to ${label}, so nothing was clicked.`,
    'Hover over it and look at what appears.',
  );
}

function noteAnswer(context: ActionContext, { shown }: Target, options: ClickOptions): void {
  const tap = isTap(context.tab, options) || undefined;
  context.facts = [{ kind: 'press_answered', target: shown, holdMs: options.holdMs, tap }];
}

/** Clicks a target whose step is authorized: at `at`, a point of the viewport, or else where it can be reached. */
export async function pressOn(context: ActionContext, target: Target, options: ClickOptions = {}, at?: Point) {
  const result = await deliverClicks(context, target, options, at);
  if (result.fate === 'lost') throw lostClick(target, result);
  if (result.fate === 'answered') noteAnswer(context, target, options);
}

const isPlain = ({ button = 'left', count = 1, modifiers = [], position, holdMs }: ClickOptions) =>
  button === 'left' && count === 1 && modifiers.length === 0 && !position && !holdMs;

export async function clickTarget(context: ActionContext, first: Target, options: ClickOptions = {}): Promise<void> {
  const { position, button, count, holdMs, humanLike } = options;
  const step = { ...CLICK, verb: clickVerb(options) };
  const isOwnAction = context.facts.length === 0;
  const tap = isTap(context.tab, options) || undefined;
  for (let target = first; ; ) {
    const aimed = await aimAt(context, target, {
      needsEnabled: true,
      position,
      allowScreenReaderOnly: isPlain(options),
    });
    if (tap) await awaitSeparateTap(context.tab, aimed.point);
    const control = await controlAt(context, target, aimed);
    await authorizeStep(context, step, control, aimed.box);
    if (humanLike && !tap) await moveMouse(context, aimed.point, { humanLike });
    await recheck(context, step, control);
    const { shown } = control.name || !target.name ? control : target;
    if (aimed.screenReaderOnly) {
      if (isOwnAction) context.facts = [{ kind: 'activated', target: shown }];
      return context.input(() => target.call('activate'), target.frame);
    }
    const place = { target: shown, point: position };
    if (isOwnAction) context.facts = [{ kind: 'clicked', place, button, count, holdMs, tap }];
    const result = await deliverClicks(context, target, options);
    if (result.fate === 'answered' && isOwnAction) noteAnswer(context, control, options);
    if (result.fate !== 'lost') return;
    if (result.copy === undefined || target !== first) throw lostClick(target, result);
    target = await context.ask(target.related(result.copy));
  }
}

/** A click that a checkbox ignores looks like success, so its state is read back. */
export async function clickAndReadBack(context: ActionContext, target: Target, options: ClickOptions): Promise<void> {
  const { button, count, modifiers, position, holdMs } = options;
  const clicking = { action: 'click', options: { button, count, modifiers, position, holdMs } } as const;
  const step = context.steps.begin(clicking, target, { purpose: position ? 'act' : 'click' });
  const toggles = /^(checkbox|radio|switch)$/.test(target.role);
  const before = toggles ? await context.ask(target.call('fieldState')) : undefined;
  await clickTarget(context, target, options);
  if (before?.checked === undefined) return;
  await context.settle();
  const after = await readBack(context, target);
  if (after?.checked === undefined) return;
  step.result.checked = after.checked;
  context.facts.push({ kind: 'checked_state', checked: after.checked, changed: after.checked !== before.checked });
}
