import { within } from '../../base/waiting.ts';
import { mouseOf } from '../emulation/screen-mapping.ts';
import type { Tab } from '../session/tab.ts';
import type { PageView } from '../view/page-view.ts';

const PROBE_MS = 3000;

/**
 * Chromium drops all input to a page that one of its own dialogs covers, and CDP does not report that. So this sends a
 * mouse move and asks whether the page received it. A page that does not answer counts as not blocked.
 */
export async function isInputBlocked(tab: Tab, view: PageView): Promise<boolean> {
  async function probe() {
    const inDocument = (await view.at(tab.mouse))?.callInFrame ?? view.call;
    await inDocument('listenForMouse');
    await mouseOf(tab).move(tab.mouse.x, tab.mouse.y);
    return !(await inDocument('receivedMouse'));
  }
  const missed = () => within(probe(), PROBE_MS, () => new Error('No answer')).catch(() => false);
  // A tab also misses a move while another tab is being brought to the front.
  return (await missed()) && missed();
}
