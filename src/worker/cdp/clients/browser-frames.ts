import type { CdpRouter } from '../router.ts';

/** Chromium's own pages, such as the print preview and the PDF viewer, have rights that no site has. */
export const WEB_ADDRESS = /^($|(https?|about|data|blob|chrome-error):)/;

/**
 * The frames that are loading one of Chromium's own pages. Such a frame's target has no address yet when it is offered
 * to a client, which could then put a script into it. The worker's own sessions have heard its navigation begin.
 */
export function watchBrowserFrames(router: CdpRouter): ReadonlySet<unknown> {
  const frames = new Set<unknown>();
  router.onEvent(({ method, params = {} }) => {
    if (method === 'Page.frameDetached' && params.reason === 'remove') frames.delete(params.frameId);
    if (method !== 'Page.frameStartedNavigating') return;
    frames[WEB_ADDRESS.test(String(params.url)) ? 'delete' : 'add'](params.frameId);
  });
  return frames;
}
