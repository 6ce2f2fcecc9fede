import { counted } from '../base/counted.ts';
import type { Logger } from '../base/logger.ts';
import type { EntryDetails } from '../journal/entry-details.ts';
import type { Recorder } from '../journal/journal.ts';
import { hostAndPort } from '../protocol/address-rule.ts';

/** A connection that a browser asked for and did not get. */
export interface Refused {
  browserId: string;
  host: string;
  port: number;
  reason: string;
  next: string;
}

const WINDOW_MS = 60_000;
const ENTRIES_PER_WINDOW = 20;

/** Journals blocks. A page that retries or scans gets one entry per address, up to a limit, and then one count. */
export function createBlockJournal(journal: Recorder, logger: Logger) {
  const windows = new Map<string, { seen: Set<string>; folded: number; timer: NodeJS.Timeout }>();

  async function write(browserId: string, action: string, summary: string, details: EntryDetails<'blocked'>) {
    await journal
      .record({ kind: 'blocked', action, summary, outcome: 'egress_blocked', browserId, details })
      .catch((error) => logger.error({ err: error }, 'A blocked request could not be journalled'));
  }

  async function endWindow(browserId: string): Promise<void> {
    const { folded = 0, timer } = windows.get(browserId) ?? {};
    clearTimeout(timer);
    windows.delete(browserId);
    if (folded === 0) return;
    const summary = `Blocked ${counted(folded, 'more request')} within a minute`;
    await write(browserId, 'egress.blocked_more', summary, { count: folded });
  }

  return {
    async record({ browserId, host, port, reason }: Refused, cause: unknown): Promise<void> {
      const window = windows.get(browserId) ?? {
        seen: new Set(),
        folded: 0,
        timer: setTimeout(endWindow, WINDOW_MS, browserId).unref(),
      };
      windows.set(browserId, window);
      const where = hostAndPort(host, port);
      if (window.seen.has(where) || window.seen.size >= ENTRIES_PER_WINDOW) {
        window.folded += 1;
        return;
      }
      window.seen.add(where);
      await write(browserId, 'egress.blocked', `Blocked a request to ${where}`, { host, port, reason, cause });
    },

    async close(): Promise<void> {
      await Promise.all([...windows.keys()].map(endWindow));
    },
  };
}
