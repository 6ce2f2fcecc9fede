import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { shorten } from '../../base/text.ts';
import { webOriginOf } from '../../protocol/address.ts';
import type { Intent } from '../../protocol/intent.ts';
import { describeLocator } from '../../protocol/locator.ts';
import type { Step } from '../../protocol/step.ts';
import type { Call, Handler } from '../call.ts';
import type { Point } from '../view/page-view.ts';
import { CAPTURE_MS, capture } from './capture.ts';
import { mapStrings, maskerFor, type Recording } from './recording.ts';

const MAX_PARAM_CHARACTERS = 4000;

/** What the commands' results have in common. */
interface Reported {
  tabId?: string;
  facts?: unknown;
  steps?: Step[];
  step?: Step;
}

/** From steps, which hold no password, and never from the command's own parameters, which may. */
function paramsOf({ steps = [], step }: Reported): Record<string, unknown> {
  const all = [...steps, ...(step ? [step] : [])].map(({ locator, value, options }) => ({
    ...(locator && { target: describeLocator(locator) }),
    ...(value !== undefined && { value }),
    ...options,
  }));
  return all.length > 1 ? { steps: all } : (all[0] ?? {});
}

/** `type_text` is `Type text`, for a call that failed before it had a target. */
const titleOf = (command: string) => command.replace(/[._]/g, ' ').replace(/^./, (first) => first.toUpperCase());

/**
 * Runs an agent's command and adds it to the trace. Playwright's own tracing would see none of it, since actions go
 * straight to CDP, and would record secrets as they are.
 *
 * 1. Once its first step is authorized, the page is captured with the target marked. That is before any input.
 * 2. After an action or a failure, the page is captured again.
 */
export async function runTraced(recording: Recording, { command, run }: Handler, params: unknown, call: Call) {
  const { session, spool } = recording;
  const { tabs, seats } = session;
  const callId = newId('call');
  const startedAt = Date.now();
  const tabOfCall = () => tabs.find(call.tabId) ?? seats.looksAt(call.seat);
  const hasTime = () => !call.signal.aborted && call.deadline - Date.now() > 2 * CAPTURE_MS;
  const sentences: string[] = [];
  let tab = tabOfCall();
  let source = recording.sourceOf(tab.page);
  let point: Point | undefined;

  const { authorize } = call;
  call.authorize = async (intent: Intent, pageState) => {
    const isNew = !intent.incidentalRead && !sentences.includes(intent.sentence);
    const isFirst = isNew && sentences.length === 0;
    if (isNew) sentences.push(intent.sentence);
    await authorize(intent, pageState);
    if (!isFirst || !hasTime()) return;
    tab = tabOfCall();
    const frame = intent.pageUrl && webOriginOf(intent.url ?? '');
    source = { ...recording.sourceOf(tab.page), frames: frame ? [frame] : [] };
    point = await capture(recording, tab, { callId, phase: 'action', target: intent.target?.box });
  };

  async function finish(reported: Reported, failure?: { error: unknown }): Promise<void> {
    const endTime = spool.timeOf();
    const isAction = Array.isArray(reported.facts);
    // The hub's own questions ask for no authorization.
    if (sentences.length === 0 && !failure && !isAction) return;
    const last = tabs.find(reported.tabId) ?? tab;
    if ((isAction || failure) && hasTime()) await capture(recording, last, { callId, phase: 'after' });
    if (!recording.mayKeep(startedAt)) return;

    const from = [...source.from, ...recording.sourceOf(last.page).from];
    const mask = maskerFor(session.host.masker, from);
    const cut = (text: string) => shorten(mask(text), MAX_PARAM_CHARACTERS);
    const [first = titleOf(command.name), ...others] = sentences;
    const name = failure?.error instanceof WheelhouseError ? failure.error.code : 'Error';
    recording.add(
      'action',
      { ...source, from },
      {
        type: 'action',
        callId,
        startTime: spool.timeOf(startedAt),
        endTime,
        title: others.length > 0 ? `${first}, and ${others.length} more` : first,
        class: 'Wheelhouse',
        method: command.name,
        params: mapStrings(paramsOf(reported), cut),
        pageId: last.id,
        point,
        error: failure && { name, message: cut(`${name}: ${messageOf(failure.error)}`) },
      },
    );
  }

  // A fault in the trace must not change the call's outcome.
  const record = (reported: Reported, failure?: { error: unknown }) => finish(reported, failure).catch(() => {});
  try {
    const result = await run(params, call);
    await record(Object(result));
    return result;
  } catch (error) {
    await record({}, { error });
    throw error;
  }
}
