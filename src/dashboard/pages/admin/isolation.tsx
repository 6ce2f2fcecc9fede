import { getSystem } from '../../../protocol/api/admin.ts';
import { useApi } from '../../api/queries.ts';
import { Status } from '../../ui/badge.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Facts, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';

export function IsolationTab() {
  return (
    <Loaded query={useApi(getSystem, {})}>
      {({ isolation, runtime, version, public_url }) => (
        <>
          <Section title="Isolation in force" about="What really stands between a browser and this machine.">
            <Table
              label="Boundaries"
              rows={isolation.boundaries}
              keyOf={(boundary) => boundary.name}
              columns={[
                {
                  title: 'Boundary',
                  cell: ({ name }) => <span className="whitespace-nowrap font-semibold">{name}</span>,
                },
                {
                  title: 'State',
                  cell: ({ in_force }) => (
                    <Status tone={in_force ? 'good' : 'bad'}>{in_force ? 'In force' : 'Not in force'}</Status>
                  ),
                },
                { title: 'How', cell: ({ detail }) => detail },
              ]}
            />
          </Section>
          <Section title="This hub">
            <Facts facts={{ Version: version, Runtime: runtime, Address: <code>{public_url}</code> }} />
          </Section>
        </>
      )}
    </Loaded>
  );
}
