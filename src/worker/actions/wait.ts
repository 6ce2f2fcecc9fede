import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { pause } from '../../base/waiting.ts';
import { hasHidden } from '../guard/read-rules.ts';
import type { ActionContext } from './action-context.ts';
import { awaitDocument, REPLY_MS, unlessNavigating } from './settle.ts';

const LONGEST_WAIT_MS = 30_000;
/** Changes in frames and shadow roots go unnoticed by the main document, so the page is also looked at this often. */
const RECHECK_MS = 150;

const quoted = (text: string) => quote(shorten(text, 200));
const inSeconds = (ms: number) => `${Math.round(ms / 100) / 10} s`;

export function waitLimit({ call, session }: ActionContext, seconds: number | undefined): number {
  const asked = seconds === undefined ? session.host.spec.limits.targetWaitMs : seconds * 1000;
  return Math.max(0, Math.min(asked, LONGEST_WAIT_MS, call.deadline - REPLY_MS - Date.now()));
}

/** Looks whenever the page changes, across navigations too, until `look` finds something or `ms` have passed. */
export async function watchFor<T>(context: ActionContext, ms: number, look: () => Promise<T | undefined>) {
  const { tab, view, signal, call } = context;
  const end = Date.now() + ms;
  do {
    if (tab.loading.destination) await awaitDocument(tab, end, signal);
    const found = await unlessNavigating(tab, look(), call.deadline, signal);
    if (found !== undefined) return found;
    await unlessNavigating(tab, view.call('changed', RECHECK_MS), end, signal);
  } while (Date.now() < end);
  return undefined;
}

export async function waitForText(
  context: ActionContext,
  params: { seconds?: number; text?: string; textGone?: string },
) {
  const { seconds, text, textGone } = params;
  const { view } = context;
  const ms = waitLimit(context, seconds);
  if (!text && !textGone) {
    await pause(ms, context.signal);
    context.steps.begin({ action: 'wait', options: { seconds } });
    context.facts = [{ kind: 'waited', ms, cutShort: ms < (seconds ?? 0) * 1000 }];
    return;
  }
  let isUnknown = false;
  const found = await watchFor(context, ms, async () => {
    const hasCome = !!text && (await view.showsText(text));
    if (text && hasCome) return { text, shown: true };
    const remains = !textGone || (await view.showsText(textGone));
    if (textGone && remains === false) return { text: textGone, shown: false };
    isUnknown = hasCome === undefined || remains === undefined;
    return undefined;
  });
  if (found) {
    const action = found.shown ? 'wait_for_text' : 'wait_for_text_gone';
    context.steps.begin({ action, value: found.text, options: { seconds } });
    if (!found.shown && hasHidden())
      context.session.notices.add('Frames that a rule hides were not searched.', context.tab);
    context.facts = [{ kind: 'text_awaited', ...found }];
    return;
  }
  const unmet = [text && `${quoted(text)} did not appear`, textGone && `${quoted(textGone)} did not go`];
  const candidates = view.candidates({ text: shorten(text || textGone || '', 200) });
  const doubt = isUnknown ? ', as far as is known: a frame is not answering' : '';
  throw new WheelhouseError('timeout', `${unmet.filter(Boolean).join(' and ')} within ${inSeconds(ms)}${doubt}.`, {
    next: 'Take a snapshot to see what the page shows, or wait longer with `time`.',
    details: { dom_snapshot: await unlessNavigating(context.tab, candidates, context.call.deadline, context.signal) },
  });
}
