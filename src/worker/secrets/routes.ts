import type { Page, Request } from 'playwright-core';
import { onEachContext } from '../session/each-context.ts';
import type { SessionDeps } from '../session/feature.ts';
import { pageOf } from '../session/request-page.ts';
import type { PageDocument } from '../view/documents.ts';

const NOTICE =
  'Routes do not apply to a page that holds a secret: a mocked request failed, or went without your headers.';

const withoutFragment = (address: string) => address.replace(/#.*/s, '');

const opensPage = (request: Request) =>
  request.isNavigationRequest() && (!pageOf(request) || !request.frame().parentFrame());

/**
 * Returns the function that decides whether an agent's route may handle a request. A route can serve a script or
 * redirect a form, so the document that it serves is exposed, and it may not serve one that holds a secret.
 */
export function createRouteGuard({ host, tabs, views, notices }: SessionDeps): (request: Request) => boolean {
  const { separation } = views;
  /** The addresses of pages that a route has handled, until they are requested anew. */
  const routedPages = new Set<string>();
  /**
   * The tabs whose next page has been requested. Chromium may report that page's first requests before the page itself,
   * so one that a route handles meanwhile counts against it.
   */
  const arriving = new WeakMap<Page, { request: Request; routed: boolean }>();

  function documentsBehind(request: Request): PageDocument[] {
    const page = pageOf(request);
    if (page) return separation.inTab(page);
    const origin = URL.parse(request.serviceWorker()?.url() ?? request.url())?.origin;
    return views.documents().filter((document) => document.origin === origin);
  }

  /** A new page that is fetched with no secret in its address takes nothing from the one before. */
  function leavesSecretsBehind(request: Request): boolean {
    const address = request.url();
    return request.method() === 'GET' && host.masker.secrets.all().every(({ find }) => find(address).length === 0);
  }

  function exposeRequester(request: Request, behind: PageDocument[]): void {
    separation.expose(behind, 'route');
    const page = pageOf(request);
    const next = page && arriving.get(page);
    if (next) next.routed = true;
  }

  onEachContext(tabs, (context) => {
    context.on('request', (request) => {
      if (routedPages.size > 0 && request.isNavigationRequest()) routedPages.delete(withoutFragment(request.url()));
      const page = opensPage(request) && pageOf(request);
      if (page) arriving.set(page, { request, routed: arriving.get(page)?.routed ?? false });
    });
    context.on('requestfailed', (request) => {
      const page = pageOf(request);
      if (page && arriving.get(page)?.request === request) arriving.delete(page);
    });
  });
  views.onDocument((document) => {
    const { page, isTop, url } = document;
    if (routedPages.has(withoutFragment(url)) || (isTop && arriving.get(page)?.routed)) {
      separation.expose([document], 'route');
    }
    if (isTop) arriving.delete(page);
  });

  return (request) => {
    const behind = documentsBehind(request);
    const isPage = opensPage(request);
    const meetsSecret = behind.some(({ holdsSecret }) => holdsSecret) && !(isPage && leavesSecretsBehind(request));
    if (meetsSecret || host.takeover.mode === 'private') {
      notices.add(NOTICE);
      return false;
    }
    if (isPage) routedPages.add(withoutFragment(request.url()));
    else exposeRequester(request, behind);
    return true;
  };
}
