import type { Request } from 'playwright-core';
import { onEachContext } from '../session/each-context.ts';
import type { SessionDeps } from '../session/feature.ts';
import { pageOf } from '../session/request-page.ts';
import type { PageDocument } from '../view/documents.ts';

const NOTICE =
  'Routes do not apply to a page that holds a secret: a mocked request failed, or went without your headers.';

const withoutFragment = (address: string) => address.replace(/#.*/s, '');

/**
 * Returns the function that decides whether an agent's route may handle a request. A route can serve a script or
 * redirect a form, so the document that it serves is exposed, and it may not serve one that holds a secret.
 */
export function createRouteGuard({ host, tabs, views, notices }: SessionDeps): (request: Request) => boolean {
  const { separation } = views;
  /** The addresses of pages that a route has handled, until they are requested anew. */
  const routedPages = new Set<string>();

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

  onEachContext(tabs, (context) => {
    context.on('request', (request) => {
      if (routedPages.size > 0 && request.isNavigationRequest()) routedPages.delete(withoutFragment(request.url()));
    });
  });
  views.onDocument((document) => {
    if (routedPages.has(withoutFragment(document.url))) separation.expose([document], 'route');
  });

  return (request) => {
    const behind = documentsBehind(request);
    const opensPage = request.isNavigationRequest() && (!pageOf(request) || !request.frame().parentFrame());
    const meetsSecret = behind.some(({ holdsSecret }) => holdsSecret) && !(opensPage && leavesSecretsBehind(request));
    if (meetsSecret || host.takeover.mode === 'private') {
      notices.add(NOTICE);
      return false;
    }
    if (opensPage) routedPages.add(withoutFragment(request.url()));
    else separation.expose(behind, 'route');
    return true;
  };
}
