import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { getReplayStep } from '../../../protocol/api/journal.ts';
import { call } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { showFailure } from '../../ui/toasts.tsx';

const STEP_MS = 1200;
const FAST_STEP_MS = 400;

export type Replay = ReturnType<typeof useReplay>;

/**
 * The step that the screen shows in place of the live picture. The hub says where it lies in the whole run, so nothing
 * depends on how much of the timeline is loaded. `entryId` comes from the page's address, and `onStep` changes that.
 */
export function useReplay(browserId: string, entryId: number | undefined, onStep: (id: number | undefined) => void) {
  const params = { id: browserId };
  const keyOf = (entry: number | undefined) => [getReplayStep.path, browserId, entry];
  const query = useQuery({
    queryKey: keyOf(entryId),
    queryFn: ({ signal }) => call(getReplayStep, { params, query: { entry: entryId } }, signal),
    enabled: entryId !== undefined,
    placeholderData: keepPreviousData,
    staleTime: STEP_MS,
  });
  const step = entryId === undefined ? undefined : query.data;

  const [playing, setPlaying] = useState(false);
  const [fast, setFast] = useState(false);
  /** Where the person has asked to go, until the hub has answered. */
  const [wanted, setWanted] = useState<number>();
  const jump = useRef<AbortController>(undefined);
  useEffect(() => () => jump.current?.abort(), []);

  async function goTo(position: number): Promise<void> {
    jump.current?.abort();
    jump.current = new AbortController();
    const { signal } = jump.current;
    setWanted(position);
    try {
      const found = await call(getReplayStep, { params, query: { position } }, signal);
      queryClient.setQueryData(keyOf(found.entry.id), found);
      await onStep(found.entry.id);
    } catch (error) {
      if (signal.aborted) return;
      setPlaying(false);
      if (error instanceof Error) showFailure(error);
    }
    if (!signal.aborted) setWanted(undefined);
  }

  const position = wanted ?? step?.position ?? 1;
  const atEnd = position >= (step?.total ?? 1);
  const advance = useEffectEvent(() => (atEnd ? setPlaying(false) : void goTo(position + 1)));
  const shownId = wanted === undefined ? step?.entry.id : undefined;
  useEffect(() => {
    if (!playing || shownId === undefined) return;
    const timer = setTimeout(advance, fast ? FAST_STEP_MS : STEP_MS);
    return () => clearTimeout(timer);
  }, [playing, fast, shownId]);

  return {
    step,
    /** Why the step in the address cannot be shown. */
    error: entryId === undefined || step ? null : query.error,
    position,
    playing,
    fast,
    setFast,
    goTo: (to: number) => void goTo(Math.max(1, Math.min(to, step?.total ?? 1))),
    pause: () => setPlaying(false),

    play({ fromStart = atEnd } = {}): void {
      if (fromStart) void goTo(1);
      setPlaying(true);
    },

    /** Shows one entry, or with none the live screen. */
    select(id: number | undefined): void {
      jump.current?.abort();
      setWanted(undefined);
      setPlaying(false);
      onStep(id);
    },
  };
}
