import { ask, type PageDocument } from './documents.ts';

interface SerializedNode {
  value?: { backendNodeId?: number; shadowRoot?: { value?: { backendNodeId?: number; mode?: string } } | null };
}

const CLICKS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu']);

let lastGroup = 0;

/**
 * Finds the closed shadow roots and click handlers of the elements that the last walk met for the first time, and
 * tells the walker. Says whether a new walk would differ.
 */
export async function probe(document: PageDocument): Promise<boolean> {
  const { cdp, uniqueId: uniqueContextId, contextId: executionContextId } = document;
  const objectGroup = `probe-${++lastGroup}`;

  async function clickableNodes(): Promise<Set<number | undefined>> {
    // Outside an object group the listeners come without their functions, which is far quicker.
    const { objectId = '' } = (await cdp.send('Runtime.evaluate', { expression: 'document', uniqueContextId })).result;
    const { listeners } = await cdp.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true });
    cdp.send('Runtime.releaseObject', { objectId }).catch(() => {});
    return new Set(listeners.filter(({ type }) => CLICKS.has(type)).map(({ backendNodeId }) => backendNodeId));
  }

  try {
    const [{ result }, clickable] = await Promise.all([
      cdp.send('Runtime.evaluate', {
        expression: 'wheelhouse.takeUnprobed()',
        uniqueContextId,
        objectGroup,
        serializationOptions: {
          serialization: 'deep',
          additionalParameters: { includeShadowTree: 'all', maxNodeDepth: 0 as unknown as string },
        },
      }),
      clickableNodes(),
    ]);
    const nodes: SerializedNode[] = result.deepSerializedValue?.value ?? [];
    const places = nodes.flatMap(({ value }, place) => (clickable.has(value?.backendNodeId) ? [place] : []));
    const closed = nodes.map(({ value }) => value?.shadowRoot?.value).filter((root) => root?.mode === 'closed');
    if (places.length + closed.length === 0) return false;
    const roots = await Promise.all(
      closed.map((root) =>
        cdp.send('DOM.resolveNode', { backendNodeId: root?.backendNodeId, executionContextId, objectGroup }),
      ),
    );
    const learned = await cdp.send('Runtime.callFunctionOn', {
      functionDeclaration: 'function (places, ...roots) { return wheelhouse.learn(this, places, roots); }',
      objectId: result.objectId,
      arguments: [{ value: places }, ...roots.map(({ object }) => ({ objectId: object.objectId }))],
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
