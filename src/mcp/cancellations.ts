import { newId } from '../base/ids.ts';
import type { Store } from '../store/store.ts';

interface Wish {
  id: string;
  seat: string;
  requestId: string | number;
}

// How long another replica has to say that it too carries a call of that number.
const OBJECTION_MS = 300;

/**
 * With no session, a 2025 client's cancellation arrives as a request of its own, and so at any replica. Clients that
 * share a token also share request numbers, and one must not end another's call: if two calls fit, neither ends.
 */
export function createCancellations({ replicas, dialect }: Pick<Store, 'replicas' | 'dialect'>) {
  const calls = new Set<Omit<Wish, 'id'> & { controller: AbortController; contested: Set<string> }>();
  const fitting = (wish: Wish) =>
    [...calls].filter((call) => call.seat === wish.seat && call.requestId === wish.requestId);

  function weigh(wish: Wish): void {
    const [only, another] = fitting(wish);
    if (!only) return;
    replicas.tell('cancellation fits', wish);
    if (another) return;
    if (dialect === 'sqlite') only.controller.abort();
    else setTimeout(() => only.contested.has(wish.id) || only.controller.abort(), OBJECTION_MS).unref();
  }

  replicas.hear('cancellation', (wish) => weigh(wish as Wish));
  replicas.hear('cancellation fits', (wish) => {
    for (const call of fitting(wish as Wish)) call.contested.add((wish as Wish).id);
  });

  return {
    /** `controller` is aborted on a cancellation. `end` must follow. */
    begin(seat: string, requestId: Wish['requestId']) {
      const call = { seat, requestId, controller: new AbortController(), contested: new Set<string>() };
      calls.add(call);
      return { controller: call.controller, end: () => void calls.delete(call) };
    },

    cancel(seat: string, requestId: Wish['requestId']): void {
      const wish = { id: newId('cancel'), seat, requestId };
      replicas.tell('cancellation', wish);
      weigh(wish);
    },
  };
}
