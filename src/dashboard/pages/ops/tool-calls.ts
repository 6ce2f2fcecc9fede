import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { callTool, cancelHeldCall, getHeldCall, type ToolReply } from '../../../protocol/api/tools.ts';
import { call } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { useAction, useChange } from '../../api/queries.ts';
import { showDone } from '../../ui/toasts.tsx';

type Arguments = Record<string, unknown>;

const HELD_POLL_MS = 500;

async function toolResult<Result>(name: string, body: Arguments, signal: AbortSignal): Promise<Result> {
  return (await call(callTool, { params: { name }, body }, signal)).result as Result;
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

/** Ends when the held call has run, or with the reason why it did not. */
async function replyOfHeldCall(id: string, onRunning: () => void): Promise<ToolReply> {
  for (;;) {
    const held = await call(getHeldCall, { params: { id } }).catch((error) => {
      // The call still waits while the hub is out of reach.
      if (!(error instanceof ApiError && error.details.no_answer)) throw error;
    });
    if (held?.reply) return held.reply;
    if (held?.state === 'running') onRunning();
    await new Promise((resolve) => setTimeout(resolve, HELD_POLL_MS));
  }
}

export type ToolChange = ReturnType<typeof useToolChange>;

/**
 * Calls a tool that changes something. If a rule holds the call, it stays pending with `heldBy` set, and the hub runs it
 * on approval whether or not this page is still open. Until then `cancel` stops it.
 */
export function useToolChange(name: string, onDone?: (reply: ToolReply) => void) {
  const [heldBy, setHeldBy] = useState<string>();
  async function run(body: Arguments): Promise<ToolReply> {
    try {
      return await call(callTool, { params: { name }, query: { when_held: 'run_later' }, body });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'approval_pending') throw error;
      const id = String(error.details.request_id);
      setHeldBy(id);
      return await replyOfHeldCall(id, () => setHeldBy(undefined));
    } finally {
      setHeldBy(undefined);
    }
  }
  const change = useChange(run, { inline: true, onDone });
  const withdraw = useAction(cancelHeldCall, { onDone: () => showDone('The request is withdrawn. Nothing was done.') });
  const cancel = heldBy ? () => withdraw.mutate({ params: { id: heldBy } }) : undefined;
  const withdrawn = withdraw.isSuccess && withdraw.submittedAt > change.submittedAt;
  return { ...change, error: withdrawn ? null : change.error, heldBy, cancel };
}
