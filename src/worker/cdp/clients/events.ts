import type { DownloadEvent } from '../../session/feature.ts';
import type { Connection } from './connection.ts';
import type { Params, TargetInfo } from './messages.ts';
import type { Stalls } from './stalls.ts';
import type { TabUse } from './tab-use.ts';
import type { ClientSession, Targets } from './targets.ts';

interface Deps {
  connection: Pick<Connection, 'send' | 'forgetSession'>;
  targets: Targets;
  tabUse: TabUse;
  stalls: Stalls;
  deliver(sessionId: string | undefined, method: string, params: Params): void;
}

/** Decides which of Chromium's events one client hears, and keeps its sessions in step with them. */
export function createEvents({ connection, targets, tabUse, stalls, deliver }: Deps) {
  const hearingDownloads = new Set<ClientSession>();
  const downloads = new Set<unknown>();

  /** A target that waits for this session would otherwise wait for ever. */
  function turnAway(parent: ClientSession | undefined, sessionId: string | undefined): void {
    connection.send(sessionId, 'Runtime.runIfWaitingForDebugger').catch(() => {});
    connection.send(parent?.id, 'Target.detachFromTarget', { sessionId }).catch(() => {});
  }

  function onAttached(parent: ClientSession, params: Params): Params | undefined {
    const [sessionId, info] = [String(params.sessionId), params.targetInfo as TargetInfo];
    const session = targets.attach(parent, sessionId, info);
    if (session) {
      if (params.waitingForDebugger) stalls.onWaiting(session, info);
      return { ...params, targetInfo: targets.shown(info) };
    }
    turnAway(parent, sessionId);
    // Puppeteer waits for the page of each tab that it has found, unless that tab goes.
    if (parent.type === 'tab') deliver(parent.parent?.id, 'Target.targetDestroyed', { targetId: parent.targetId });
    return undefined;
  }

  function end(session: ClientSession): void {
    hearingDownloads.delete(session);
    for (const id of targets.detach(session)) connection.forgetSession(id);
  }

  /** The parameters to pass on, if any. */
  function filter(on: ClientSession, method: string, params: Params): Params | undefined {
    switch (method) {
      case 'Target.attachedToTarget':
        return onAttached(on, params);
      case 'Target.detachedFromTarget': {
        const session = targets.find(String(params.sessionId));
        if (session) end(session);
        else connection.forgetSession(String(params.sessionId));
        return session && params;
      }
      case 'Target.targetCreated':
      case 'Target.targetInfoChanged': {
        const info = params.targetInfo as TargetInfo;
        return targets.isVisible(info) ? { targetInfo: targets.shown(info) } : undefined;
      }
      case 'Fetch.requestPaused':
      case 'Fetch.authRequired':
        stalls.onPaused(on, method, params);
        return params;
      // Playwright dismisses each dialog that its script does not listen for, in any tab.
      case 'Page.javascriptDialogOpening':
      case 'Page.javascriptDialogClosed':
        return tabUse.isOthers(on.pageId) ? undefined : params;
      default:
        return on.worlds.passes(method, params) ? params : undefined;
    }
  }

  return {
    onEvent(sessionId: string | undefined, method: string, params: Params): void {
      const on = targets.find(sessionId);
      const passed = on && filter(on, method, params);
      if (passed) deliver(sessionId, method, passed);
    },

    /** From a session of the worker's own that hears of every target, whatever the client has asked for. */
    onDiscovery(method: string, params: Params): void {
      if (method === 'Target.targetDestroyed') targets.forget(String(params.targetId));
      const info = params.targetInfo as TargetInfo | undefined;
      if (!info) return;
      targets.note(info);
      if (targets.isVisible(info)) return;
      for (const session of targets.sessionsOn(info.targetId)) {
        end(session);
        turnAway(session.parent, session.id);
        deliver(session.parent?.id, 'Target.detachedFromTarget', { sessionId: session.id, targetId: info.targetId });
      }
    },

    hearDownloads: (on: ClientSession, wanted: boolean) => void hearingDownloads[wanted ? 'add' : 'delete'](on),

    onDownload({ method, params }: DownloadEvent): void {
      const { guid, frameId, state } = params;
      const isOwn = typeof frameId === 'string' && !targets.isHiddenPage(frameId) && !tabUse.isOthers(frameId);
      if (isOwn) downloads.add(guid);
      if (!downloads.has(guid)) return;
      if (state === 'completed' || state === 'canceled') downloads.delete(guid);
      for (const { id } of hearingDownloads) deliver(id, method, params);
    },
  };
}
