import type { WorkerSpec } from '../../protocol/launch.ts';
import type { AttachedTarget } from '../cdp/attached-targets.ts';
import type { CdpRouter } from '../cdp/router.ts';
import type { Emulation } from '../session/emulation.ts';
import type { Notices } from '../session/notices.ts';
import type { Tab } from '../session/tab.ts';
import type { Tabs } from '../session/tabs.ts';
import { findDevice, hintHeaders, unknownDevice } from './devices.ts';
import { inForce, metricsOf, overridesOf, SET_TOUCH } from './overrides.ts';

/** Nothing says when a page has let go of a session that was detached. */
const DETACH_MS = 250;

type Evaluated = { result: { value?: unknown } };

export type Emulator = ReturnType<typeof createEmulator>;

/**
 * Keeps each tab's emulation in force.
 *
 * 1. Chromium emulates session by session, so a frame in another process gets the commands too.
 * 2. A popup gets its opener's emulation, and any other new tab the browser's default device, before its first request.
 * 3. The metrics go on the tab's own session, because a screenshot puts back those of the session that takes it.
 * 4. Touch and throttling end with any session of the page, as when a CDP client leaves, and are then set again.
 */
export function createEmulator(router: CdpRouter, tabs: Tabs, notices: Notices, spec: WorkerSpec) {
  const { targets } = router;
  /** By page id, for pages that are not yet tabs. */
  const inherited = new Map<string, Emulation>();
  const offline = new Set<string | undefined>();
  let timers: NodeJS.Timeout[] = [];

  const defaultDevice = spec.device ? findDevice(spec.device) : undefined;
  const byDefault: Emulation = defaultDevice ? { device: defaultDevice.name, viewport: null } : {};
  if (spec.device && !defaultDevice) {
    const { message, next } = unknownDevice(spec.device);
    notices.add(`The browser was started with a device that it does not emulate. ${message} ${next}`);
  }

  const idOf = (tab: Tab) => tab.loading.mainFrameId;
  const emulationOf = (pageId: string | undefined) =>
    tabs.list().find((tab) => idOf(tab) === pageId)?.emulation ?? inherited.get(pageId ?? '');

  function override({ sessionId, type }: AttachedTarget, emulation: Emulation, isWanted = (_method: string) => true) {
    const commands = overridesOf(emulation, offline.has(sessionId)).filter(
      ([method]) => isWanted(method) && (type !== 'worker' || method.startsWith('Network.')),
    );
    const sent = Promise.all(commands.map(([method, params]) => router.send(sessionId, method, params)));
    sent.catch(() => {});
    return sent;
  }

  function setMetrics(tab: Tab): Promise<unknown> {
    const metrics = metricsOf(tab.emulation, spec);
    tab.drawnScale = metrics?.scale;
    return metrics
      ? tab.cdp.send('Emulation.setDeviceMetricsOverride', metrics)
      : tab.cdp.send('Emulation.clearDeviceMetricsOverride');
  }

  /** Applies what `change` mentions, and notes it on the tab. */
  async function emulate(tab: Tab, { media, ...change }: Emulation): Promise<void> {
    const given: Emulation = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
    Object.assign(tab.emulation, given);
    const inTab = targets.inPage(idOf(tab));
    // A frame that is stuck must not hold the call up, so only the page is waited for.
    const [applied] = inTab.map((target) => override(target, given));
    const resizes = given.device !== undefined || given.viewport !== undefined;
    const early = resizes && inTab[0] && router.send(inTab[0].sessionId, 'Emulation.clearDeviceMetricsOverride');
    await Promise.all([applied, early, resizes && setMetrics(tab), media && tab.page.emulateMedia(media)]);
    if (media) tab.emulation.media = { ...tab.emulation.media, ...media };
  }

  const inForceIn = ({ pageId }: AttachedTarget) => inForce(emulationOf(pageId) ?? {});

  /** Setting touch makes the page forget a pressed mouse button, which ends a drag. So it is set only where it is lost. */
  async function restoreTouch(target: AttachedTarget): Promise<void> {
    const { device } = inForceIn(target);
    if (target.type === 'worker' || !device || !findDevice(device)?.hasTouch) return;
    const question = { expression: "matchMedia('(pointer: coarse)').matches", silent: true };
    const { result } = (await router.send(target.sessionId, 'Runtime.evaluate', question)) as Evaluated;
    if (result.value !== true) await override(target, inForceIn(target), (method) => method === SET_TOUCH);
  }

  function restore(): void {
    for (const target of targets.all()) {
      void override(target, inForceIn(target), (method) => method !== SET_TOUCH);
      restoreTouch(target).catch(() => {});
    }
  }

  function restoreSoon(): void {
    for (const timer of timers) clearTimeout(timer);
    const isEmulating = tabs.list().some(({ emulation }) => Object.keys(inForce(emulation)).length > 0);
    timers = isEmulating ? [0, DETACH_MS].map((ms) => setTimeout(restore, ms).unref()) : [];
  }

  /** Chromium has chosen the client hints of a link's first request by the time that its new tab can be told anything. */
  function correctFirstHints(sessionId: string, deviceName: string): void {
    const device = findDevice(deviceName);
    const setHeaders = (headers: object) =>
      router.send(sessionId, 'Network.setExtraHTTPHeaders', { headers }).catch(() => {});
    if (device) void setHeaders(hintHeaders(device));
    const stop = router.onEvent((event) => {
      const hasEnded = event.method === 'Target.detachedFromTarget' && event.params?.sessionId === sessionId;
      if (!hasEnded && (event.method !== 'Page.frameNavigated' || event.sessionId !== sessionId)) return;
      stop();
      void setHeaders({});
    });
  }

  targets.onAttached((target) => {
    const { type, pageId, openerId, sessionId } = target;
    if (type === 'page') {
      const { media: _, ...emulation } = emulationOf(openerId) ?? byDefault;
      // A popup may have a size of its own, unless a device dictates it.
      inherited.set(pageId, emulation.device ? emulation : { ...emulation, viewport: undefined });
      const metrics = emulation.device && metricsOf(emulation, spec);
      if (metrics) router.send(sessionId, 'Emulation.setDeviceMetricsOverride', metrics).catch(() => {});
      if (openerId && emulation.device) correctFirstHints(sessionId, emulation.device);
    }
    void override(target, inForceIn(target));
  });

  tabs.onOpened((tab) => {
    const emulation = inherited.get(idOf(tab));
    if (!emulation) return void emulate(tab, byDefault).catch(() => {});
    tab.emulation = { ...emulation };
    if (emulation.device) setMetrics(tab).catch(() => {});
  });

  router.onSessionEnded((sessionId) => {
    offline.delete(sessionId);
    for (const pageId of inherited.keys()) if (targets.inPage(pageId).length === 0) inherited.delete(pageId);
    restoreSoon();
  });
  router.onCommand(({ sessionId, method, params }) => {
    if (method === 'Network.emulateNetworkConditions') offline[params?.offline ? 'add' : 'delete'](sessionId);
    else if (method !== 'Network.disable') return;
    restore();
  });

  // Mouse events are in pixels of the page as it is drawn, and drag events are not. Playwright sends both from one point.
  router.adjustCommands(({ sessionId, method, params }) => {
    if (method !== 'Input.dispatchMouseEvent') return params;
    const isItsOwn = (tab: Tab) => targets.inPage(idOf(tab)).some((target) => target.sessionId === sessionId);
    const scale = tabs.list().find((tab) => tab.drawnScale && isItsOwn(tab))?.drawnScale;
    return scale ? { ...params, x: Number(params?.x) * scale, y: Number(params?.y) * scale } : params;
  });

  return { emulate };
}
