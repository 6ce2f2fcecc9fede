import type { Tab } from '../session/tab.ts';
import { WORLD } from '../view/frames.ts';

const BINDING = 'onDownloadLink';

const LISTENER = `globalThis.navigation?.addEventListener('navigate', (event) => {
  if (event.downloadRequest !== null) globalThis.${BINDING}?.('');
})`;

/**
 * Calls `listener` when a page follows a link with a `download` attribute. Chromium shows no request for one, and
 * reports the download only once it has a name, by when the click that started it would have been answered.
 */
export function onDownloadLink({ cdp }: Tab, listener: () => void): void {
  cdp.on('Runtime.bindingCalled', ({ name }) => name === BINDING && listener());
  // The walker's world serves, since each further one costs every document a context.
  cdp.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }).catch(() => {});
  cdp
    .send('Page.addScriptToEvaluateOnNewDocument', { source: LISTENER, worldName: WORLD, runImmediately: true })
    .catch(() => {});
}
