import { credentialOfSeat } from '../../protocol/seat.ts';
import type { Notices } from './notices.ts';
import type { Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';

const MAX_SEATS = 200;

/** What a call means to do with the tab that it gets. */
export type Use = 'read' | 'act' | 'open';

/** Each caller's current tab, so that two agents in one browser do not steer each other's. */
export interface Seats {
  current(seat: string): Tab | undefined;
  /** The tab that the seat's next read would look at: its own, the latest of its token, or the one on the screen. */
  looksAt(seat: string): Tab;
  select(seat: string, tab: Tab): void;
  /** Like `select`, for a CDP client: it gets no notices and no other tab when this one closes. */
  hold(seat: string, tab: Tab): void;
  /** For a CDP client that has left. Its tabs stay open, and are nobody's. */
  vacate(seat: string): void;
  /**
   * A seat without a tab takes one that is nobody's. Failing that it shares the tab that it looks at, unless it is
   * about to open a page, which gets a tab of its own.
   */
  pick(seat: string, use: Use): Promise<Tab>;
  /** Whether the tab is the current one of any seat but `except`. */
  isHeld(tab: Tab, except?: string): boolean;
  entries(): [seat: string, tabId: string][];
}

export const closingNotice = (closed: Tab, next: Tab) => `Tab ${closed.id} closed; the current tab is now ${next.id}.`;

export function createSeats(tabs: Tabs, notices: Notices): Seats {
  const currentIds = new Map<string, string>();
  const heldIds = new Map<string, string>();
  const openings = new Map<string, Promise<Tab>>();

  const current = (seat: string) => tabs.find(currentIds.get(seat));
  const isHeld = (tab: Tab, except?: string) =>
    [...currentIds, ...heldIds].some(([seat, id]) => id === tab.id && seat !== except);

  function select(seat: string, tab: Tab) {
    tab.owner ??= seat;
    currentIds.delete(seat);
    currentIds.set(seat, tab.id);
    const [oldest] = currentIds.keys();
    if (currentIds.size > MAX_SEATS && oldest !== undefined) currentIds.delete(oldest);
  }

  function looksAt(seat: string): Tab {
    const own = current(seat);
    if (own) return own;
    const ofToken = [...currentIds.keys()].filter((other) => credentialOfSeat(other) === credentialOfSeat(seat));
    const [latest] = ofToken.flatMap((other) => current(other) ?? []).sort((a, b) => b.lastUsedAt - a.lastUsedAt);
    return latest ?? tabs.front();
  }

  function spareFor(seat: string): Tab | undefined {
    const free = tabs.list().filter((tab) => (tab.owner ?? seat) === seat && !isHeld(tab));
    return free.sort((a, b) => b.lastUsedAt - a.lastUsedAt)[0];
  }

  async function openFor(seat: string): Promise<Tab> {
    try {
      const tab = await tabs.open({ owner: seat });
      select(seat, tab);
      return tab;
    } finally {
      openings.delete(seat);
    }
  }

  tabs.onClosed((closed) => {
    if (!closed.page.isClosed()) return;
    for (const [seat, id] of [...currentIds]) {
      if (id !== closed.id) continue;
      currentIds.delete(seat);
      const next = tabs.find(closed.openerId) ?? spareFor(seat);
      if (!next) continue;
      // An ownerless blank tab stays free for whoever comes next.
      if (next.owner !== undefined) currentIds.set(seat, next.id);
      notices.add(closingNotice(closed, next), next);
    }
  });

  return {
    current,
    select,
    isHeld,
    looksAt,
    hold(seat, tab) {
      tab.owner ??= seat;
      heldIds.set(seat, tab.id);
    },
    vacate(seat) {
      heldIds.delete(seat);
      for (const tab of tabs.list()) if (tab.owner === seat) tab.owner = undefined;
    },
    entries: () => [...currentIds],
    async pick(seat, use) {
      const own = current(seat) ?? openings.get(seat);
      if (own) return own;
      if (seat === '' || use === 'read') return looksAt(seat);
      const spare = use === 'open' ? spareFor(seat) : [looksAt(seat)].find((tab) => !isHeld(tab));
      if (spare) {
        select(seat, spare);
        return spare;
      }
      if (use === 'act') return looksAt(seat);
      const opening = openFor(seat);
      openings.set(seat, opening);
      return opening;
    },
  };
}
