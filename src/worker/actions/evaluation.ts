import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { pause, within } from '../../base/waiting.ts';
import { evaluate } from '../../protocol/commands/inspection.ts';
import { stage } from '../files/staging.ts';
import { addressesIn } from '../guard/guard.ts';
import { readClipboard } from '../prompts/clipboard.ts';
import { HAS_SIDE_EFFECTS, type ReadOnlyResult, runReadOnlyScript } from '../scripts/read-only-script.ts';
import { runScript } from '../scripts/run-script.ts';
import { admitScript } from '../secrets/scripts.ts';
import type { Feature } from '../session/feature.ts';
import { RECOVERY_MS, recoverTab } from '../session/recovery.ts';
import type { Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { excerpt } from './excerpt.ts';
import { perform } from './perform.ts';
import { REPLY_MS } from './settle.ts';
import { authorizeAndRecheck, findTarget } from './targets.ts';

const LONGEST_RUN_MS = 30_000;
const GUARD_SPIN_MS = 1000;

const PROMPT_GRACE_MS = 1000;
/** Answered by the worker, so that it needs no secure origin and the site gains no permission. Matched without spaces. */
const ONLY_READS_CLIPBOARD =
  /^(?:(?:async)?(?:\(\)=>|function\(\)))?\{?(?:return)?(?:await)?(?:window\.)?navigator\.clipboard\.readText\(\);?\}?;?$/;
const PAGE_LEFT = /context was destroyed|Cannot find context|navigated or closed/i;

/** Ends a script that does not finish in time, and gets its page working again. */
async function withinTimeLimit<T>({ tab, call, session }: ActionContext, running: Promise<T>): Promise<T> {
  const ms = Math.max(0, Math.min(LONGEST_RUN_MS, call.deadline - REPLY_MS - RECOVERY_MS - Date.now()));
  const why = ms < LONGEST_RUN_MS ? ', all that was left of limits.call_timeout' : '';
  const late = new WheelhouseError('timeout', `The script did not finish within ${Math.round(ms / 1000)} s${why}.`, {
    next: 'Make sure that its promise settles and its loops end.',
  });
  try {
    return await within(running, ms, () => late);
  } catch (error) {
    throw (error === late && (await recoverTab(session.tabs, tab))) || error;
  }
}

/** The script's value if it only reads, and otherwise `HAS_SIDE_EFFECTS`, with nothing done to the page. */
function tryReadOnly(context: ActionContext, source: string, target?: Target): Promise<ReadOnlyResult> {
  // When a rule depends on the result, losing the tab is better than letting a side effect through.
  const spinMs = context.session.host.policy.restrictsCalls ? undefined : GUARD_SPIN_MS;
  return context.ask(withinTimeLimit(context, runReadOnlyScript(context.tab, source, target, spinMs)));
}

/** Settles as `running` does, or with nothing once the script has brought up a prompt and waits for its answer. */
async function unlessPrompted<T>({ tab, signal }: ActionContext, running: Promise<T>): Promise<T | undefined> {
  const asking = () => (tab.prompts.open?.type === 'sign-in' ? undefined : tab.prompts.open) ?? tab.fileChooser;
  const earlier = asking();
  const finished = new AbortController();
  async function prompted(): Promise<undefined> {
    const waiting = AbortSignal.any([signal, finished.signal]);
    while (!asking() || asking() === earlier) await tab.changed.next(PROMPT_GRACE_MS, waiting);
    await pause(PROMPT_GRACE_MS, waiting);
  }
  return Promise.race([running, prompted()]).finally(() => finished.abort());
}

/** The script's value as JSON, or nothing if the page was left or a prompt opened first. */
async function run(context: ActionContext, source: string, target?: Target): Promise<string | undefined> {
  const { tab, session } = context;
  const running = () => withinTimeLimit(context, unlessPrompted(context, runScript(tab, source, target)));
  const result = await context.input(running, target?.frame).catch((error) => {
    if (context.signal.aborted || error instanceof WheelhouseError || !PAGE_LEFT.test(messageOf(error))) throw error;
    return undefined;
  });
  if (!result || 'json' in result) return result?.json;
  const thrown = session.host.masker.mask(result.thrown);
  throw new WheelhouseError('invalid_argument', `The script threw ${quote(shorten(thrown, 1000))}.`, {
    next: 'Give a function, such as () => document.title.',
    details: { error: 'ScriptError' },
  });
}

/** `rawAccessTo` is given once the script is known to do more than read. */
function authorizeScript(context: ActionContext, source: string, target: Target | undefined, rawAccessTo?: string[]) {
  const script = { action: 'browser_evaluate', content: source, rawAccessTo };
  if (target) return authorizeAndRecheck(context, { ...script, verb: 'Run a script on' }, target);
  return context.authorize({ ...script, sentence: 'Run a script in the page' });
}

export const evaluation: Feature = (session) => [
  session.onTab(evaluate, { use: 'act' }, async ({ source, target: query, toFile, snapshot }, on) => {
    let json: string | undefined;
    const { steps, ...done } = await perform(session, on, snapshot, async (context) => {
      const target = query === undefined ? undefined : await findTarget(context, query);
      context.steps.begin({ action: 'evaluate', value: source }, target, { purpose: 'read' });
      await authorizeScript(context, source, target);
      const allowSideEffects = await admitScript(context, target);
      if (ONLY_READS_CLIPBOARD.test(source.replace(/\s+/g, ''))) {
        json = JSON.stringify(await context.ask(readClipboard(session.context)));
        return;
      }
      // A page in which scripts have only read can still be handed to a person in private.
      const mayBeHandedOver = !session.host.spec.headless && !session.views.separation.isListenedTo(on.tab.page);
      const { restrictsCalls } = session.host.policy;
      const trial = mayBeHandedOver || restrictsCalls ? tryReadOnly(context, source, target) : undefined;
      // A script that was cut off has not been shown to only read.
      trial?.catch(allowSideEffects);
      const read = (await trial) ?? HAS_SIDE_EFFECTS;
      if (read !== HAS_SIDE_EFFECTS) {
        json = read.json;
        return;
      }
      if (restrictsCalls) await authorizeScript(context, source, target, addressesIn(on.tab));
      allowSideEffects();
      context.facts = [{ kind: 'script_unfinished', pageLeft: false }];
      json = await run(context, source, target);
      const isAsking = on.tab.prompts.open ?? on.tab.fileChooser;
      if (json !== undefined) context.facts = [];
      else if (!isAsking) context.facts = [{ kind: 'script_unfinished', pageLeft: true }];
    });
    const outcome = { ...done, step: steps[0] };
    if (json === undefined) return outcome;
    const masked = session.host.masker.mask(json);
    if (toFile) return { ...outcome, staged: await stage(session.host.spec, masked) };
    return { ...outcome, value: { json: excerpt(masked), length: masked.length } };
  }),
];
