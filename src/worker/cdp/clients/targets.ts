import { WEB_ADDRESS } from './browser-frames.ts';
import { CdpError, noSuchSession, type Params, type TargetInfo } from './messages.ts';
import { createWorlds, type Worlds } from './worlds.ts';

export interface ClientSession {
  /** Absent for the client's first session. */
  id: string | undefined;
  parent?: ClientSession;
  targetId: string;
  type: string;
  /** The target id of the page that it is, or is inside. */
  pageId?: string;
  worlds: Worlds;
}

const WEB_TYPES = ['page', 'tab', 'iframe', 'worker', 'service_worker', 'shared_worker'];

export type Targets = ReturnType<typeof createTargets>;

/**
 * Which targets one client may see, and its sessions on them. `hidden` are the pages in which a secret was typed or is
 * shown. While there are any, so is whatever may be theirs: their popups, workers that serve several pages, and frames
 * and workers that were not found inside another page.
 */
export function createTargets(hidden: Set<string>, browserFrames: ReadonlySet<unknown>) {
  const known = new Map<string, TargetInfo>();
  const sessions = new Map<string | undefined, ClientSession>();
  const insideVisiblePage = new Set<string>();
  sessions.set(undefined, { id: undefined, targetId: '', type: 'browser', worlds: createWorlds() });

  function isVisible({ targetId, type, url, openerId, parentId }: TargetInfo): boolean {
    if (type === 'browser') return true;
    const parent = known.get(parentId ?? '');
    if (type === 'iframe' && (browserFrames.has(targetId) || (parent && !isVisible(parent)))) return false;
    if (openerId && hidden.has(openerId)) hidden.add(targetId);
    if (hidden.has(targetId) || !WEB_TYPES.includes(type) || !WEB_ADDRESS.test(url)) return false;
    return hidden.size === 0 || type === 'page' || type === 'tab' || insideVisiblePage.has(targetId);
  }

  function pageAround(targetId: string | undefined): string | undefined {
    const info = known.get(targetId ?? '');
    return info && (info.type === 'page' ? info.targetId : pageAround(info.parentId));
  }

  function withDescendants(session: ClientSession): ClientSession[] {
    return [session, ...[...sessions.values()].filter(({ parent }) => parent === session).flatMap(withDescendants)];
  }

  return {
    isVisible,
    sessionCount: () => sessions.size,
    pageCount: () => [...known.values()].filter(({ type }) => type === 'page').length,
    find: (sessionId: string | undefined) => sessions.get(sessionId),
    sessionsOn: (targetId: string) => [...sessions.values()].filter((session) => session.targetId === targetId),
    isHiddenPage: (targetId: string) => hidden.has(targetId),

    /** A `tab` target repeats its page's address and title, and does not say which page that is. */
    shown: (info: TargetInfo): TargetInfo =>
      info.type === 'tab' && hidden.size > 0 ? { ...info, url: 'about:blank', title: '' } : info,

    session(sessionId: string | undefined): ClientSession {
      const session = sessions.get(sessionId);
      if (session) return session;
      throw noSuchSession();
    },

    /** A target that is hidden gets Chromium's answer for one that does not exist. */
    require({ targetId }: Params): TargetInfo {
      const info = known.get(String(targetId));
      if (info && isVisible(info)) return info;
      throw new CdpError('No target with given id found', -32_602);
    },

    note(info: TargetInfo): void {
      known.set(info.targetId, info);
      // A popup of a hidden page stays hidden after its opener has closed.
      isVisible(info);
    },

    forget(targetId: string): void {
      known.delete(targetId);
      insideVisiblePage.delete(targetId);
    },

    /** Undefined if the client may not have the session. */
    attach(parent: ClientSession, id: string, info: TargetInfo): ClientSession | undefined {
      const { targetId, type } = info;
      if (parent.pageId && (type === 'iframe' || type === 'worker')) insideVisiblePage.add(targetId);
      if (!isVisible(info)) return undefined;
      const pageId = type === 'page' ? targetId : (parent.pageId ?? pageAround(targetId));
      const session = { id, parent, targetId, type, pageId, worlds: createWorlds() };
      sessions.set(id, session);
      return session;
    },

    /** Returns the ids of the sessions that have ended with it. */
    detach(session: ClientSession): string[] {
      const ids = withDescendants(session).flatMap(({ id }) => id ?? []);
      for (const id of ids) sessions.delete(id);
      return ids;
    },
  };
}
