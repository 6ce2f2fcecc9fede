import type { Tab } from './tab.ts';

const MAX_KEPT = 20;

/** Events to report, such as a download. Each line goes once into the next reply that it concerns. */
export interface Notices {
  /** For whoever next calls on `tab`, or without one for whoever calls next. Quote any page text in it. */
  add(text: string, tab?: Tab): void;
  /** Makes an action on `tab` wait for `work`, within its 2 s; past that the reply names `what` as pending. */
  hold(what: string, work: Promise<unknown>, tab?: Tab): void;
  /** What began at or after `since` and is not finished. */
  holds(tab: Tab, since: number): { what: string; work: Promise<unknown> }[];
  /** The names of all that is held and not finished. */
  unfinished(): string[];
  take(tab: Tab): string[];
  withdraw(text: string): void;
  /** Whether no reply has carried it yet. */
  isWaiting(text: string): boolean;
}

export function createNotices(): Notices {
  let waiting: { text: string; tab?: Tab }[] = [];
  const held = new Set<{ what: string; work: Promise<unknown>; tab?: Tab; at: number }>();
  // A closed tab's notices, such as the download that it was opened for, go to the next caller.
  const concerns = (about: Tab | undefined, tab: Tab) => !about || about.id === tab.id || about.page.isClosed();

  return {
    add(text, tab) {
      if (waiting.some((notice) => notice.text === text && notice.tab === tab)) return;
      waiting = [...waiting, { text, tab }].slice(-MAX_KEPT);
    },
    hold(what, work, tab) {
      const release = (): void => void held.delete(hold);
      const hold = { what, tab, at: Date.now(), work: work.then(release, release) };
      held.add(hold);
    },
    holds: (tab, since) => [...held].filter((hold) => hold.at >= since && concerns(hold.tab, tab)),
    unfinished: () => [...held].map(({ what }) => what),
    withdraw(text) {
      waiting = waiting.filter((notice) => notice.text !== text);
    },
    isWaiting: (text) => waiting.some((notice) => notice.text === text),
    take(tab) {
      const taken = waiting.filter((notice) => concerns(notice.tab, tab));
      waiting = waiting.filter((notice) => !taken.includes(notice));
      return taken.map((notice) => notice.text);
    },
  };
}
