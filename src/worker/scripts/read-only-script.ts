import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.ts';
import type { Tab } from '../session/tab.ts';
import type { Target } from '../view/page-view.ts';
import { joinJsonPieces, writeJsonPieces } from './json-writer.ts';
import { inScriptScope, type ScriptScope } from './script-scope.ts';
import { asExpression } from './script-source.ts';

export const HAS_SIDE_EFFECTS = 'has side effects';
export type ReadOnlyResult = { json: string } | typeof HAS_SIDE_EFFECTS;

/** V8's list of harmless calls lacks `getElementById`, which is the commonest read of all. */
const BY_ID = /\bdocument\.getElementById\(/g;
const BY_ID_INSTEAD = "((id) => [...document.querySelectorAll('[id]')].find((each) => each.id === '' + id) ?? null)(";

/*
 * How a script is kept from having any effect:
 *
 * 1. It runs under `throwOnSideEffect`: V8 ends it before the first operation that is not known to be harmless.
 * 2. Its value is written as strings under the same check, because getters and `toJSON` are code too.
 * 3. The check does not cover microtasks, and a script can queue one: an async function that returns an object with a
 *    `then` method. So a microtask of ours is queued first. It calls a binding and spins, and execution is terminated
 *    there, which empties the queue. The page has nothing of its own in it between two tasks.
 * 4. A stop in the debugger would not do for the spin. On resuming, Chromium queues a microtask for the page's mutation
 *    observers, and once that one is lost it never calls them again.
 * 5. After an endless script was terminated, Chromium takes no second termination until the spin ends. So the spin
 *    gives up after `spinMs`, and the page goes on. Without a limit nothing can slip through, but that page is lost.
 */
const guarded = (expression: string, hasTarget: boolean, guardName: string, spinMs: number) => `function () {
  (async () => ({ then() {
    const signal = ${guardName};
    delete ${guardName};
    signal('');
    for (const end = Date.now() + ${spinMs}; Date.now() < end; );
  } }))();
  const value = ((script) => (typeof script === 'function' ? script(${hasTarget ? 'this' : ''}) : script))(
    (() => ${expression})(),
  );
  const keysWork = Object.keys({ key: 0 })[0] === 'key';
  return typeof value?.then === 'function' || !keysWork ? null : (${writeJsonPieces})(value, Object.keys);
}`;

async function attempt({ cdp, objectId }: ScriptScope, expression: string, hasTarget: boolean, spinMs: number) {
  const guardName = `guard${randomUUID().replaceAll('-', '')}`;
  let terminated: Promise<unknown> | undefined;
  function onBinding({ name }: { name: string }) {
    if (name === guardName) terminated ??= cdp.send('Runtime.terminateExecution').catch(() => {});
  }
  cdp.on('Runtime.bindingCalled', onBinding);
  try {
    // An object's id is its isolate, its context and its own number. Without a context, every frame would get the binding.
    await cdp.send('Runtime.addBinding', { name: guardName, executionContextId: Number(objectId.split('.')[1]) });
    // What the script throws stays in the page: describing it would run its getters.
    const { result, exceptionDetails } = await cdp.send('Runtime.callFunctionOn', {
      functionDeclaration: `function () {
        try { return (${guarded(expression, hasTarget, guardName, spinMs)}).call(this); } catch { return null; }
      }`,
      objectId,
      throwOnSideEffect: true,
      returnByValue: true,
    });
    return exceptionDetails || !result.value ? HAS_SIDE_EFFECTS : { json: joinJsonPieces(result.value) };
  } catch (error) {
    if (/Execution was terminated|execution is prohibited/.test(messageOf(error))) return HAS_SIDE_EFFECTS;
    throw error;
  } finally {
    cdp.off('Runtime.bindingCalled', onBinding);
    await terminated;
  }
}

/**
 * Runs a script with side effects forbidden. `HAS_SIDE_EFFECTS` stands for all that could not be shown to only read,
 * which includes a script that waits or throws; nothing has then happened in the page.
 */
export async function runReadOnlyScript(
  tab: Tab,
  source: string,
  target: Target | undefined,
  spinMs = Number.POSITIVE_INFINITY,
): Promise<ReadOnlyResult> {
  // Agents write `async` out of habit, and a promise's value cannot be read under the check.
  const expression = asExpression(/\bawait\b/.test(source) ? source : source.replace(/^\s*async\b(?!\s*=>)/, ''));
  if (!expression) return HAS_SIDE_EFFECTS;
  return inScriptScope(tab, target, async (scope) => {
    const result = await attempt(scope, expression, target !== undefined, spinMs);
    const rewritten = asExpression(expression.replace(BY_ID, BY_ID_INSTEAD));
    if (result !== HAS_SIDE_EFFECTS || !rewritten || !expression.match(BY_ID)) return result;
    return attempt(scope, rewritten, target !== undefined, spinMs);
  });
}
