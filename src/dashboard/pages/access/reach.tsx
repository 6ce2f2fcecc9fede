import { useState } from 'react';
import { DEFAULT_TOOLSETS, TOOLSETS, type Toolset } from '../../../protocol/access.ts';
import { listBrowsers } from '../../../protocol/api/browsers.ts';
import type { Token } from '../../../protocol/api/tokens.ts';
import { useList } from '../../api/queries.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { Checkbox, Select, type Values } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import type { Column } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';

const PURPOSES: Record<Toolset, string> = {
  core: 'Browse, read and fill in',
  unified: 'The same, in five tools',
  cdp: 'Raw DevTools, past policy',
  vision: 'Mouse by coordinates',
  pdf: 'Save pages as PDF',
  storage: 'Cookies and storage',
  network: 'Routes and HAR export',
  vnc: 'See who is watching',
  desktop: 'Whole screen, past policy',
  ops: 'Services and processes',
};

function useOwnBrowsers() {
  const { id } = useMe();
  return useList(listBrowsers, { query: { limit: 500 } }).data?.filter((browser) => browser.owner.id === id) ?? [];
}

export function reachOf(values: Values) {
  const ticked = values.all('toolsets');
  return {
    browser_id: values.optional('browser'),
    toolsets: values.text('tools') === 'chosen' ? TOOLSETS.filter((set) => ticked.includes(set)) : undefined,
  };
}

/** The fields that limit a token or an app to one browser and to some toolsets. */
export function ReachFields({ suggested }: { suggested?: Toolset[] | null }) {
  const [choosing, setChoosing] = useState(Boolean(suggested));
  const [ticked, setTicked] = useState<Toolset[]>(suggested ?? ['core']);
  const powerful = ticked.filter((set) => !DEFAULT_TOOLSETS.includes(set));
  return (
    <>
      <Select name="browser" label="Browser">
        <option value="">All of my browsers</option>
        {useOwnBrowsers().map(({ id, name }) => (
          <option key={id} value={id}>
            Only {name}
          </option>
        ))}
      </Select>
      <Select
        name="tools"
        label="Tools"
        value={choosing ? 'chosen' : 'standard'}
        onChange={({ target }) => setChoosing(target.value === 'chosen')}
      >
        <option value="standard">Standard: all but cdp, desktop and ops</option>
        <option value="chosen">Only the toolsets that I choose</option>
      </Select>
      {choosing && (
        <fieldset className="grid grid-cols-2 gap-x-3 gap-y-2">
          <legend className="sr-only">Toolsets</legend>
          {TOOLSETS.map((set) => (
            <Checkbox
              key={set}
              name="toolsets"
              value={set}
              label={set}
              hint={PURPOSES[set]}
              checked={ticked.includes(set)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, set] : ticked.filter((other) => other !== set))
              }
            />
          ))}
        </fieldset>
      )}
      {choosing && powerful.length > 0 && (
        <Notice tone="warn" title={`This includes ${powerful.join(', ')}`}>
          That reaches past policy or past the browser. Give it only to an agent that you trust with it.
        </Notice>
      )}
    </>
  );
}

type Credential = Pick<Token, 'account_name' | 'browser_id' | 'toolsets' | 'last_used_at'>;

/** What the lists of tokens and of apps share: an admin's switch to everyone's, and the columns about reach. */
export function useCredentialList() {
  const [everyone, setEveryone] = useState(false);
  const browsers = useOwnBrowsers();
  const nameOf = (id: string) => browsers.find((browser) => browser.id === id)?.name ?? id;
  const columns: Column<Credential>[] = [
    ...(everyone ? [{ title: 'Account', cell: (row: Credential) => row.account_name }] : []),
    {
      title: 'Browser',
      cell: ({ browser_id }) => <span className="foreign">{browser_id ? nameOf(browser_id) : 'All'}</span>,
    },
    { title: 'Tools', cell: ({ toolsets }) => toolsets?.join(', ') ?? 'Standard' },
    { title: 'Last used', cell: ({ last_used_at }) => (last_used_at ? <Relative at={last_used_at} /> : 'Never') },
  ];
  const scopeSwitch = useHasRole('admin') && (
    <Checkbox label="Show everyone's" checked={everyone} onChange={({ target }) => setEveryone(target.checked)} />
  );
  return { scope: everyone ? ('all' as const) : ('own' as const), scopeSwitch, columns };
}
