import { parkPointer } from '../processes/park-pointer.ts';
import type { Feature } from './feature.ts';
import type { Tab } from './tab.ts';

/** How long after its last call a tab behind another is still drawn. Drawing an animation takes CPU. */
const DRAWN_FOR_MS = 300_000;

/** Keeps the tab of one agent working while another agent's tab has the screen. */
export const sideBySide: Feature = async ({ context, host, tabs, seats }) => {
  const drawn = new Set<Tab>();
  let timer: NodeJS.Timeout | undefined;

  /** Chromium holds back the animation frames of a page that nobody draws. A capture, however small, draws it. */
  function update(): void {
    for (const tab of tabs.list()) {
      const wanted = tab !== tabs.front() && seats.isHeld(tab) && Date.now() - tab.lastUsedAt < DRAWN_FOR_MS;
      if (wanted === drawn.has(tab) || tab.unloaded) continue;
      drawn[wanted ? 'add' : 'delete'](tab);
      const change = wanted
        ? tab.cdp.send('Page.startScreencast', { maxWidth: 16, maxHeight: 16, everyNthFrame: 1_000_000 })
        : tab.cdp.send('Page.stopScreencast');
      change.catch(() => {});
    }
    clearTimeout(timer);
    if (drawn.size > 0) timer = setTimeout(update, DRAWN_FOR_MS / 10).unref();
  }

  // The seat that opened a tab selects it a moment later, and its earlier tab then needs no drawing.
  tabs.onFrontChanged(() => setImmediate(update));
  tabs.onClosed((tab) => drawn.delete(tab));

  if (host.spec.headless) return [];
  const stopFollowing = host.takeover.onChange((mode) => {
    if (mode === 'none') void parkPointer(host.spec);
  });
  context.once('close', stopFollowing);
  // A person keeps the wheel through a restart of Chromium.
  if (host.takeover.mode === 'none') await parkPointer(host.spec);
  return [];
};
