import { RefreshCw } from 'lucide-react';
import { Button } from '../../ui/button.tsx';

export function RefreshButton({ query }: { query: { isFetching: boolean; refetch(): unknown } }) {
  return (
    <Button icon={RefreshCw} busy={query.isFetching} onClick={() => query.refetch()}>
      Refresh
    </Button>
  );
}
