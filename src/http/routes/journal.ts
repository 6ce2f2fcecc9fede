import { Mutex } from 'async-mutex';
import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { findReplayStep } from '../../journal/timeline.ts';
import {
  followJournal,
  getReplayStep,
  type JournalEntry,
  listAudit,
  listTimeline,
} from '../../protocol/api/journal.ts';
import type { Services } from '../../tools/services.ts';
import { openEventStream } from '../event-stream.ts';
import { type Route, route } from '../route.ts';

export function journalRoutes({ journal, browsers, accounts, logger, store }: Services): Route[] {
  async function maySee(caller: Caller, entry: JournalEntry): Promise<boolean> {
    const { id, role } = caller.account;
    if (role === 'admin' || entry.account_id === id || entry.details.owner_id === id) return true;
    return entry.browser_id !== null && (await browsers.find(caller, entry.browser_id)) !== undefined;
  }

  return [
    route(listAudit, async ({ query: { limit, cursor, ...filter } }) => {
      const page = await journal.list(filter, { limit, cursor });
      return { ...page, items: await journal.withNames(page.items) };
    }),
    route(listTimeline, async ({ caller, params, query }) => {
      const browser = await browsers.existing(caller, params.id, 'watch');
      const page = await journal.list({ browser_id: browser.id }, query);
      return { ...page, items: await journal.withNames(page.items) };
    }),
    route(getReplayStep, async ({ caller, params, query }) => {
      const browser = await browsers.existing(caller, params.id, 'watch');
      const step = await findReplayStep(store, browser.id, query);
      if (step) return step;
      throw new WheelhouseError('not_found', 'This browser has no such step.', {
        next: 'It may be older than the journal keeps. Choose one in the timeline.',
      });
    }),
    route(followJournal, async ({ caller }) => {
      const inOrder = new Mutex();
      const stop = journal.followEverywhere((entry) => {
        inOrder
          .runExclusive(async () => {
            if (await maySee(caller, entry)) stream.send(JSON.stringify(entry));
          })
          .catch((error) => logger.warn({ err: error }, 'An event was not sent to a dashboard'));
      });
      const stream = openEventStream(accounts, caller, stop);
      return stream.response;
    }),
  ];
}
