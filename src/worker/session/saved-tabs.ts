import type { BrowserContext } from 'playwright-core';
import { z } from 'zod';
import { shorten } from '../../base/text.ts';
import type { Restorer } from '../actions/page-restore.ts';
import type { WorkerHost } from '../call.ts';
import { emulationSchema } from './emulation.ts';
import type { Notices } from './notices.ts';
import { pageSourceSchema } from './page-source.ts';
import { profileFile } from './profile-file.ts';
import type { Provenance } from './provenance.ts';
import { createSeatSessions, type SeatSessions } from './seat-sessions.ts';
import type { Seats } from './seats.ts';
import { type Tab, type UnloadedPage, urlOf } from './tab.ts';
import { CLOSE_SAVE_DELAY_MS, type Tabs } from './tabs.ts';

const tabIdSchema = z.string().regex(/^t\d{1,9}$/);

// All that version 0.1.0 did not write is optional.
const savedSchema = z.object({
  nextNumber: z.number().int().positive(),
  tabs: z.array(
    z.object({
      id: tabIdSchema,
      url: z.string(),
      owner: z.string().optional(),
      openerId: tabIdSchema.optional(),
      lastActor: z.string().optional(),
      title: z.string().optional(),
      source: pageSourceSchema.optional(),
      broken: z.boolean().optional(),
      emulation: emulationSchema.optional(),
    }),
  ),
  seats: z.array(z.tuple([z.string(), tabIdSchema])),
  sessions: z.array(z.tuple([z.string(), z.string()])).optional(),
  front: tabIdSchema.optional(),
  /** The tabs of isolated contexts, which do not come back. */
  isolated: z.array(tabIdSchema).optional(),
  /** What an orderly stop cut short, such as a download. */
  unfinished: z.array(z.string()).optional(),
});
type SavedTabs = z.infer<typeof savedSchema>;

const fileOf = (host: WorkerHost) => profileFile(host, 'tabs', savedSchema);

export const readSavedTabs = (host: WorkerHost): SavedTabs =>
  fileOf(host).read() ?? { nextNumber: 1, tabs: [], seats: [] };

/** Does to the saved list what `browser_close` does to open tabs: one that is another seat's current tab stays. */
export function forgetTabsOf(host: WorkerHost, callers: string[]): void {
  const saved = readSavedTabs(host);
  const closedSeats = callers.map(createSeatSessions(saved.sessions).seatOf);
  const seats = saved.seats.filter(([seat]) => !closedSeats.includes(seat));
  const isCurrent = (among: SavedTabs['seats'], id: string) => among.some(([, current]) => current === id);
  const tabs = saved.tabs.filter(
    ({ id, owner = '' }) => isCurrent(seats, id) || !(closedSeats.includes(owner) || isCurrent(saved.seats, id)),
  );
  fileOf(host).write({ ...saved, tabs, seats });
}

/** What it takes to bring the tab's page back. Nothing for a page with no web address. */
export function pageToRestore(tab: Tab, provenance: Provenance): UnloadedPage | undefined {
  const url = urlOf(tab);
  if (tab.unloaded || !/^https?:/.test(url)) return tab.unloaded;
  return { url, title: shorten(tab.lastTitle, 200), source: provenance.current(tab) };
}

interface SavedTabsDeps {
  context: BrowserContext;
  host: WorkerHost;
  tabs: Tabs;
  seats: Seats;
  seatSessions: SeatSessions;
  notices: Notices;
  provenance: Provenance;
  restorer: Restorer;
}

/** Keeps the list of tabs in the profile up to date, from `restore` until `stop`. */
export function keepTabsSaved(deps: SavedTabsDeps) {
  const { context, host, tabs, seats, seatSessions, notices, provenance, restorer } = deps;
  const file = fileOf(host);
  let keeping = false;
  let timer: NodeJS.Timeout | undefined;

  function save(unfinished?: string[]) {
    if (!keeping || context.isClosed() || tabs.list().length === 0) return;
    // An isolated context's cookies are gone after a sleep, so its tabs go too.
    const lasting = tabs.list().filter((tab) => !tab.isolatedContext);
    file.write({
      nextNumber: tabs.nextNumber,
      tabs: lasting.map((tab) => {
        const { id, owner, openerId, lastActor, emulation } = tab;
        return { id, owner, openerId, lastActor, emulation, url: 'about:blank', ...pageToRestore(tab, provenance) };
      }),
      seats: seats.entries(),
      sessions: seatSessions.entries(),
      unfinished,
      front: tabs.front().id,
      isolated: tabs.list().flatMap((tab) => (tab.isolatedContext ? tab.id : [])),
    });
  }

  function saveSoon() {
    timer ??= setTimeout(() => {
      timer = undefined;
      save();
    }, CLOSE_SAVE_DELAY_MS).unref();
  }

  tabs.onOpened((tab) => tab.page.on('framenavigated', saveSoon));
  tabs.onClosed(() => {
    timer?.refresh();
    saveSoon();
  });
  // Otherwise a crash could bring back, filled in, a form that has been sent.
  provenance.onAdded(() => queueMicrotask(save));

  return {
    save: () => save(),
    /** Opens the saved tabs with no page in them. */
    async restore(saved: SavedTabs): Promise<void> {
      await Promise.allSettled(
        saved.tabs.map(async ({ id, owner, openerId, lastActor, emulation = {}, title = '', ...page }) => {
          const tab = Object.assign(tabs.find(id) ?? (await tabs.open({ id })), { owner, openerId, lastActor });
          await restorer.unload(tab, /^https?:/.test(page.url) ? { ...page, title } : undefined, emulation);
        }),
      );
      for (const [seat, id] of saved.seats) {
        const tab = tabs.find(id);
        if (tab) seats.select(seat, tab);
      }
      const front = tabs.find(saved.front);
      if (front && front !== tabs.front()) tabs.show(front);
      if (saved.isolated?.length) {
        notices.add(`The browser slept or restarted, so the isolated tabs are gone: ${saved.isolated.join(', ')}.`);
      }
      for (const what of saved.unfinished ?? []) notices.add(`The browser was stopped before ${what} had finished.`);
      keeping = true;
    },
    stop() {
      save(host.masker.maskData(notices.unfinished()));
      keeping = false;
    },
  };
}
