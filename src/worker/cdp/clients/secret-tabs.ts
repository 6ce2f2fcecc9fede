import type { Page } from 'playwright-core';
import type { SessionDeps } from '../../session/feature.ts';
import type { Tab } from '../../session/tab.ts';
import type { PageDocument } from '../../view/documents.ts';

/**
 * Finds the tabs that a new CDP client must not see. A client can go back or reload and read what is sent again, so a
 * tab counts for as long as it is open, and not only while its page holds the secret.
 */
export function watchSecretTabs({ tabs, views }: SessionDeps) {
  const { separation } = views;
  const hadSecret = new WeakSet<Page>();
  const documents = new Set<PageDocument>();

  function noteSecrets(): void {
    for (const document of documents) {
      if (document.holdsSecret) hadSecret.add(document.page);
      if (document.gone) documents.delete(document);
    }
  }

  for (const document of views.documents()) documents.add(document);
  views.onDocument((document) => {
    noteSecrets();
    documents.add(document);
  });

  /** Asks the pages. The function that it gives also counts a secret that was typed meanwhile. */
  return async (): Promise<() => Tab[]> => {
    const open = views.documents();
    const holding = await Promise.all(open.map(separation.holdsSecret));
    const showing = open.filter((_, index) => holding[index]).map(({ page }) => page);
    return () => {
      noteSecrets();
      const pages = tabs.list().flatMap(({ page }) => (hadSecret.has(page) || showing.includes(page) ? page : []));
      const families = new Set(pages.map(separation.familyOf));
      return tabs.list().filter(({ page }) => families.has(separation.familyOf(page)));
    };
  };
}
