import { within } from '../../base/waiting.ts';
import type { Tab } from './tab.ts';

const ANSWER_MS = 1000;

async function listensForUnload({ cdp }: Tab): Promise<boolean> {
  // Chromium lets only a page that has had input ask before it is left.
  const expression = 'navigator.userActivation.hasBeenActive ? window : null';
  const { objectId } = (await cdp.send('Runtime.evaluate', { expression })).result;
  if (!objectId) return false;
  const { listeners } = await cdp.send('DOMDebugger.getEventListeners', { objectId });
  cdp.send('Runtime.releaseObject', { objectId }).catch(() => {});
  return listeners.some(({ type }) => type === 'beforeunload');
}

/**
 * Whether the page may warn of unsaved work when it is left. Its handler is not run to find out, because handlers also
 * sign out and release locks.
 */
export async function guardsUnsavedWork(tab: Tab): Promise<boolean> {
  if (tab.dialog) return tab.dialog.type() === 'beforeunload';
  if (tab.unloaded || tab.crashed) return false;
  return within(listensForUnload(tab), ANSWER_MS, () => new Error('The page is busy.')).catch(() => false);
}
