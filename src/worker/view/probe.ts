import { ask, type PageDocument } from './documents.ts';

interface SerializedNode {
  value?: {
    nodeType: number;
    backendNodeId?: number;
    shadowRoot?: { value?: { backendNodeId?: number; mode?: string } } | null;
  };
}

const ELEMENT_NODE = 1;
const CLICKS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu']);
const WHEELS = new Set(['wheel', 'mousewheel']);

/** Each round opens one more level of closed roots. */
const MAX_ROUNDS = 6;

let lastGroup = 0;

/**
 * Finds the closed shadow roots and the click and wheel handlers of the elements that the last walk met for the first time, and
 * tells the walker. Says whether a new walk would differ.
 */
async function probe(document: PageDocument): Promise<boolean> {
  const { cdp, uniqueId: uniqueContextId, contextId: executionContextId } = document;
  const objectGroup = `probe-${++lastGroup}`;

  // Asked in the page's own world, root by root: mixing worlds, as `pierce` does, crashes the renderer later on.
  async function listenersIn({ value }: SerializedNode) {
    // Outside an object group the listeners come without their functions, which is far quicker.
    const { objectId = '' } = (await cdp.send('DOM.resolveNode', { backendNodeId: value?.backendNodeId })).object;
    const { listeners } = await cdp.send('DOMDebugger.getEventListeners', { objectId, depth: -1 });
    cdp.send('Runtime.releaseObject', { objectId }).catch(() => {});
    return listeners;
  }

  try {
    const { result } = await cdp.send('Runtime.evaluate', {
      expression: 'wheelhouse.takeUnprobed()',
      uniqueContextId,
      objectGroup,
      serializationOptions: {
        serialization: 'deep',
        // Playwright types these as strings, but Chromium wants a number.
        additionalParameters: { includeShadowTree: 'all', maxNodeDepth: 0 as unknown as string },
      },
    });
    const nodes: SerializedNode[] = result.deepSerializedValue?.value ?? [];
    const scopes = nodes.filter(({ value }) => value?.nodeType !== ELEMENT_NODE);
    const listeners = (await Promise.all(scopes.map((scope) => listenersIn(scope).catch(() => [])))).flat();
    const placesListeningFor = (types: Set<string>) => {
      const ids = new Set(listeners.filter(({ type }) => types.has(type)).map(({ backendNodeId }) => backendNodeId));
      return nodes.flatMap(({ value }, place) =>
        value?.nodeType === ELEMENT_NODE && ids.has(value.backendNodeId) ? [place] : [],
      );
    };
    const [clicks, wheels] = [placesListeningFor(CLICKS), placesListeningFor(WHEELS)];
    const closed = nodes.map(({ value }) => value?.shadowRoot?.value).filter((root) => root?.mode === 'closed');
    if (clicks.length + wheels.length + closed.length === 0) return false;
    const roots = await Promise.all(
      closed.map((root) =>
        cdp.send('DOM.resolveNode', { backendNodeId: root?.backendNodeId, executionContextId, objectGroup }),
      ),
    );
    const learned = await cdp.send('Runtime.callFunctionOn', {
      functionDeclaration:
        'function (clicks, wheels, ...roots) { return wheelhouse.learn(this, clicks, wheels, roots); }',
      objectId: result.objectId,
      arguments: [{ value: clicks }, { value: wheels }, ...roots.map(({ object }) => ({ objectId: object.objectId }))],
    });
    return learned.result.value === true;
  } catch (error) {
    // If the document has gone, this says so in the usual way.
    await ask(document, 'stillDrawn', []);
    throw error;
  } finally {
    cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(() => {});
  }
}

/** Repeats a query for as long as probing the elements that it met finds something new. */
export async function withProbing<Answer extends { unprobed?: boolean } | undefined>(
  document: PageDocument,
  question: (first: boolean) => Promise<Answer>,
): Promise<Answer> {
  let answer = await question(true);
  for (let round = 0; round < MAX_ROUNDS && answer?.unprobed && (await probe(document)); round++) {
    answer = await question(false);
  }
  return answer;
}
