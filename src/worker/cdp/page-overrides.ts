import type { CdpRouter } from './router.ts';

// The override only applies with a throughput. 10 Mbit/s is the most that pages are told; it throttles nothing.
const ONLINE = {
  offline: false,
  latency: 0,
  downloadThroughput: 1_250_000,
  uploadThroughput: -1,
  connectionType: 'ethernet',
};

/** Nothing says when a page has let go of a session that was detached. */
const DETACH_MS = 250;

const EMULATES_NETWORK = /^Network\.(emulateNetworkConditions|overrideNetworkState)$/;

/**
 * A sandbox has no network interface, which Chromium takes for being offline. The override belongs to a page's whole
 * process, and ends with any session in that process, as when a popup closes or a CDP client leaves. It is then set
 * again, except where an outage is being emulated. Returns the function to call for each new session.
 */
function keepOnline(router: CdpRouter) {
  const targetIds = new Map<string | undefined, string>();
  const offline = new Set<string | undefined>();
  let timers: NodeJS.Timeout[] = [];

  const appearOnline = (sessionId: string | undefined) =>
    router.send(sessionId, 'Network.overrideNetworkState', ONLINE).catch(() => undefined);

  function restore(): void {
    const done = new Set([...offline].map((sessionId) => targetIds.get(sessionId)));
    for (const [sessionId, targetId] of targetIds) {
      if (!done.has(targetId)) void appearOnline(sessionId);
      done.add(targetId);
    }
  }

  function restoreSoon(): void {
    for (const timer of timers) clearTimeout(timer);
    timers = [0, DETACH_MS].map((ms) => setTimeout(restore, ms).unref());
  }

  router.onSessionEnded((sessionId) => {
    offline.delete(sessionId);
    if (targetIds.delete(sessionId)) restoreSoon();
  });
  router.onCommand(({ sessionId, method = '', params }) => {
    if (method === 'Network.disable') restoreSoon();
    if (!EMULATES_NETWORK.test(method)) return;
    offline[params?.offline ? 'add' : 'delete'](sessionId);
    // Ending an emulated outage also ends the override.
    if (!params?.offline) void appearOnline(sessionId);
  });

  return (sessionId: string, targetId: string): void => {
    targetIds.set(sessionId, targetId);
    if (![...offline].some((other) => targetIds.get(other) === targetId)) void appearOnline(sessionId);
  };
}

/**
 * Corrects two things that no flag can, in each page, frame and worker while it still waits for its client, and so
 * before its first script: being offline, and the locale. Without a language pack, Chromium formats numbers and dates
 * as en-US whatever its locale.
 */
export function overridePages(router: CdpRouter, locale: string | undefined): void {
  const appearOnline = keepOnline(router);
  router.onEvent(({ method, params }) => {
    if (method !== 'Target.attachedToTarget') return;
    const { sessionId, targetInfo } = params as { sessionId: string; targetInfo: { type: string; targetId: string } };
    if (!/page|iframe|worker/.test(targetInfo.type)) return;
    appearOnline(sessionId, targetInfo.targetId);
    if (!locale) return;
    router
      .send(sessionId, 'Emulation.setLocaleOverride', { locale: locale.replaceAll('-', '_') })
      .catch(() => undefined);
  });
}
