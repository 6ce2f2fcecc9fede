import type { MeasuredElement } from '../../protocol/commands/performance.ts';
import type { PageDocument } from '../view/documents.ts';
import type { PageView } from '../view/page-view.ts';
import type { RpcResult } from '../walker/model.ts';

const OBJECT_GROUP = 'performance';
const IDENTIFY = 'function (key) { return wheelhouse.call(key, [["idOfNode", [this]]]); }';

async function idIn({ cdp, contextId, key }: PageDocument, backendNodeId: number): Promise<number | undefined> {
  const { object } = await cdp.send('DOM.resolveNode', {
    backendNodeId,
    executionContextId: contextId,
    objectGroup: OBJECT_GROUP,
  });
  const { result } = await cdp.send('Runtime.callFunctionOn', {
    functionDeclaration: IDENTIFY,
    objectId: object.objectId,
    arguments: [{ value: String(key) }],
    awaitPromise: true,
  });
  const [answer]: [RpcResult] = JSON.parse(String(result.value));
  return 'value' in answer && typeof answer.value === 'number' ? answer.value : undefined;
}

/** Gives each element that is still on the page its role, its name and a ref. */
export async function nameElements(view: PageView, elements: MeasuredElement[], signal: AbortSignal): Promise<void> {
  const main = await view.document();
  // A ref into a frame works only once the frame's place is known.
  const documents = [main, ...view.documents().filter(({ cdp, owner }) => cdp === main.cdp && owner)];

  async function name(element: MeasuredElement, node: number): Promise<void> {
    for (const document of documents) {
      const id = await idIn(document, node);
      if (id === undefined) continue;
      const { ref, shown } = await view.resolve(view.refs.of({ document, id }), { signal, waitMs: 0 });
      // For an element with no role, the tag and its id or class say more.
      Object.assign(element, { ref, name: shown.name }, shown.role !== 'generic' && { role: shown.role });
      return;
    }
  }

  await Promise.allSettled(elements.map((element) => element.node && name(element, element.node)));
  main.cdp.send('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP }).catch(() => {});
}
