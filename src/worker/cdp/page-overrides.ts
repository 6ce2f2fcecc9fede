import type { CdpRouter } from './router.ts';

// The override only applies with a throughput. 10 Mbit/s is the most that pages are told; it throttles nothing.
const ONLINE = {
  offline: false,
  latency: 0,
  downloadThroughput: 1_250_000,
  uploadThroughput: -1,
  connectionType: 'ethernet',
};

/** A sandbox has no network interface, which Chromium takes for being offline. */
export function appearOnline(router: CdpRouter, sessionId: string | undefined): void {
  router.send(sessionId, 'Network.overrideNetworkState', ONLINE).catch(() => undefined);
}

/**
 * Corrects two things that no flag can, in each page, frame and worker while it still waits for its client, and so
 * before its first script: being offline, and the locale. Without a language pack, Chromium formats numbers and dates
 * as en-US whatever its locale.
 */
export function overridePages(router: CdpRouter, locale: string | undefined): void {
  router.onEvent(({ method, params }) => {
    if (method !== 'Target.attachedToTarget') return;
    const { sessionId, targetInfo } = params as { sessionId: string; targetInfo: { type: string } };
    if (!/page|iframe|worker/.test(targetInfo.type)) return;
    appearOnline(router, sessionId);
    if (!locale) return;
    router
      .send(sessionId, 'Emulation.setLocaleOverride', { locale: locale.replaceAll('-', '_') })
      .catch(() => undefined);
  });
}
