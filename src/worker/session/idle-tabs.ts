import type { SessionDeps } from './feature.ts';
import type { Tab } from './tab.ts';
import { guardsUnsavedWork } from './unsaved-work.ts';

const MAX_SWEEP_INTERVAL_MS = 60_000;

/** Closes background tabs that nobody uses. A seat's current tab, the one on the screen and one with unsaved work stay. */
export function closeIdleTabs({ context, host, tabs, seats, notices, views }: SessionDeps) {
  const idleMs = host.spec.limits.idleTabMs;
  if (idleMs <= 0) return;
  tabs.onOpened((tab) => {
    // A person's use shows only as navigation.
    tab.page.on('domcontentloaded', () => {
      tab.lastUsedAt = Date.now();
    });
  });
  function isIdle(tab: Tab): boolean {
    const inUse = tab === tabs.front() || seats.isHeld(tab) || tab.queue.busy || tab.dialog;
    return !inUse && host.takeover.mode === 'none' && Date.now() - tab.lastUsedAt >= idleMs;
  }
  const sweep = async () => {
    for (const tab of tabs.list()) {
      // A call may take the tab while its page is asked.
      if (!isIdle(tab) || (await guardsUnsavedWork(views, tab)) || !isIdle(tab)) continue;
      notices.add(`Tab ${tab.id} was closed, unused for longer than browser.idle_tab_timeout.`);
      tabs.close(tab).catch(() => {});
    }
  };
  const timer = setInterval(sweep, Math.min(idleMs / 2, MAX_SWEEP_INTERVAL_MS)).unref();
  context.on('close', () => clearInterval(timer));
}
