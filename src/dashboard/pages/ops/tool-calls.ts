import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { cancelHeldCall, getHeldCall, startHeldCall, type ToolReply } from '../../../protocol/api/tools.ts';
import { call } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { useAction, useChange } from '../../api/queries.ts';
import { showDone } from '../../ui/toasts.tsx';

type Arguments = Record<string, unknown>;

const HELD_POLL_MS = 500;

/** Ends when the held call has run, or with the reason why it did not. */
async function replyOfHeldCall(id: string, onApproved: () => void, signal?: AbortSignal): Promise<ToolReply> {
  for (;;) {
    const held = await call(getHeldCall, { params: { id } }, signal).catch((error) => {
      // The call still waits while the hub is out of reach.
      if (!(error instanceof ApiError && error.details.no_answer)) throw error;
    });
    if (held?.reply) return held.reply;
    if (held?.state === 'running') onApproved();
    await new Promise((resolve) => setTimeout(resolve, HELD_POLL_MS));
  }
}

/** If a rule holds the call, `heldBy` is its request's id, and the hub runs it on approval. `signal` withdraws it. */
function useToolCall(name: string) {
  const [heldBy, setHeldBy] = useState<string>();
  async function run(args: Arguments, signal?: AbortSignal): Promise<ToolReply> {
    try {
      return await call(startHeldCall, { body: { tool: name, arguments: args } });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'approval_pending') throw error;
      const id = String(error.details.request_id);
      const release = () => setHeldBy((current) => (current === id ? undefined : current));
      setHeldBy(id);
      return await replyOfHeldCall(id, release, signal).finally(() => {
        release();
        // If this fails too, the request expires by itself.
        if (signal?.aborted) call(cancelHeldCall, { params: { id } }).catch(() => {});
      });
    }
  }
  return { heldBy, run };
}

/** Reads when shown and on `refetch`, never by itself: every read is a journal entry, and entries refresh the page. */
export function useToolRead<Result>(name: string, args: Arguments = {}) {
  const { heldBy, run } = useToolCall(name);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['tool', name, args],
    queryFn: async ({ signal }) => (await run(args, signal)).result as Result,
    staleTime: 'static',
    gcTime: 0,
    retry: false,
    placeholderData: keepPreviousData,
  });
  // When systemd or a container is away, no banner says so, and an old list would pass for a current one.
  return { data: error ? undefined : data, error, isFetching, refetch, heldBy };
}

export type ToolChange = ReturnType<typeof useToolChange>;

/** A change that a rule holds stays pending. It runs on approval even if this page is left, unless it is cancelled. */
export function useToolChange(name: string, onDone?: (reply: ToolReply) => void) {
  const { heldBy, run } = useToolCall(name);
  const change = useChange((args: Arguments) => run(args), { inline: true, onDone });
  const withdraw = useAction(cancelHeldCall, { onDone: () => showDone('The request is withdrawn. Nothing was done.') });
  const cancel = heldBy ? () => withdraw.mutate({ params: { id: heldBy } }) : undefined;
  const withdrawn = withdraw.isSuccess && withdraw.submittedAt > change.submittedAt;
  return { ...change, error: withdrawn ? null : change.error, heldBy, cancel };
}
