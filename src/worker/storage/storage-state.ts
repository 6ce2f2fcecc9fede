import type { BrowserContext } from 'playwright-core';
import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { type Cookie, exportStorageState, importStorageState } from '../../protocol/commands/storage.ts';
import { stage } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { trackOrigins } from './earlier-origins.ts';

/** One cookie that Chromium refuses must not cost the others. Says which were not taken. */
async function addEach(context: BrowserContext, cookies: Cookie[]): Promise<string | undefined> {
  await context.addCookies(cookies).catch(() => Promise.allSettled(cookies.map((one) => context.addCookies([one]))));
  const keyOf = ({ name, domain, path }: Cookie) => `${name} ${domain.replace(/^\./, '').toLowerCase()} ${path}`;
  const taken = new Set((await context.cookies()).map(keyOf));
  const left = cookies.filter((cookie) => !taken.has(keyOf(cookie))).map(({ name }) => JSON.stringify(name));
  if (left.length === 0) return undefined;
  return `Left out ${counted(left.length, 'cookie')} as expired or invalid: ${shorten(left.join(', '), 300)}.`;
}

/** An open page's connection would keep Playwright's own deletion of its IndexedDB waiting for ever. */
async function dropOpenDatabases({ page, cdp }: Tab): Promise<void> {
  const context = page.context();
  const holders = [...context.pages().flatMap((each) => each.frames()), ...context.serviceWorkers()];
  const urls = holders.map((holder) => holder.url()).filter((url) => /^https?:/.test(url));
  for (const origin of new Set(urls.map((url) => new URL(url).origin))) {
    await cdp.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb' });
  }
}

export const storageState: Feature = (session) => {
  const { host, onTab } = session;
  const revisitOrigins = trackOrigins(session);

  return [
    onTab(
      exportStorageState,
      { use: 'read', needsPage: () => false, intent: () => ({ sentence: "Export every site's cookies and storage" }) },
      async (_, { tab, signal }) => {
        if (!tab.isolatedContext) await revisitOrigins(signal);
        const context = tab.page.context();
        let caveat: string | undefined;
        const state = await context.storageState({ indexedDB: true }).catch(() => {
          caveat = 'IndexedDB is left out: a site keeps something there that cannot be exported.';
          return context.storageState();
        });
        const staged = await stage(host.spec, `${JSON.stringify(state, null, 2)}\n`);
        return { ...staged, cookies: state.cookies.length, origins: state.origins.length, caveat };
      },
    ),

    onTab(
      importStorageState,
      {
        use: 'read',
        needsPage: () => false,
        intent: (state) => ({
          sentence: "Replace every site's cookies and storage",
          content: JSON.stringify(state, null, 2),
          concealed: true,
        }),
      },
      async ({ cookies, origins }, { tab, signal }) => {
        if (!tab.isolatedContext) await revisitOrigins(signal);
        const context = tab.page.context();
        await dropOpenDatabases(tab);
        const before = await context.cookies();
        try {
          await context.setStorageState({ cookies: [], origins });
        } catch (error) {
          await addEach(context, before);
          throw error;
        }
        const caveat = await addEach(context, cookies);
        return { cookies: (await context.cookies()).length, origins: origins.length, caveat };
      },
    ),
  ];
};
