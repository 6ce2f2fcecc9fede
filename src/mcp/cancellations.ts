import { newId } from '../base/ids.ts';
import type { Store } from '../store/store.ts';

interface Cancellation {
  id: string;
  seat: string;
  requestId: string | number;
}

// How long another replica has to say that it too is running a call with that request id.
const REPLICA_WAIT_MS = 300;

/**
 * With no session, a 2025 client's cancellation arrives as a request of its own, and so at any replica. Clients that
 * share a token also share request ids, and one must not end another's call: if two calls match, neither ends.
 */
export function createCancellations({ replicas, dialect }: Pick<Store, 'replicas' | 'dialect'>) {
  const calls = new Set<Omit<Cancellation, 'id'> & { controller: AbortController; ambiguous: Set<string> }>();
  const matching = (cancellation: Cancellation) =>
    [...calls].filter((call) => call.seat === cancellation.seat && call.requestId === cancellation.requestId);

  function abortIfUnambiguous(cancellation: Cancellation): void {
    const [only, another] = matching(cancellation);
    if (!only) return;
    replicas.publish('cancellation fits', cancellation);
    if (another) return;
    if (dialect === 'sqlite') only.controller.abort();
    else setTimeout(() => only.ambiguous.has(cancellation.id) || only.controller.abort(), REPLICA_WAIT_MS).unref();
  }

  replicas.subscribe('cancellation', (cancellation) => abortIfUnambiguous(cancellation as Cancellation));
  replicas.subscribe('cancellation fits', (cancellation) => {
    for (const call of matching(cancellation as Cancellation)) call.ambiguous.add((cancellation as Cancellation).id);
  });

  return {
    /** `controller` is aborted on a cancellation. `end` must follow. */
    begin(seat: string, requestId: Cancellation['requestId']) {
      const call = { seat, requestId, controller: new AbortController(), ambiguous: new Set<string>() };
      calls.add(call);
      return { controller: call.controller, end: () => void calls.delete(call) };
    },

    cancel(seat: string, requestId: Cancellation['requestId']): void {
      const cancellation = { id: newId('cancel'), seat, requestId };
      replicas.publish('cancellation', cancellation);
      abortIfUnambiguous(cancellation);
    },
  };
}
