import { useMemo } from 'react';
import { listRequests } from '../../../protocol/api/requests.ts';
import { useList } from '../../api/queries.ts';

/** Every waiting request that this person may see. All who ask share one read. */
export function useWaitingRequests() {
  return useList(listRequests, { query: { state: 'pending', limit: 500 } });
}

/** Those of them that this person may decide. Only these are counted and announced. */
export function useDecidableRequests() {
  const { data } = useWaitingRequests();
  return useMemo(() => data?.filter((request) => request.can_decide), [data]);
}
