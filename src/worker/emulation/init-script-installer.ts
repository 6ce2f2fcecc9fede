import { compileFunction } from 'node:vm';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { AttachedTarget } from '../cdp/attached-targets.ts';
import type { CdpRouter } from '../cdp/router.ts';
import { asExpression } from '../scripts/script-source.ts';

export interface InitScript {
  id: number;
  origin: string;
  source: string;
}

/** Only compiles. Text that is a whole function's body cannot close the function that keeps it to its origin. */
export function requireFunctionBody(source: string): void {
  try {
    compileFunction(bodyOf(source));
    compileFunction(programOf({ origin: '', source }));
  } catch (error) {
    throw new WheelhouseError('invalid_argument', `The script does not parse: ${shorten(messageOf(error), 200)}.`, {
      next: 'Give statements, or a function such as () => { window.flag = true; }.',
    });
  }
}

const LEADING_COMMENTS = /^(\s|\/\/.*|\/\*[\s\S]*?\*\/)*/;

/** A function is called, as `browser_evaluate` would. */
function bodyOf(source: string): string {
  const isFunction = /^(async\s*)?(function\b|(\([\w$\s,]*\)|[\w$]+)\s*=>)/.test(source.replace(LEADING_COMMENTS, ''));
  const expression = isFunction ? asExpression(source) : undefined;
  return expression ? `${expression}()` : source;
}

const programOf = ({ origin, source }: Omit<InitScript, 'id'>) =>
  `if (self.origin === ${JSON.stringify(origin)}) (function () {\n${bodyOf(source)}\n})();`;

/** Keeps the scripts that `wanted` gives in every page and frame. Playwright's own way waits for each, however stuck. */
export function createInstaller(router: CdpRouter, wanted: () => InitScript[]) {
  /** By session. A script stays here until its removal has been confirmed. */
  const installed = new Map<string, Set<{ script: InitScript; identifier: Promise<unknown>; leaving: boolean }>>();

  function update({ sessionId, type }: AttachedTarget): Promise<unknown> {
    const scripts = type === 'worker' ? [] : wanted();
    const present = installed.get(sessionId) ?? new Set();
    if (scripts.length > 0) installed.set(sessionId, present);
    const staying = [...present].filter(({ leaving }) => !leaving);
    const removals = staying
      .filter(({ script }) => !scripts.includes(script))
      .map(async (entry) => {
        entry.leaving = true;
        await router.send(sessionId, 'Page.removeScriptToEvaluateOnNewDocument', Object(await entry.identifier));
        present.delete(entry);
      });
    const additions = scripts
      .filter((script) => !staying.some((entry) => entry.script === script))
      .map((script) => {
        const source = programOf(script);
        const identifier = router.send(sessionId, 'Page.addScriptToEvaluateOnNewDocument', { source });
        present.add({ script, identifier, leaving: false });
        return identifier;
      });
    return Promise.allSettled([...removals, ...additions]);
  }

  router.targets.onAttached(update);
  router.onSessionEnded((sessionId) => installed.delete(sessionId));

  return {
    updateAll: () => Promise.all(router.targets.all().map(update)),
    /** Whether a script may have run in a document of that origin which has just appeared in the page. */
    mayHaveRun: (pageId: string | undefined, origin: string) =>
      installed.size > 0 &&
      (pageId ? router.targets.inPage(pageId) : router.targets.all()).some(({ sessionId }) =>
        [...(installed.get(sessionId) ?? [])].some(({ script }) => script.origin === origin),
      ),
  };
}
