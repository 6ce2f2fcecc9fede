import { useMemo, useState } from 'react';
import { type JournalEntry, listTimeline } from '../../../protocol/api/journal.ts';
import { listThumbnails } from '../../../protocol/api/screens.ts';
import { useJournal } from '../../api/live.ts';
import { useList } from '../../api/queries.ts';

const PAGE = 100;
/** A thumbnail is taken a moment after its entry, and has no entry of its own. */
const THUMBNAILS_MS = 4000;

/** Looking at a page is itself an entry, and would bury the rest. The audit log has these. */
const isAboutViewers = ({ action }: JournalEntry) => action.startsWith('viewer.');

/** A browser's entries, newest first. A new one shows as it is streamed, without waiting for the next read. */
export function useTimeline(id: string, awake: boolean) {
  const list = useList(listTimeline, { params: { id }, query: { limit: PAGE } });
  const [streamed, setStreamed] = useState<JournalEntry[]>([]);
  useJournal((entry) => entry.browser_id === id && setStreamed((earlier) => [entry, ...earlier].slice(0, PAGE)));

  const entries = useMemo(() => {
    if (!list.data) return undefined;
    const newestRead = list.data[0]?.id ?? 0;
    return [...streamed.filter((entry) => entry.id > newestRead), ...list.data].filter(
      (entry) => !isAboutViewers(entry),
    );
  }, [list.data, streamed]);

  const thumbnails = useList(
    listThumbnails,
    { params: { id }, query: { limit: PAGE } },
    { every: awake && THUMBNAILS_MS },
  );
  const pictured = useMemo(() => new Set(thumbnails.data?.map((thumbnail) => thumbnail.entry_id)), [thumbnails.data]);

  return {
    data: entries,
    error: list.error,
    refetch: list.refetch,
    hasNextPage: list.hasNextPage,
    isFetchingNextPage: list.isFetchingNextPage,
    fetchNextPage: () => Promise.all([list.fetchNextPage(), thumbnails.hasNextPage && thumbnails.fetchNextPage()]),
    /** The entries that have a thumbnail of their own. */
    pictured,
  };
}

export type Timeline = ReturnType<typeof useTimeline>;
