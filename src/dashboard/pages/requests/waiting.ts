import { listRequests } from '../../../protocol/api/requests.ts';
import { useList } from '../../api/queries.ts';

/** Every request that waits for this person. All who ask share one read. */
export function useWaitingRequests() {
  return useList(listRequests, { query: { state: 'pending', limit: 500 } });
}
