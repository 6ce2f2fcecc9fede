import { within } from '../../base/waiting.ts';
import type { PageDocument } from '../view/documents.ts';
import type { PageViews } from '../view/page-view.ts';
import type { Tab } from './tab.ts';

const ANSWER_MS = 1000;

async function listensForUnload({ cdp, pageWorldId }: PageDocument): Promise<boolean> {
  const uniqueContextId = pageWorldId();
  if (!uniqueContextId) return false;
  // Chromium lets only a page that has had input ask before it is left.
  const expression = 'navigator.userActivation.hasBeenActive ? window : null';
  const { objectId } = (await cdp.send('Runtime.evaluate', { expression, uniqueContextId })).result;
  if (!objectId) return false;
  const { listeners } = await cdp.send('DOMDebugger.getEventListeners', { objectId });
  cdp.send('Runtime.releaseObject', { objectId }).catch(() => {});
  return listeners.some(({ type }) => type === 'beforeunload');
}

/**
 * Whether the page or one of its frames may warn of unsaved work when it is left. True if one is too busy to say. A
 * handler is not run to find out, because handlers also sign out and release locks.
 */
export async function guardsUnsavedWork(views: PageViews, tab: Tab): Promise<boolean> {
  if (tab.dialog) return tab.dialog.type() === 'beforeunload';
  if (tab.unloaded || tab.crashed) return false;
  const asks = (document: PageDocument) =>
    within(listensForUnload(document), ANSWER_MS, () => new Error('The page is busy.')).catch(() => !document.gone);
  return (await Promise.all(views.of(tab.page).documents().map(asks))).includes(true);
}
