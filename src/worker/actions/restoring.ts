import { untilAborted } from '../../base/waiting.ts';
import type { Notices } from '../session/notices.ts';
import type { Tab } from '../session/tab.ts';
import { settle } from './settle.ts';

const RESTORE_MS = 10_000;

/** Loads a saved tab's page as a navigation would, so that the first look after a wake finds it complete. */
export function restorePage(tab: Tab, url: string, notices: Notices): void {
  const cancelling = new AbortController();
  const { signal } = cancelling;
  const timer = setTimeout(() => cancelling.abort(), RESTORE_MS);
  const requests = tab.requests.watch();
  const since = Date.now();

  function end() {
    cancelling.abort();
    clearTimeout(timer);
    requests.stop();
    tab.restoring = undefined;
  }
  const done = untilAborted(tab.page.goto(url, { waitUntil: 'commit' }), signal)
    .then(() => settle({ tab, notices, requests, since, frames: new Set(), signal, deadline: since + RESTORE_MS }))
    .then(end, end);
  tab.restoring = { url, done, cancel: end };
}
