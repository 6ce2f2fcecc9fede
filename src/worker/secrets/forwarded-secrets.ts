import type { Request } from 'playwright-core';
import { onEachContext } from '../session/each-context.ts';
import type { SessionDeps } from '../session/feature.ts';
import { pageOf } from '../session/request-page.ts';
import type { Secret } from './known-secrets.ts';
import { covers, siteOf } from './sites.ts';

/** A form may send a secret to another site, which can then display it. The secret is masked on that site too. */
export function followSecrets({ host, tabs, views }: SessionDeps): void {
  const { secrets } = host.masker;
  const carried = new WeakMap<Request, Secret[]>();
  /** For each tab, the address that its page last asked to go to. Any other was the agent's or a person's choice. */
  const askedByPage = new WeakMap<object, string>();

  function carriedBy(request: Request): Secret[] {
    const earlier = request.redirectedFrom();
    // Where a sign-in redirects to has been told who signed in, but has the secret only if the request still carries it.
    const candidates = earlier ? (carried.get(earlier) ?? []) : typedInSender(request);
    if (candidates.length === 0) return [];
    const sent = `${request.url()}\n${request.postData() ?? ''}`;
    const found = secrets.of(candidates.map(({ site }) => site)).filter((secret) => secret.find(sent).length > 0);
    return found.filter(({ value }) => candidates.some((candidate) => candidate.value === value));
  }

  function typedInSender(request: Request): Secret[] {
    const page = pageOf(request);
    const isChosen = request.isNavigationRequest() && request.method() === 'GET';
    if (page && isChosen && request.frame() === page.mainFrame() && askedByPage.get(page) !== request.url()) return [];
    const senders = views
      .documents()
      .filter((document) => document.hasSecretField && (!page || document.page === page));
    if (senders.length === 0) return [];
    views.rememberTypedSecrets();
    return secrets.of(senders.map(({ site }) => site));
  }

  tabs.onOpened(({ cdp, page, loading }) => {
    cdp.on('Page.frameRequestedNavigation', ({ frameId, url }) => {
      if (frameId === loading.mainFrameId) askedByPage.set(page, url.replace(/#.*/, ''));
    });
  });
  onEachContext(tabs, (context) => {
    context.on('request', (request) => {
      const found = carriedBy(request);
      if (found.length === 0) return;
      carried.set(request, found);
      const site = siteOf(request.url());
      for (const secret of found) if (!covers(secret.site, site)) secrets.add({ ...secret, site });
    });
  });
}
