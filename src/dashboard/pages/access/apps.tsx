import { Plug } from 'lucide-react';
import { type Grant, listGrants, revokeGrant } from '../../../protocol/api/grants.ts';
import { call } from '../../api/client.ts';
import { useList } from '../../api/queries.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { CREDENTIALS_POLL_MS, Origin, useCredentialList } from './credential-list.tsx';

export function AppsTab() {
  const { scope, scopeSwitch, columns, whose } = useCredentialList('App');
  const grants = useList(listGrants, { query: { scope } }, { keepWhileLoading: true, every: CREDENTIALS_POLL_MS });
  const disconnect = (grant: Grant) => (
    <ConfirmButton
      verb="Disconnect"
      subject={grant.name}
      title={`Disconnect ${whose(grant)} app ${grant.name}?`}
      run={() => call(revokeGrant, { params: { id: grant.id } })}
    >
      <Origin credential={grant} />. It is cut off within seconds, and has to ask again to come back.
    </ConfirmButton>
  );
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
            columns={[...columns, { title: 'Actions', kind: 'actions', cell: disconnect }]}
          />
        )}
      </Listed>
      {scopeSwitch}
    </Section>
  );
}
