import { randomUUID } from 'node:crypto';
import type { CDPSession } from 'playwright-core';
import type { Tab } from '../session/tab.ts';
import { staleRef } from '../view/documents.ts';
import type { Target } from '../view/page-view.ts';

/** Where a script runs: the page's own world of one document. */
export interface ScriptScope {
  cdp: CDPSession;
  /** Absent for the main frame, which is CDP's default. */
  uniqueContextId: string | undefined;
  /** The target element as the page knows it, or else the window. */
  objectId: string;
  /** Every handle in this group is released with the scope. */
  objectGroup: string;
}

async function windowScope({ cdp }: Tab, objectGroup: string) {
  const { result } = await cdp.send('Runtime.evaluate', { expression: 'this', objectGroup });
  return { uniqueContextId: undefined, objectId: result.objectId };
}

async function elementScope({ element: { document, id } }: Target, objectGroup: string) {
  const { cdp, uniqueId } = document;
  const expression = `wheelhouse.elementOf(${id})`;
  const { result } = await cdp.send('Runtime.evaluate', { expression, uniqueContextId: uniqueId, objectGroup });
  if (result.subtype !== 'node') throw staleRef('removed');
  const { node } = await cdp.send('DOM.describeNode', { objectId: result.objectId });
  const { object } = await cdp.send('DOM.resolveNode', { backendNodeId: node.backendNodeId, objectGroup });
  return { uniqueContextId: document.pageWorldId(), objectId: object.objectId };
}

export async function inScriptScope<T>(
  tab: Tab,
  target: Target | undefined,
  work: (scope: ScriptScope) => Promise<T>,
): Promise<T> {
  const cdp = target?.element.document.cdp ?? tab.cdp;
  const objectGroup = randomUUID();
  try {
    const { uniqueContextId, objectId } = await (target
      ? elementScope(target, objectGroup)
      : windowScope(tab, objectGroup));
    if (!objectId) throw staleRef('navigated');
    return await work({ cdp, uniqueContextId, objectId, objectGroup });
  } finally {
    cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
  }
}
