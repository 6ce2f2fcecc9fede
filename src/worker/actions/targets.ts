import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { pause } from '../../base/waiting.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Query } from '../../protocol/selector.ts';
import { urlOf } from '../session/tab.ts';
import type { Box, Target } from '../view/page-view.ts';
import type { Acting } from './acting.ts';

const RETRY_MS = 40;
const MAX_CLEARANCES = 3;

/** What is about to be done to a target, named as the core tool that it amounts to. */
export interface Deed {
  action: string;
  /** The sentence up to the target's label, such as `Type into`. */
  verb: string;
  /** What it puts in, for a person who is asked to approve it. */
  content?: string;
}

export const CLICK: Deed = { action: 'browser_click', verb: 'Click' };
export const TYPE: Deed = { action: 'browser_type', verb: 'Type into' };
export const SELECT: Deed = { action: 'browser_select_option', verb: 'Choose in' };
export const HOVER: Deed = { action: 'browser_hover', verb: 'Hover over' };

/** Not even the person who approves is shown what goes into a password field. */
export const entering = (deed: Deed, text: string, { secret }: { secret: boolean }): Deed =>
  secret ? deed : { ...deed, content: text };

export function findTarget({ view, signal, session, ask, screenOrigin }: Acting, query: Query): Promise<Target> {
  // Needed for the intent; asked now, it shares the round trip.
  void screenOrigin();
  return ask(view.resolve(query, { signal, waitMs: session.host.spec.limits.targetWaitMs }));
}

/** A rule about a field holds when it is named by its label or by the box around it. */
export async function asField({ ask }: Acting, target: Target): Promise<Target> {
  // A list that the page draws is itself the control, whatever input it holds.
  if (/^(textbox|searchbox|combobox|listbox|spinbutton)$/.test(target.role)) return target;
  const id = await ask(target.call('innerField'));
  return id === null ? target : ask(target.related(id));
}

export async function findField(acting: Acting, query: Query): Promise<Target> {
  return asField(acting, await findTarget(acting, query));
}

export function notInteractable(message: string, next: string): WheelhouseError {
  return new WheelhouseError('failed_precondition', message, { next, details: { error: 'ElementNotInteractable' } });
}

/** Tries until `attempt` gives something other than an error, and throws its last error when the wait is over. */
export async function persist<T>(acting: Acting, attempt: () => Promise<T | WheelhouseError>): Promise<T> {
  const end = Math.min(Date.now() + acting.session.host.spec.limits.targetWaitMs, acting.call.deadline - 1000);
  for (;;) {
    const result = await acting.ask(attempt());
    if (!(result instanceof WheelhouseError)) return result;
    if (Date.now() >= end) throw result;
    await pause(RETRY_MS, acting.signal);
  }
}

export async function clearDeed(acting: Acting, deed: Deed, target: Target, box: Box = target.box): Promise<void> {
  const origin = await acting.ask(acting.screenOrigin());
  // A frame without an address of its own, such as about:srcdoc, is its page's.
  const inFrame = target.frame.parentFrame() !== null && /^https?:/.test(target.url);
  const intent: Intent = {
    action: deed.action,
    sentence: `${deed.verb} ${target.label}`,
    content: deed.content,
    ...(inFrame && { url: target.url, pageUrl: shorten(urlOf(acting.tab), 4000) }),
    target: {
      name: shorten(target.name, 1000),
      role: target.role,
      fingerprint: target.fingerprint,
      box: { ...box, x: box.x + origin.x, y: box.y + origin.y },
    },
  };
  await acting.clear(intent);
}

/** Clears the deed, and again if the target no longer means what was cleared. Input must follow at once. */
export async function clearAndRecheck(acting: Acting, deed: Deed, target: Target, box?: Box): Promise<void> {
  await clearDeed(acting, deed, target, box);
  await recheck(acting, deed, target);
}

export async function recheck(acting: Acting, deed: Deed, cleared: Target): Promise<void> {
  let known = cleared;
  for (let round = 0; round < MAX_CLEARANCES; round++) {
    const present = await acting.ask(known.refresh());
    if (present.fingerprint === known.fingerprint) return;
    known = present;
    await clearDeed(acting, deed, known);
  }
  throw new WheelhouseError('stale_ref', `What surrounds ${cleared.label} keeps changing, so nothing was done.`, {
    next: 'Wait for the page to finish, take a snapshot, and try again.',
  });
}
