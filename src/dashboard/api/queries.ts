import { keepPreviousData, QueryClient, useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { useRef } from 'react';
import type { Endpoint, Page, ResponseOf } from '../../protocol/api/endpoint.ts';
import { noteChangeStarted } from '../ui/repeated-input.ts';
import { showFailure } from '../ui/toasts.tsx';
import { call, hasCode, type Input } from './client.ts';

export const queryClient = new QueryClient({
  defaultOptions: {
    // A hub on loopback answers though the machine is offline.
    queries: { networkMode: 'always', retry: (count, error) => count < 1 && hasCode(error, 'unavailable') },
    mutations: { networkMode: 'always' },
  },
});

/** A read that is under way may be older than the change, so it is left to finish and then made again. */
export async function refreshPage(): Promise<void> {
  const rounds = queryClient.isFetching() > 0 ? 2 : 1;
  for (let round = 0; round < rounds; round++) await queryClient.invalidateQueries({}, { cancelRefetch: false });
}

interface ReadOptions {
  enabled?: boolean;
  /** In milliseconds, for what changes without a journal entry, such as memory use. */
  every?: number | false;
}

/** Reads an endpoint, and again whenever the journal says that something changed. */
export function useApi<E extends Endpoint>(endpoint: E, input: Input<E>, { enabled, every }: ReadOptions = {}) {
  return useQuery({
    queryKey: [endpoint.path, input],
    queryFn: ({ signal }) => call(endpoint, input, signal),
    enabled,
    refetchInterval: every,
  });
}

type ItemOf<E extends Endpoint> = ResponseOf<E> extends Page<infer Item> ? Item : never;

/** Reads a paged list. `data` is the items of all pages so far. */
export function useList<E extends Endpoint>(
  endpoint: E,
  input: Input<E>,
  { enabled, every, keepWhileLoading }: ReadOptions & { keepWhileLoading?: boolean } = {},
) {
  return useInfiniteQuery({
    queryKey: [endpoint.path, input, 'pages'],
    queryFn: async ({ signal, pageParam }) => {
      const query = { ...(input as { query?: object }).query, cursor: pageParam };
      return (await call(endpoint, { ...(input as object), query } as Input<E>, signal)) as Page<ItemOf<E>>;
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepWhileLoading ? keepPreviousData : undefined,
    enabled,
    refetchInterval: every,
  });
}

interface ActionOptions<Result> {
  onDone?(result: Result): unknown;
  /** If true, the caller shows `error` itself, as a form does. Otherwise a failure appears as a toast. */
  inline?: boolean;
  /** Reverses the change. With it, a dialog can be cancelled while the change is under way. */
  undo?(result: Result): Promise<unknown>;
}

/**
 * Every control that changes something goes through this. It runs the change, then refreshes what is on the page.
 * It is pending until both are done, and ignores `mutate` meanwhile, so give each row of a list its own.
 */
export function useChange<Argument, Result>(
  change: (argument: Argument) => Promise<Result>,
  { onDone, inline, undo }: ActionOptions<Result> = {},
) {
  // Not `isPending`, which is still false for a second press that comes before the next render.
  const phase = useRef<'idle' | 'running' | 'cancelled'>('idle');
  const isCancelled = () => phase.current === 'cancelled';
  const mutation = useMutation({
    mutationFn: change,
    onSuccess: (result) => isCancelled() || onDone?.(result),
    onError: (error) => inline || isCancelled() || showFailure(error),
    async onSettled(result) {
      if (!isCancelled()) await refreshPage();
      if (isCancelled() && result !== undefined) await undo?.(result).then(refreshPage, showFailure);
      phase.current = 'idle';
    },
  });
  const mutate: typeof mutation.mutate = (...input) => {
    if (phase.current !== 'idle') return;
    phase.current = 'running';
    noteChangeStarted();
    mutation.mutate(...input);
  };
  function cancel(): void {
    if (phase.current === 'running') phase.current = 'cancelled';
  }
  return { ...mutation, mutate, cancel: undo && cancel };
}

export function useAction<E extends Endpoint>(endpoint: E, options?: ActionOptions<ResponseOf<E>>) {
  return useChange((input: Input<E>) => call(endpoint, input), options);
}
