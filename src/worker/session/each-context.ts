import type { BrowserContext } from 'playwright-core';
import type { Tabs } from './tabs.ts';

/** Calls `listener` once for each context that has a tab, now and later. */
export function onEachContext(tabs: Tabs, listener: (context: BrowserContext) => void): void {
  const seen = new WeakSet<BrowserContext>();
  tabs.onOpened(({ page }) => {
    if (seen.has(page.context())) return;
    seen.add(page.context());
    listener(page.context());
  });
}
