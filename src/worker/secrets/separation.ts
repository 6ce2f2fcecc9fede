import type { Page } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { createListeners } from '../../base/listeners.ts';
import { within } from '../../base/waiting.ts';
import { ask, type Exposure, type PageDocument } from '../view/documents.ts';
import type { KnownSecrets } from './known-secrets.ts';

/*
 * An agent's code and a secret never meet in one document. Masking cannot help once they have: a script can spell a
 * value in any way that it likes.
 *
 * 1. A document *holds a secret* from when the store or a person types one into it, or while it repeats a password.
 *    Scripts and raw CDP are refused there, and routes stand back.
 * 2. A document is *exposed* once a script, a route or a CDP session has reached it, because that may have left a
 *    listener. No secret is typed into its tab.
 * 3. A script reaches every document of its origin that it can get a window for: those in its own tab and in the tabs
 *    that opened it or that it opened. So both rules apply to all of them, and a document that appears among exposed
 *    ones is exposed too.
 * 4. Both states end with the document, so a reload is the way out of either.
 */

interface Deps {
  secrets: KnownSecrets;
  /** Of every open tab. */
  documents(): PageDocument[];
}

const PAGE_ANSWER_MS = 1000;
/** A shorter value may be on a page by chance, and would then bar scripts from it for good. */
const MIN_RECOGNIZED_LENGTH = 6;

const EXPOSED_BY: Record<Exposure, string> = {
  'reading script': 'a script of yours has run in it',
  script: 'a script of yours has run in it',
  'init script': 'an init script runs on its site',
  route: 'a route has answered or changed one of its requests',
  cdp: 'a raw CDP session has reached it',
  'cdp client': 'a client of the CDP endpoint has been able to reach it',
};

const WAYS_OUT: Partial<Record<Exposure, string>> = {
  'init script': 'Remove the script with browser_init_script, then reload',
  route: 'Remove the route with browser_unroute, then reload',
  'cdp client': 'Once no CDP client is connected, reload',
};

export type Separation = ReturnType<typeof createSeparation>;

export function createSeparation({ secrets, documents }: Deps) {
  /** Tabs that can reach each other through `window.open` share one object. */
  const families = new WeakMap<Page, object>();
  const lastTops = new WeakMap<Page, PageDocument>();
  const exposures = createListeners<PageDocument>();
  const secretsComing = createListeners<void>();

  const familyOf = (page: Page) => families.get(page) ?? page;
  const inTab = (page: Page) => documents().filter((document) => document.page === page);
  const inFamily = (page: Page) => documents().filter((document) => familyOf(document.page) === familyOf(page));
  const reachableFrom = ({ page, origin }: PageDocument) => inFamily(page).filter((other) => other.origin === origin);

  function expose(reached: PageDocument[], by: Exposure): void {
    for (const document of reached) {
      if (document.exposedTo && document.exposedTo !== 'reading script') continue;
      document.exposedTo = by;
      exposures.emit(document);
    }
  }

  const mayListen = ({ exposedTo }: PageDocument) => exposedTo !== undefined && exposedTo !== 'reading script';

  function inheritExposure(document: PageDocument): void {
    const { page, isTop } = document;
    // A tab's old frames are reported gone a moment after its new page has arrived.
    const sources = reachableFrom(document).filter((other) => !isTop || other.page !== page);
    const before = lastTops.get(page);
    // A script can write the next page itself, as a `blob:` or `javascript:` address.
    if (isTop && before && (before.loaderId === document.loaderId || document.url.startsWith('blob:'))) {
      sources.push(before);
    }
    const by = sources.find(mayListen)?.exposedTo;
    if (by) expose([document], by);
  }

  async function holdsSecret(document: PageDocument): Promise<boolean> {
    if (document.holdsSecret) return true;
    const passwords = secrets
      .of([document.site])
      .filter(
        ({ kind, value }) => (kind === 'stored' || kind === 'credential') && value.length >= MIN_RECOGNIZED_LENGTH,
      )
      .map(({ value }) => value);
    if (passwords.length === 0) return false;
    const late = () => new Error('The page is busy.');
    // A page that cannot be asked may hold one.
    return within(ask(document, 'containsAny', passwords), PAGE_ANSWER_MS, late).catch(() => !document.gone);
  }

  async function refuseIfSecret(reached: PageDocument[], what: string): Promise<void> {
    const holding = await Promise.all(reached.map(holdsSecret));
    if (!holding.includes(true)) return;
    throw new WheelhouseError('permission_denied', `${what} cannot run while a page within its reach holds a secret.`, {
      next: 'Use browser_snapshot, browser_read and the other tools, which mask it. Or reload or leave that page first.',
      details: { error: 'PageHoldsSecret' },
    });
  }

  return {
    inTab,
    familyOf,
    holdsSecret,
    expose,
    onExposed: exposures.add,
    /** Listeners are called when a secret is about to be typed, before the page is checked. */
    onSecretComing: secretsComing.add,

    async noteTab(page: Page): Promise<void> {
      const opener = await page.opener();
      if (!opener) return;
      families.set(page, familyOf(opener));
      for (const document of inTab(page)) {
        const by = reachableFrom(document).find(mayListen)?.exposedTo;
        if (by) expose([document], by);
      }
    },

    noteDocument(document: PageDocument): void {
      inheritExposure(document);
      if (document.isTop) lastTops.set(document.page, document);
    },

    /** Whether an agent's code may be listening to what a person types into the tab. */
    isListenedTo: (page: Page) => inTab(page).some(mayListen),

    /** Throws if a script in `document` could read a secret. Returns the function to call before it has an effect. */
    async admitScript(document: PageDocument): Promise<() => void> {
      await refuseIfSecret(reachableFrom(document), 'A script');
      expose(reachableFrom(document), 'reading script');
      return () => expose(reachableFrom(document), 'script');
    },

    /** Without a page, the command reaches the whole browser. */
    async admitCdp(page: Page | undefined): Promise<void> {
      const reached = () => (page ? inFamily(page) : documents());
      await refuseIfSecret(reached(), 'Raw CDP');
      expose(reached(), 'cdp');
    },

    /** Any frame of the tab counts, since it can take the focus just as the keys arrive. */
    requireUnexposed(page: Page, typist: 'store' | 'person'): void {
      secretsComing.emit();
      const by = inTab(page).find((each) => (typist === 'person' ? mayListen(each) : each.exposedTo))?.exposedTo;
      if (!by) return;
      const first = WAYS_OUT[by] ?? 'Reload';
      const related = inFamily(page).some((other) => other.page !== page && mayListen(other));
      throw new WheelhouseError('failed_precondition', `No secret may be typed into this page: ${EXPOSED_BY[by]}.`, {
        next: `${first} the page${related ? ', after closing the tabs that opened it or that it opened,' : ''} and try again.`,
        details: { error: 'PageExposed' },
      });
    },
  };
}
