import { Plug } from 'lucide-react';
import { type Grant, listGrants, revokeGrant } from '../../../protocol/api/grants.ts';
import { call } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { useCredentialList } from './reach.tsx';

function Disconnect({ id, name }: Grant) {
  return (
    <ConfirmButton verb="Disconnect" subject={name} run={() => call(revokeGrant, { params: { id } })}>
      It is cut off within seconds, and has to ask again to come back.
    </ConfirmButton>
  );
}

export function AppsPart() {
  const { scope, scopeSwitch, columns } = useCredentialList();
  const grants = useList(listGrants, { query: { scope } }, { keepWhileLoading: true });
  const empty = (
    <Empty icon={Plug} title="No connected apps">
      Give a client the hub's MCP address and no token. It sends you here to allow it.
    </Empty>
  );
  return (
    <Section title="Connected apps" about="MCP clients that you have allowed through OAuth. Each chose its own name.">
      <Listed list={grants} empty={empty}>
        {(rows) => (
          <Table<Grant>
            label="Connected apps"
            rows={rows}
            keyOf={(grant) => grant.id}
            columns={[
              { title: 'App', cell: ({ name }) => <span className="foreign font-semibold">{name}</span> },
              ...columns,
              { title: 'Allowed', cell: ({ created_at }) => <Relative at={created_at} /> },
              { title: 'Actions', kind: 'actions', cell: (grant) => <Disconnect {...grant} /> },
            ]}
          />
        )}
      </Listed>
      {scopeSwitch}
    </Section>
  );
}
