import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { hasCode } from '../api/client.ts';
import { Button } from './button.tsx';
import { Failure } from './notice.tsx';

interface QueryState<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** A query with no data forgets its error each time that it tries again, which would make the page flicker. */
export function useSteadyError({ data, error }: QueryState<unknown>): Error | null {
  const [last, setLast] = useState(error);
  const steady = error ?? (data === undefined ? last : null);
  if (steady !== last) setLast(steady);
  return steady;
}

export function Loading() {
  return (
    <div role="status" className="flex items-center justify-center gap-2 p-10 text-muted">
      <LoaderCircle className="animate-spin" />
      Loading
    </div>
  );
}

/** Shows a query's data, or that it is loading, or why it failed. Old data stays while the hub is unreachable. */
export function Loaded<Data>({ query, children }: { query: QueryState<Data>; children: (data: Data) => ReactNode }) {
  const { data } = query;
  const error = useSteadyError(query);
  if (data !== undefined && (!error || hasCode(error, 'unavailable'))) return children(data);
  if (!error) return <Loading />;
  return <Failure error={error} action={<Button onClick={() => query.refetch()}>Try again</Button>} />;
}

interface Paging {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage(): unknown;
}

export function ShowMore({ list }: { list: Paging }) {
  if (!list.hasNextPage) return null;
  return (
    <Button className="self-center" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
      Show more
    </Button>
  );
}

interface ListedProps<Item> {
  list: QueryState<Item[]> & Paging;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

/** A paged list from `useList`, in each of its states. */
export function Listed<Item>({ list, empty, children }: ListedProps<Item>) {
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          {items.length === 0 ? empty : children(items)}
          <ShowMore list={list} />
        </>
      )}
    </Loaded>
  );
}
