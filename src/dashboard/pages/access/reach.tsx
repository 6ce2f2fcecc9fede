import { useState } from 'react';
import { listBrowsers } from '../../../protocol/api/browsers.ts';
import type { Token } from '../../../protocol/api/tokens.ts';
import { listToolsets } from '../../../protocol/api/tools.ts';
import { useApi, useList } from '../../api/queries.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { Checkbox, Select, type Values } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import type { Column } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';

function useOwnBrowsers() {
  const { id } = useMe();
  return useList(listBrowsers, { query: { limit: 500 } }).data?.filter((browser) => browser.owner.id === id) ?? [];
}

export function reachOf(values: Values) {
  return {
    browser_id: values.optional('browser'),
    toolsets: values.text('tools') === 'chosen' ? values.all('toolsets') : undefined,
    read_only: values.all('read_only').length > 0,
  };
}

/** The fields that limit a token or an app to one browser, to some toolsets and to reading. */
export function ReachFields({ suggested }: { suggested?: string[] | null }) {
  const [choosing, setChoosing] = useState(Boolean(suggested));
  const [ticked, setTicked] = useState<string[]>(suggested ?? ['core']);
  const toolsets = useApi(listToolsets, {}).data?.toolsets ?? [];
  const optIn = toolsets.filter((set) => !set.granted_by_default).map(({ name }) => name);
  const powerful = ticked.filter((set) => optIn.includes(set));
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
        <option value="standard">
          Standard{optIn.length > 0 && `: all but ${new Intl.ListFormat('en-GB').format(optIn)}`}
        </option>
        <option value="chosen">Only the toolsets that I choose</option>
      </Select>
      {choosing && (
        <fieldset className="grid grid-cols-2 gap-x-3 gap-y-2">
          <legend className="sr-only">Toolsets</legend>
          {toolsets.map(({ name: set, description }) => (
            <Checkbox
              key={set}
              name="toolsets"
              value={set}
              label={set}
              hint={description}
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
          That reaches beneath the page or past the browser. Give it only to an agent that you trust with it.
        </Notice>
      )}
      <Checkbox
        name="read_only"
        label="Read-only"
        hint="It can look at pages and files, and cannot click, type or navigate"
      />
    </>
  );
}

type Credential = Pick<Token, 'account_name' | 'browser_id' | 'toolsets' | 'read_only' | 'last_used_at'>;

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
    {
      title: 'Tools',
      cell: ({ toolsets, read_only }) => `${toolsets?.join(', ') ?? 'Standard'}${read_only ? ' (read-only)' : ''}`,
    },
    { title: 'Last used', cell: ({ last_used_at }) => (last_used_at ? <Relative at={last_used_at} /> : 'Never') },
  ];
  const scopeSwitch = useHasRole('admin') && (
    <Checkbox label="Show everyone's" checked={everyone} onChange={({ target }) => setEveryone(target.checked)} />
  );
  return { scope: everyone ? ('all' as const) : ('own' as const), scopeSwitch, columns };
}
