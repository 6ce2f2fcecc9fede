import { takeoverOf } from '../takeover/state.ts';
import type { SessionDeps } from './feature.ts';

const MAX_SWEEP_INTERVAL_MS = 60_000;

/** Closes background tabs that nobody uses. A seat's current tab and the one on the screen stay. */
export function closeIdleTabs({ context, host, tabs, seats, notices }: SessionDeps) {
  const idleMs = host.spec.limits.idleTabMs;
  if (idleMs <= 0) return;
  tabs.onOpened((tab) => {
    // A person's use shows only as navigation.
    tab.page.on('domcontentloaded', () => {
      tab.lastUsedAt = Date.now();
    });
  });
  const sweep = () => {
    if (takeoverOf(host).mode !== 'none') return;
    for (const tab of tabs.list()) {
      const inUse = tab === tabs.front() || seats.isHeld(tab) || tab.queue.busy || tab.dialog;
      if (inUse || Date.now() - tab.lastUsedAt < idleMs) continue;
      notices.add(`Tab ${tab.id} was closed, unused for longer than browser.idle_tab_timeout.`);
      tabs.close(tab).catch(() => {});
    }
  };
  const timer = setInterval(sweep, Math.min(idleMs / 2, MAX_SWEEP_INTERVAL_MS)).unref();
  context.on('close', () => clearInterval(timer));
}
