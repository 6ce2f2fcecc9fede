import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { pause } from '../../base/waiting.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Query } from '../../protocol/selector.ts';
import { toScreenBox } from '../emulation/screen-mapping.ts';
import { alternativesTo } from '../guard/alternatives.ts';
import { urlOf } from '../session/tab.ts';
import type { Box, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';

const RETRY_MS = 40;
const MAX_AUTHORIZATIONS = 3;

/** What is about to be done to a target, named as the core tool that it amounts to. */
export interface PlannedStep {
  action: string;
  /** The sentence up to the target's label, such as `Type into`. */
  verb: string;
  /** What it puts in, for a person who is asked to approve it. */
  content?: string;
  rawAccessTo?: Intent['rawAccessTo'];
}

export const CLICK: PlannedStep = { action: 'browser_click', verb: 'Click' };
export const TYPE: PlannedStep = { action: 'browser_type', verb: 'Type into' };
export const SELECT: PlannedStep = { action: 'browser_select_option', verb: 'Choose in' };
export const HOVER: PlannedStep = { action: 'browser_hover', verb: 'Hover over' };

/** Not even the person who approves is shown what goes into a password field. */
export const entering = (step: PlannedStep, text: string, { secret }: { secret: boolean }): PlannedStep =>
  secret ? step : { ...step, content: text };

export async function findTarget(context: ActionContext, query: Query): Promise<Target> {
  const { view, signal, session, ask, screenOrigin } = context;
  // Needed for the intent; asked now, it shares the round trip.
  void screenOrigin();
  const target = await ask(view.resolve(query, { signal, waitMs: session.host.spec.limits.targetWaitMs }));
  context.targetLabel = target.label;
  return target;
}

/** A rule about a field holds when it is named by its label or by the box around it. */
export async function asField({ ask }: ActionContext, target: Target): Promise<Target> {
  // A list that the page draws is itself the control, whatever input it holds.
  if (/^(textbox|searchbox|combobox|listbox|spinbutton)$/.test(target.role)) return target;
  const id = await ask(target.call('innerField'));
  return id === null ? target : ask(target.related(id));
}

export async function findField(context: ActionContext, query: Query): Promise<Target> {
  return asField(context, await findTarget(context, query));
}

export function notInteractable(message: string, next: string): WheelhouseError {
  return new WheelhouseError('failed_precondition', message, { next, details: { error: 'ElementNotInteractable' } });
}

/** Tries until `attempt` gives something other than an error, and throws its last error when the wait is over. */
export async function retryUntilReady<T>(
  context: ActionContext,
  attempt: () => Promise<T | WheelhouseError>,
): Promise<T> {
  const end = Math.min(Date.now() + context.session.host.spec.limits.targetWaitMs, context.call.deadline - 1000);
  for (;;) {
    const result = await context.ask(attempt());
    if (!(result instanceof WheelhouseError)) return result;
    if (Date.now() >= end) throw result;
    await pause(RETRY_MS, context.signal);
  }
}

export async function authorizeStep(
  context: ActionContext,
  step: PlannedStep,
  target: Target,
  box: Box = target.box,
): Promise<void> {
  const origin = await context.ask(context.screenOrigin());
  const onScreen =
    context.tab.drawnScale === undefined
      ? { ...box, x: box.x + origin.x, y: box.y + origin.y }
      : await context.ask(toScreenBox(context.tab, box));
  const pressesEnter = step.action === 'browser_press_key' && /Enter/.test(step.verb);
  const alternatives = context.session.host.policy.restrictsCalls
    ? await context.ask(alternativesTo(step.action, target, pressesEnter))
    : undefined;
  // A frame with no address of its own, such as about:srcdoc, is judged by its page's address.
  const inFrame = target.frame.parentFrame() !== null && /^https?:/.test(target.url);
  const intent: Intent = {
    action: step.action,
    sentence: `${step.verb} ${target.label}`,
    content: step.content,
    rawAccessTo: step.rawAccessTo,
    alternatives,
    ...(inFrame && { url: target.url, pageUrl: shorten(urlOf(context.tab), 4000) }),
    target: {
      name: shorten(target.name, 1000),
      role: target.role,
      fingerprint: target.fingerprint,
      box: onScreen,
    },
  };
  await context.authorize(intent);
}

/** Authorizes the step, and again if the target no longer means what was authorized. Input must follow at once. */
export async function authorizeAndRecheck(
  context: ActionContext,
  step: PlannedStep,
  target: Target,
  box?: Box,
): Promise<void> {
  await authorizeStep(context, step, target, box);
  await recheck(context, step, target);
}

export async function recheck(context: ActionContext, step: PlannedStep, authorized: Target): Promise<void> {
  let known = authorized;
  for (let round = 0; round < MAX_AUTHORIZATIONS; round++) {
    const present = await context.ask(known.refresh());
    if (present.fingerprint === known.fingerprint) return;
    known = present;
    await authorizeStep(context, step, known);
  }
  throw new WheelhouseError('stale_ref', `What surrounds ${authorized.label} keeps changing, so nothing was done.`, {
    next: 'Wait for the page to finish, take a snapshot, and try again.',
  });
}
