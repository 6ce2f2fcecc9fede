import { z } from 'zod';
import type { WorkerHost } from '../call.ts';
import type { DocumentState } from '../walker/model.ts';
import type { Tab } from './tab.ts';
import { createTabRecords } from './tab-records.ts';
import type { Tabs } from './tabs.ts';

const MAX_ORIGINS = 10;

const storageSchema = z.object({
  origin: z.string(),
  items: z.array(z.tuple([z.string(), z.string()])),
  /** Something was left out, as a secret or for its size. */
  partial: z.boolean(),
});
type SavedStorage = z.infer<typeof storageSchema>;

/** Runs before the page's own scripts, which may read the items at once. */
const seedingScript = ({ origin, items }: SavedStorage) =>
  `if (window === top && location.origin === ${JSON.stringify(origin)} && sessionStorage.length === 0)
    for (const [name, value] of ${JSON.stringify(items)}) sessionStorage.setItem(name, value);`;

/** Keeps a copy of each tab's sessionStorage, also for the sites that it was on earlier, such as before a sign-in. */
export function keepSessionStorage(host: WorkerHost, tabs: Tabs) {
  const records = createTabRecords(host, tabs, 'session-storage', z.array(storageSchema));

  async function seed(tab: Tab, storage: SavedStorage): Promise<void> {
    const { cdp } = tab;
    const { identifier } = await cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: seedingScript(storage) });
    // Once is enough: what the site removes later must stay removed.
    cdp.on('Page.frameNavigated', function remove({ frame }) {
      if (frame.parentId || URL.parse(frame.url)?.origin !== storage.origin) return;
      cdp.off('Page.frameNavigated', remove);
      cdp.send('Page.removeScriptToEvaluateOnNewDocument', { identifier }).catch(() => {});
    });
  }

  return {
    of: (tab: Tab, url: string) => records.get(tab)?.find(({ origin }) => origin === URL.parse(url)?.origin),

    save(tab: Tab, { url, storage }: DocumentState, isSecret: (text: string) => boolean): void {
      const { origin } = new URL(url);
      const items = (storage ?? []).filter((item) => !item.some(isSecret));
      const partial = items.length !== storage?.length;
      const others = records.get(tab)?.filter((saved) => saved.origin !== origin) ?? [];
      const all = items.length > 0 || partial ? [...others, { origin, items, partial }] : others;
      records.set(tab, all.length > 0 ? all.slice(-MAX_ORIGINS) : undefined);
    },

    /** Has each site find its items when a new page of this tab first comes to it. */
    restore: (tab: Tab) => Promise.all((records.get(tab) ?? []).map((storage) => seed(tab, storage))),
  };
}
