import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { within } from '../../base/waiting.ts';
import { evaluate } from '../../protocol/commands/inspection.ts';
import { stage } from '../files/staging.ts';
import { admitScript } from '../secrets/scripts.ts';
import type { Feature } from '../session/feature.ts';
import { REVIVAL_MS, revive } from '../session/recovery.ts';
import type { Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { excerpt } from './excerpt.ts';
import { perform } from './perform.ts';
import { REPLY_MS } from './settle.ts';
import { authorizeAndRecheck, findTarget } from './targets.ts';

const LONGEST_RUN_MS = 30_000;

/** Runs in the page: calls the script if it is a function, and writes its value as JSON whatever that holds. */
async function callAndWrite(subject: unknown, script: unknown): Promise<string> {
  const value = await (typeof script === 'function' ? script(subject === script ? undefined : subject) : script);
  const path: unknown[] = [];
  function plain(this: unknown, _key: string, inner: unknown): unknown {
    if (typeof inner === 'bigint' || typeof inner === 'symbol' || inner instanceof Error) return String(inner);
    if (typeof inner !== 'object' || inner === null) return inner;
    if (inner instanceof Node) return `<${inner.nodeName.toLowerCase()}>`;
    if (inner === window) return '[Window]';
    path.length = path.indexOf(this) + 1;
    if (path.includes(inner)) return '[Circular]';
    const isList = inner instanceof Set || inner instanceof Map || inner instanceof NodeList;
    const written = isList ? [...inner] : inner;
    path.push(inner, written);
    return written;
  }
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  return JSON.stringify(value, plain) ?? 'undefined';
}

/** The source is only ever handed to the page, never run here. */
async function run({ tab }: ActionContext, source: string, target: Target | undefined): Promise<string> {
  const script = await (target?.frame ?? tab.page.mainFrame()).evaluateHandle(source);
  try {
    if (target) return await target.locator.evaluate(callAndWrite, script);
    return await script.evaluate<string, unknown>(callAndWrite, script);
  } finally {
    script.dispose().catch(() => {});
  }
}

async function runBounded(
  context: ActionContext,
  source: string,
  target: Target | undefined,
): Promise<string | undefined> {
  const { tab, call, session, signal } = context;
  const ms = Math.max(0, Math.min(LONGEST_RUN_MS, call.deadline - REPLY_MS - REVIVAL_MS - Date.now()));
  const why = ms < LONGEST_RUN_MS ? ', all that was left of limits.call_timeout' : '';
  const late = new WheelhouseError('timeout', `The script did not finish within ${Math.round(ms / 1000)} s${why}.`, {
    next: 'Make sure that its promise settles and its loops end.',
  });
  try {
    return await context.input(() => within(run(context, source, target), ms, () => late), target?.frame);
  } catch (error) {
    if (error === late) throw (await revive(session.tabs, tab)) ?? late;
    if (signal.aborted || error instanceof WheelhouseError) throw error;
    if (/Execution context was destroyed|Cannot find context/.test(messageOf(error))) return undefined;
    const thrown = session.host.masker.mask(messageOf(error).replace(/^\w+\.\w+: |\n\s+at .*/gs, ''));
    throw new WheelhouseError('invalid_argument', `The script threw ${quote(shorten(thrown, 1000))}.`, {
      next: 'Give a function, such as () => document.title.',
      details: { error: 'ScriptError' },
    });
  }
}

export const evaluation: Feature = (session) => [
  session.onTab(evaluate, { use: 'act' }, async ({ source, target: query, toFile, snapshot }, on) => {
    let json: string | undefined;
    const outcome = await perform(session, on, snapshot, async (context) => {
      const target = query === undefined ? undefined : await findTarget(context, query);
      const script = { action: 'browser_evaluate', content: source };
      if (target) await authorizeAndRecheck(context, { ...script, verb: 'Run a script on' }, target);
      else await context.authorize({ ...script, sentence: 'Run a script in the page' });
      await admitScript(context, target?.frame ?? context.tab.page.mainFrame());
      context.done = 'The script began, and has given no value.';
      json = await runBounded(context, source, target);
      context.done = json === undefined ? 'The page was left before the script gave a value.' : '';
    });
    if (json === undefined) return outcome;
    const masked = session.host.masker.mask(json);
    if (toFile) return { ...outcome, staged: await stage(session.host.spec, masked) };
    return { ...outcome, value: { json: excerpt(masked), length: masked.length } };
  }),
];
