import type { CDPSession } from 'playwright-core';
import type { CopyPart, Omission } from '../../protocol/commands/copy.ts';
import { type HiddenPage, openHiddenPage } from '../cdp/hidden-page.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { KnownOrigins } from '../storage/earlier-origins.ts';
import { hasCookie, hasOrigin, hasSecret } from './site-filter.ts';

/** A step may have neither, so that a long run of empty origins can be broken off. */
export type ReadStep = { part?: CopyPart; omissions?: Omission[] };

interface PageAnswer {
  text: string;
  ended: boolean;
  leftOut: Partial<Record<Omission['cause'], number>>;
}

const PART_CHARACTERS = 1024 ** 2;
// A cookie has up to 4 kB, and a secret 10,000 characters.
const ITEMS_PER_PART = 100;

function* listParts(kind: 'cookies' | 'secrets', items: unknown[]): Generator<ReadStep> {
  for (let at = 0; at < items.length; at += ITEMS_PER_PART) {
    yield { part: { kind, json: JSON.stringify(items.slice(at, at + ITEMS_PER_PART)) } };
  }
}

/** Returns whether the origin holds anything. */
async function* readOrigin(page: HiddenPage, origin: string): AsyncGenerator<ReadStep, boolean> {
  if (!(await page.visit(origin))) {
    yield { omissions: [{ origin, cause: 'origin', count: 1 }] };
    return true;
  }
  for (let found = false; ; ) {
    const { text, ended, leftOut } = await page.evaluate<PageAnswer>(`read(${PART_CHARACTERS})`);
    found ||= text !== '';
    const causes = ended ? (Object.entries(leftOut) as [Omission['cause'], number][]) : [];
    const omissions = causes.map(([cause, count]) => ({ origin, cause, count }));
    yield { part: text ? { kind: 'storage', origin, text } : undefined, omissions };
    if (ended) return found || omissions.length > 0;
  }
}

/** Reads the storage, cookies and secrets of `sites`, or of all. Returns the indexes of the sites that had nothing. */
export async function* readLogins(
  browser: CDPSession,
  { host, views }: SessionDeps,
  known: KnownOrigins,
  sites: string[] | undefined,
): AsyncGenerator<ReadStep, number[]> {
  const wanted = <T>(items: readonly T[], has: (site: string, item: T) => boolean) =>
    items.filter((item) => sites?.some((site) => has(site, item)) ?? true);

  const origins: string[] = [];
  let page: HiddenPage | undefined;
  for (const origin of wanted(known.all(), hasOrigin)) {
    page ??= await openHiddenPage(browser, 'site-storage.js');
    const forget = known.prepareToForget(origin);
    if (yield* readOrigin(page, origin)) origins.push(origin);
    else forget();
  }

  // Last, so that the cookies are fresh, and no secret that the storage holds is missed.
  const cookies = wanted((await browser.send('Storage.getCookies')).cookies, hasCookie).filter(
    // These belong to one sandboxed document, and end with it.
    ({ partitionKeyOpaque }) => !partitionKeyOpaque,
  );
  yield* listParts('cookies', cookies);
  views.rememberTypedSecrets();
  yield* listParts('secrets', wanted(host.masker.secrets.all(), hasSecret));

  const hasAny = (site: string) =>
    origins.some((origin) => hasOrigin(site, origin)) || cookies.some((cookie) => hasCookie(site, cookie));
  return (sites ?? []).flatMap((site, index) => (hasAny(site) ? [] : [index]));
}
