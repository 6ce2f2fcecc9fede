import type { Tab } from '../session/tab.ts';

const WORLD = 'wheelhouse-downloads';
const BINDING = 'onDownloadLink';

const LISTENER = `globalThis.navigation?.addEventListener('navigate', (event) => {
  if (event.downloadRequest !== null) globalThis.${BINDING}?.('');
})`;

/**
 * Calls `listener` when a page follows a link with a `download` attribute. Chromium shows no request for one, and
 * reports the download only once it has a name, by when the click that started it would have been answered.
 */
export function onDownloadLink({ cdp }: Tab, listener: () => void): void {
  // Without the Runtime domain, which would copy every console message, a binding reaches only present documents.
  const bind = () => cdp.send('Runtime.addBinding', { name: BINDING, executionContextName: WORLD }).catch(() => {});
  cdp.on('Runtime.bindingCalled', ({ name }) => name === BINDING && listener());
  cdp.on('Page.frameNavigated', bind);
  cdp
    .send('Page.addScriptToEvaluateOnNewDocument', { source: LISTENER, worldName: WORLD, runImmediately: true })
    .then(bind, () => {});
}
