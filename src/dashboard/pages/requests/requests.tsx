import { Link, Navigate, useParams } from '@tanstack/react-router';
import { Inbox } from 'lucide-react';
import { getRequest, listRequests, type RequestView } from '../../../protocol/api/requests.ts';
import { hasCode } from '../../api/client.ts';
import { useApi, useList } from '../../api/queries.ts';
import { Badge } from '../../ui/badge.tsx';
import { Listed, Loaded, useSteadyError } from '../../ui/loaded.tsx';
import { Empty, Page, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { MissingPage } from '../lost.tsx';
import { RequestCard } from './request-card.tsx';
import { WaitingList } from './waiting-list.tsx';
import { KINDS, outcomeOf } from './wording.ts';

const COLUMNS: Column<RequestView>[] = [
  {
    title: 'Request',
    cell: ({ id, summary }) => (
      <Link to="/requests/$id" params={{ id }} className="foreign line-clamp-2 font-semibold hover:underline">
        {summary}
      </Link>
    ),
  },
  { title: 'Kind', cell: ({ kind }) => KINDS[kind] },
  { title: 'From', cell: ({ credential_name }) => <span className="foreign">{credential_name}</span> },
  { title: 'Browser', cell: ({ browser_name }) => browser_name },
  { title: 'Outcome', cell: (request) => <Badge tone={outcomeOf(request).tone}>{outcomeOf(request).label}</Badge> },
  { title: 'By', cell: ({ decided_by_display_name }) => decided_by_display_name },
  { title: 'Asked', cell: ({ created_at }) => <Relative at={created_at} /> },
];

export function RequestsPage() {
  const requests = useList(listRequests, { query: { state: 'all', limit: 50 } });
  const empty = (
    <Empty icon={Inbox} title="No agent has asked for anything">
      When one needs a login, an answer or an approval, it waits here.
    </Empty>
  );
  return (
    <Page title="Requests">
      <WaitingList />
      <Listed list={requests} empty={empty}>
        {(all) => {
          const settled = all.filter((request) => request.state !== 'pending');
          return (
            settled.length > 0 && (
              <Section title="Earlier">
                <Table label="Earlier requests" rows={settled} keyOf={(request) => request.id} columns={COLUMNS} />
              </Section>
            )
          );
        }}
      </Listed>
    </Page>
  );
}

/** The address that notifications carry. A request about a browser is shown beside that browser's screen. */
export function RequestPage() {
  const { id } = useParams({ from: '/shell/requests/$id' });
  const request = useApi(getRequest, { params: { id } });
  if (hasCode(useSteadyError(request), 'not_found')) {
    return (
      <MissingPage
        title="No such request"
        about="It may be meant for another account than the one you signed in with."
      />
    );
  }
  // A browser that has been removed has no name any more.
  if (request.data?.browser_id && request.data.browser_name) {
    return <Navigate replace to="/browsers/$id" params={{ id: request.data.browser_id }} search={{ request: id }} />;
  }
  return (
    <div className="mx-auto w-full max-w-xl">
      <Page title="Request">
        <Loaded query={request}>{(data) => <RequestCard request={data} />}</Loaded>
      </Page>
    </div>
  );
}
