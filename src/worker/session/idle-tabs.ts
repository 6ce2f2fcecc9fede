import type { BrowserContext } from 'playwright-core';
import type { Notices } from './notices.ts';
import type { Seats } from './seats.ts';
import type { Tabs } from './tabs.ts';

const MAX_SWEEP_INTERVAL_MS = 60_000;

/** Closes background tabs that nobody has used for `idleMs`. A seat's current tab and the one on the screen stay. */
export function closeIdleTabs(context: BrowserContext, tabs: Tabs, seats: Seats, notices: Notices, idleMs: number) {
  if (idleMs <= 0) return;
  tabs.onOpened((tab) => {
    // A person's use shows only as navigation.
    tab.page.on('domcontentloaded', () => {
      tab.lastUsedAt = Date.now();
    });
  });
  const sweep = () => {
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
