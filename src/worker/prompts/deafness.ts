import { within } from '../../base/waiting.ts';
import type { Tab } from '../session/tab.ts';
import type { PageView } from '../view/page-view.ts';

const PROBE_MS = 3000;

/**
 * Chromium drops all input to a page that one of its own dialogs covers, and no protocol tells of that. So the mouse is
 * moved to where it is, to learn whether the document under it hears. A page that does not answer is not called deaf.
 */
export async function isDeaf(tab: Tab, view: PageView): Promise<boolean> {
  async function probe() {
    const inDocument = (await view.at(tab.mouse))?.callInFrame ?? view.call;
    await inDocument('listenForMouse');
    await tab.page.mouse.move(tab.mouse.x, tab.mouse.y);
    return !(await inDocument('heardMouse'));
  }
  const missed = () => within(probe(), PROBE_MS, () => new Error('No answer')).catch(() => false);
  // A tab also misses a move just as another takes the screen from it.
  return (await missed()) && missed();
}
