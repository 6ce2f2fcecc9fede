import { createListeners } from '../../base/listeners.ts';

/** A page, or a frame or worker that has a session of its own, as the first client attached to it. */
export interface AttachedTarget {
  sessionId: string;
  type: string;
  /** The target id of the page that it is, or is in. That is also the id of the page's main frame. */
  pageId: string;
  /** The page that opened that page. */
  openerId?: string;
  contextId?: string;
}

interface Attached {
  sessionId: string;
  targetInfo: { type: string; targetId: string; openerId?: string; browserContextId?: string };
}

/**
 * The sessions that Playwright attaches by itself. A new target waits for Playwright, so what a listener sends to it
 * comes before its first request and its first script.
 */
export function createAttachedTargets() {
  const targets = new Map<string, AttachedTarget>();
  const listeners = createListeners<AttachedTarget>();

  return {
    all: () => [...targets.values()],
    /** The page's own comes first. */
    inPage: (pageId: string) => [...targets.values()].filter((target) => target.pageId === pageId),
    onAttached: listeners.add,
    forget: (sessionId: string) => void targets.delete(sessionId),

    noteAttached({ sessionId: parentId, params }: { sessionId?: string; params?: object }): void {
      const { sessionId, targetInfo } = params as Attached;
      const { type, targetId, openerId, browserContextId: contextId } = targetInfo;
      const page = parentId === undefined && type === 'page' ? { pageId: targetId, openerId, contextId } : undefined;
      const place = page ?? targets.get(parentId ?? '');
      if (!place || !/^(page|iframe|worker)$/.test(type)) return;
      const target = { ...place, sessionId, type };
      targets.set(sessionId, target);
      listeners.emit(target);
    },
  };
}
