import { useEffect, useEffectEvent, useState } from 'react';
import { followJournal, type JournalEntry } from '../../protocol/api/journal.ts';
import { getMe } from '../../protocol/api/people.ts';
import { call, hasCode, urlOf } from './client.ts';
import { refreshPage } from './queries.ts';

const RETRY_MS = 2000;
const REFRESH_MS = 150;
const REFRESH_AFTER_CALL_MS = 1500;

const listeners = new Set<(entry: JournalEntry) => void>();

/** Calls `listener` with each new journal entry that the person may see. */
export function useJournal(listener: (entry: JournalEntry) => void): void {
  const onEntry = useEffectEvent(listener);
  useEffect(() => {
    const added = (entry: JournalEntry) => onEntry(entry);
    listeners.add(added);
    return () => void listeners.delete(added);
  }, []);
}

/** Debounces refreshes: a busy agent makes many calls a second. */
function refresher(delayMs: number): () => void {
  let timer: number | undefined;
  return () => {
    if (timer !== undefined) return;
    timer = window.setTimeout(() => {
      timer = undefined;
      void refreshPage();
    }, delayMs);
  };
}

const refreshSoon = refresher(REFRESH_MS);
const refreshAfterCall = refresher(REFRESH_AFTER_CALL_MS);

function openStream(setReachable: (reachable: boolean) => void): () => void {
  let source: EventSource;
  let retry: number | undefined;
  const connect = () => {
    source = new EventSource(urlOf(followJournal, {}));
    source.onopen = () => {
      setReachable(true);
      // Whatever happened while no stream was open was missed.
      void refreshPage();
    };
    source.onmessage = ({ data }) => {
      const entry: JournalEntry = JSON.parse(data);
      for (const listener of listeners) listener(entry);
      (entry.kind === 'call' || entry.kind === 'blocked' ? refreshAfterCall : refreshSoon)();
    };
    // EventSource gives up for good on an HTTP error, such as a proxy's 502 while the hub restarts.
    source.onerror = () => {
      source.close();
      // The hub also ends a stream when the person's role changes, so only another call can tell whether it is away.
      const check = call(getMe, {}).catch((error) => error);
      void check.then((answer) => setReachable(source.readyState === source.OPEN || !hasCode(answer, 'unavailable')));
      refreshSoon();
      retry = window.setTimeout(connect, RETRY_MS);
    };
  };
  connect();
  return () => {
    clearTimeout(retry);
    source.close();
  };
}

/**
 * A browser opens six connections to a host at most, so hidden tabs give up their streams.
 * One tab, chosen by a lock, keeps its own, so that a request is still announced.
 */
function useShouldListen(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  const [chosen, setChosen] = useState(false);
  useEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    document.addEventListener('visibilitychange', () => setVisible(!document.hidden), { signal });
    const hold = () => {
      setChosen(true);
      return new Promise((release) => signal.addEventListener('abort', release));
    };
    // Plain HTTP has neither locks nor notifications.
    if (window.isSecureContext) navigator.locks.request('journal', { signal }, hold).catch(() => setChosen(false));
    return () => ended.abort();
  }, []);
  return visible || chosen;
}

/** Keeps every query on the page fresh. Returns whether the hub can be reached. */
export function useLiveUpdates(enabled: boolean): boolean {
  const [reachable, setReachable] = useState(true);
  const listening = useShouldListen() && enabled;
  useEffect(() => (listening ? openStream(setReachable) : undefined), [listening]);
  return reachable;
}
