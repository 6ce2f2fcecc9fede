import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContext } from 'playwright-core';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { WorkerHost } from '../call.ts';
import type { Seats } from './seats.ts';
import { type Tab, urlOf } from './tab.ts';
import type { Tabs } from './tabs.ts';

/** Longer than a Chromium takes to go, so that tabs which close because it is ending stay on the list. */
const SAVE_DELAY_MS = 500;

const tabIdSchema = z.string().regex(/^t\d{1,9}$/);
const savedSchema = z.object({
  nextNumber: z.number().int().positive(),
  tabs: z.array(
    z.object({ id: tabIdSchema, url: z.string(), owner: z.string().optional(), openerId: tabIdSchema.optional() }),
  ),
  seats: z.array(z.tuple([z.string(), tabIdSchema])),
});
export type SavedTabs = z.infer<typeof savedSchema>;

const pathOf = (host: WorkerHost) => join(host.spec.paths.profile, 'wheelhouse-tabs.json');

export function readSavedTabs(host: WorkerHost): SavedTabs {
  try {
    return savedSchema.parse(JSON.parse(readFileSync(pathOf(host), 'utf8')));
  } catch {
    return { nextNumber: 1, tabs: [], seats: [] };
  }
}

function writeSavedTabs(host: WorkerHost, text: string): boolean {
  try {
    writeFileSync(`${pathOf(host)}.new`, text, { mode: 0o600 });
    renameSync(`${pathOf(host)}.new`, pathOf(host));
    return true;
  } catch (error) {
    host.log(`The list of tabs was not saved: ${messageOf(error)}`);
    return false;
  }
}

/** Does to the saved list what `browser_close` does to open tabs: one that is another seat's current tab stays. */
export function forgetTabsOf(host: WorkerHost, closedSeats: string[]): void {
  const saved = readSavedTabs(host);
  const seats = saved.seats.filter(([seat]) => !closedSeats.includes(seat));
  const isCurrent = (among: SavedTabs['seats'], id: string) => among.some(([, current]) => current === id);
  const tabs = saved.tabs.filter(
    ({ id, owner = '' }) => isCurrent(seats, id) || !(closedSeats.includes(owner) || isCurrent(saved.seats, id)),
  );
  writeSavedTabs(host, JSON.stringify({ ...saved, tabs, seats }));
}

/** Returns once the tabs exist. Their pages load meanwhile, and a call waits only for its own. */
export async function restoreTabs(
  saved: SavedTabs,
  tabs: Tabs,
  seats: Seats,
  load: (tab: Tab, url: string) => void,
): Promise<void> {
  await Promise.allSettled(
    saved.tabs.map(async ({ id, url, owner, openerId }) => {
      const tab = tabs.find(id) ?? (await tabs.open({ id }));
      Object.assign(tab, { owner, openerId });
      if (/^https?:/.test(url)) load(tab, url);
    }),
  );
  for (const [seat, id] of saved.seats) {
    const tab = tabs.find(id);
    if (tab) seats.select(seat, tab);
  }
}

/** Keeps the list in the profile up to date, from `start` until `stop`. */
export function keepTabsSaved(context: BrowserContext, host: WorkerHost, tabs: Tabs, seats: Seats) {
  let keeping = false;
  let written = '';
  let timer: NodeJS.Timeout | undefined;

  function save() {
    // An isolated context's cookies are gone after a sleep, so its tabs go too.
    const lasting = tabs.list().filter((tab) => !tab.isolatedContext);
    if (!keeping || context.isClosed() || lasting.length === 0) return;
    const text = JSON.stringify({
      nextNumber: tabs.nextNumber,
      tabs: lasting.map((tab) => {
        const url = urlOf(tab);
        return {
          id: tab.id,
          url: /^https?:/.test(url) ? url : 'about:blank',
          owner: tab.owner,
          openerId: tab.openerId,
        };
      }),
      seats: seats.entries(),
    } satisfies SavedTabs);
    if (text !== written && writeSavedTabs(host, text)) written = text;
  }

  function saveSoon() {
    timer ??= setTimeout(() => {
      timer = undefined;
      save();
    }, SAVE_DELAY_MS).unref();
  }

  tabs.onOpened((tab) => tab.page.on('framenavigated', saveSoon));
  tabs.onClosed(() => {
    timer?.refresh();
    saveSoon();
  });
  return {
    save,
    start() {
      keeping = true;
    },
    stop() {
      save();
      keeping = false;
    },
  };
}
