import type { CdpRouter } from '../cdp/router.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';

/** A session on one of a tab's processes or workers. It has no domain enabled between uses. */
export interface ScriptSession {
  send<Result>(method: string, params?: object): Promise<Result>;
  /** Returns the function that stops listening. */
  on<Params>(method: string, listener: (params: Params) => void): () => void;
  /** The only way to cancel a download that the session has begun. */
  detach(): void;
}

const MAX_TARGETS = 12;

// Sessions are kept, because a page goes offline for a moment when any of its sessions ends.
const kept = new WeakMap<Tab, Map<string, Promise<ScriptSession>>>();

async function attach(router: CdpRouter, tab: Tab, targetId: string, onEnded: () => void): Promise<ScriptSession> {
  const { sessionId } = await tab.cdp.send('Target.attachToTarget', { targetId, flatten: true });
  const stopListening = router.onSessionEnded((ended) => ended === sessionId && forget());
  function forget(): void {
    stopListening();
    tab.page.off('close', forget);
    onEnded();
  }
  tab.page.on('close', forget);
  return {
    send: (method, params) => router.send(sessionId, method, params) as Promise<never>,
    on: (method, listener) =>
      router.onEvent((event) => {
        if (event.sessionId === sessionId && event.method === method) listener(event.params as never);
      }),
    detach: () => void tab.cdp.send('Target.detachFromTarget', { sessionId }).catch(() => {}),
  };
}

export function sessionOn(router: CdpRouter, tab: Tab, targetId: string): Promise<ScriptSession> {
  const sessions = kept.get(tab) ?? new Map<string, Promise<ScriptSession>>();
  kept.set(tab, sessions);
  const session = sessions.get(targetId) ?? attach(router, tab, targetId, () => sessions.delete(targetId));
  sessions.set(targetId, session);
  session.catch(() => sessions.delete(targetId));
  return session;
}

/** The tab's workers, and its frames that run in other processes. */
export async function innerTargets({ views }: SessionDeps, tab: Tab) {
  const frameSessions = new Set(views.separation.inTab(tab.page).map(({ cdp }) => cdp));
  frameSessions.delete(tab.cdp);
  const workerUrls = tab.page.workers().map((worker) => worker.url());
  if (frameSessions.size + workerUrls.length === 0) return [];
  const [{ targetInfos }, ...frames] = await Promise.all([
    tab.cdp.send('Target.getTargets'),
    ...[...frameSessions].map((cdp) => cdp.send('Target.getTargetInfo').catch(() => undefined)),
  ]);
  const own = targetInfos.find(({ targetId }) => targetId === tab.loading.mainFrameId);
  const workers = targetInfos.filter(
    ({ type, url, browserContextId }) =>
      type === 'worker' && browserContextId === own?.browserContextId && workerUrls.includes(url),
  );
  return [...workers, ...frames.flatMap((frame) => frame?.targetInfo ?? [])].slice(0, MAX_TARGETS);
}
