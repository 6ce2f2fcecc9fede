import type { Tab } from '../session/tab.ts';
import type { Target } from '../view/page-view.ts';
import { joinJsonPieces, writeJsonPieces } from './json-writer.ts';
import { inScriptScope } from './script-scope.ts';
import { asProgram } from './script-source.ts';

/** The script's value as JSON, or what it threw. */
export type ScriptResult = { json: string } | { thrown: string };

/** `Object.keys`, in syntax that a page cannot replace. */
const KEYS_OF = `(object) => {
  const keys = [];
  for (const key in { __proto__: null, ...object }) keys[keys.length] = key;
  return keys;
}`;

const callAndWrite = (hasTarget: boolean) => `async function (script) {
  const value = await (typeof script === 'function' ? script(${hasTarget ? 'this' : ''}) : script);
  return { __proto__: null, pieces: (${writeJsonPieces})(value, ${KEYS_OF}) };
}`;

interface ExceptionDetails {
  text: string;
  exception?: { description?: string; value?: unknown };
}

function describeException({ text, exception }: ExceptionDetails): string {
  return (exception?.description ?? String(exception?.value ?? text)).replace(/\n\s+at .*/s, '');
}

/** Evaluates `source` in the page's own world, and calls it if it is a function. Neither `eval` nor a CSP matters. */
export function runScript(tab: Tab, source: string, target: Target | undefined): Promise<ScriptResult> {
  return inScriptScope(tab, target, async ({ cdp, uniqueContextId, objectId, objectGroup }) => {
    const options = { objectGroup, userGesture: true };
    const script = await cdp.send('Runtime.evaluate', { expression: asProgram(source), uniqueContextId, ...options });
    if (script.exceptionDetails) return { thrown: describeException(script.exceptionDetails) };
    const { value, unserializableValue, objectId: handle } = script.result;
    const { result, exceptionDetails } = await cdp.send('Runtime.callFunctionOn', {
      functionDeclaration: callAndWrite(target !== undefined),
      objectId,
      arguments: [{ value, unserializableValue, objectId: handle }],
      awaitPromise: true,
      returnByValue: true,
      ...options,
    });
    if (exceptionDetails) return { thrown: describeException(exceptionDetails) };
    return { json: joinJsonPieces(result.value.pieces) };
  });
}
