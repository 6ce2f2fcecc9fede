import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { callTool } from '../../../protocol/api/tools.ts';
import { call } from '../../api/client.ts';

type Arguments = Record<string, unknown>;

export const runTool = (name: string, body: Arguments, signal?: AbortSignal) =>
  call(callTool, { params: { name }, body }, signal);

async function toolResult<Result>(name: string, args: Arguments, signal?: AbortSignal): Promise<Result> {
  return (await runTool(name, args, signal)).result as Result;
}

/** Reads when shown and on `refetch`, never by itself: every read is a journal entry, and entries refresh the page. */
export function useToolRead<Result>(name: string, args: Arguments = {}) {
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['tool', name, args],
    queryFn: ({ signal }) => toolResult<Result>(name, args, signal),
    staleTime: 'static',
    gcTime: 0,
    retry: false,
    placeholderData: keepPreviousData,
  });
  // When systemd or a container is away, no banner says so, and an old list would pass for a current one.
  return { data: error ? undefined : data, error, isFetching, refetch };
}

export function useToolChange<Result>(name: string, onDone: (result: Result) => void) {
  return useMutation({ mutationFn: (args: Arguments) => toolResult<Result>(name, args), onSuccess: onDone });
}
