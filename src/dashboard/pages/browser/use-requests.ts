import { useState } from 'react';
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

export function marksOf(requests: RequestView[]): Mark[] {
  return requests.flatMap(({ id, state, intent }) =>
    state === 'pending' && intent?.target?.box ? [{ id, name: intent.target.name, box: intent.target.box }] : [],
  );
}
