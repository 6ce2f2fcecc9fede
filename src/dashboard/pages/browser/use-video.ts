import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { findVideoPlace, getVideo, type VideoView } from '../../../protocol/api/videos.ts';
import { call } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';

/** A video grows without a journal entry. */
export const GROWTH_MS = 3000;

/** A place in a video. The player goes there once for each `key`. */
export interface VideoPlace {
  video: VideoView;
  timeMs: number;
  key: string;
}

/** Where a video shows the page after a timeline entry. Null if none does, and undefined until that is known. */
export function usePlaceOfEntry(id: string, entry: JournalEntry | undefined): VideoPlace | null | undefined {
  const { data, isError } = useQuery({
    queryKey: [findVideoPlace.path, id, entry?.id],
    async queryFn({ signal }) {
      const query = { at: entry?.at };
      const { place } = await call(findVideoPlace, { params: { id }, query }, signal);
      return place && { video: place.video, timeMs: place.time_ms, key: `${entry?.id} ${place.time_ms}` };
    },
    enabled: entry !== undefined,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.video.recording ? GROWTH_MS : false),
  });
  return !entry || isError ? null : data;
}

export function useVideo(id: string, videoId: string | undefined) {
  const enabled = videoId !== undefined;
  return useApi(getVideo, { params: { id, video: videoId ?? '' } }, { enabled, every: GROWTH_MS });
}
