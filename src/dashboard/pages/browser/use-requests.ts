import { useState } from 'react';
import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { getRequest, type RequestView } from '../../../protocol/api/requests.ts';
import { useApi } from '../../api/queries.ts';
import type { Mark } from '../../screen/target-mark.tsx';
import { useWaitingRequests } from '../requests/waiting.ts';

/**
 * The requests to show beside a screen: those that wait, oldest first, so that a new one never slides under a finger
 * on its way to Approve. When none waits, the last one seen (or the one linked to) stays, to show how it ended.
 */
export function useRequests(browserId: string, linked: string | undefined): RequestView[] {
  const waiting = (useWaitingRequests().data ?? []).filter((request) => request.browser_id === browserId).reverse();
  const [lastSeen, setLastSeen] = useState(linked);
  const first = waiting[0]?.id;
  if (first && first !== lastSeen) setLastSeen(first);
  const last = useApi(getRequest, { params: { id: lastSeen ?? '' } }, { enabled: lastSeen !== undefined }).data;
  return waiting.length === 0 && last?.browser_id === browserId ? [last] : waiting;
}

/** An action brings its tab to the front even if it then fails or is held, and so does a request that is held. */
function mayHaveMovedThePage(entry: JournalEntry, { id, intent, created_at }: RequestView): boolean {
  const { kind, action, outcome, details } = entry;
  if (action === 'request.opened') {
    const keepsThePage = details.sent_from === null || details.sent_from === (intent?.pageUrl ?? intent?.url);
    return details.request_kind === 'approval' && details.request_id !== id && !keepsThePage;
  }
  if (kind !== 'call') return action === 'control.taken' || action === 'browser.started';
  if (!details.effect || details.effect === 'read' || action === 'ask_human') return false;
  if (outcome === 'ok') return true;
  // A batch that is held names no request: its step does.
  const waitsForThis = outcome === 'approval_pending' && (details.request_id ?? id) === id;
  return !waitsForThis && entry.at - (entry.duration_ms ?? 0) > created_at;
}

/** Whether the screen may no longer show what it did when the agent asked. */
export function isOvertaken(request: RequestView, entries: JournalEntry[]): boolean {
  return entries.some((entry) => entry.at > request.created_at && mayHaveMovedThePage(entry, request));
}

/**
 * The step beside which a request may be decided, or undefined for the live screen. Once the screen has moved on from
 * an approval's page, only the picture from when the agent asked still shows it.
 */
export function stepToDecideAt(request: RequestView, entries: JournalEntry[], live: boolean): number | undefined {
  return live && !isOvertaken(request, entries) ? undefined : (request.entry_id ?? undefined);
}

/** A frame around the wrong thing would be worse than none, so a request that is overtaken gets no mark. */
export function marksOf(requests: RequestView[], entries: JournalEntry[]): Mark[] {
  return requests.flatMap((request) => {
    const { name, box } = request.intent?.target ?? {};
    const current = request.state === 'pending' && !isOvertaken(request, entries);
    return current && box ? [{ id: request.id, name: name ?? '', box }] : [];
  });
}
