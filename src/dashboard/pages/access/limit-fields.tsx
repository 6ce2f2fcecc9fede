import { useState } from 'react';
import { listBrowsers } from '../../../protocol/api/browsers.ts';
import { listToolsets } from '../../../protocol/api/tools.ts';
import { useApi, useList } from '../../api/queries.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { Checkbox, CheckboxGroup, Select, type Values } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';

function useOwnBrowsers() {
  const { id } = useMe();
  return useList(listBrowsers, { query: { limit: 500 } }).data?.filter((browser) => browser.owner.id === id) ?? [];
}

export function limitsOf(values: Values) {
  return {
    browser_id: values.optional('browser_id'),
    toolsets: values.text('tools') === 'chosen' ? values.all('toolsets') : undefined,
    read_only: values.checked('read_only'),
  };
}

/** The fields that limit a token or an app to one browser, to some toolsets and to reading. */
export function LimitFields({ suggested }: { suggested?: string[] | null }) {
  const [choosing, setChoosing] = useState(Boolean(suggested));
  const [ticked, setTicked] = useState<string[]>(suggested ?? ['core']);
  const toolsets = useApi(listToolsets, {}).data?.toolsets ?? [];
  const optIn = toolsets.filter((set) => !set.granted_by_default).map(({ name }) => name);
  const mayAct = useHasRole('operator');
  const powerful = ticked.filter((set) => optIn.includes(set));
  return (
    <>
      <Select name="browser_id" label="Browser">
        <option value="">{mayAct ? 'All of my browsers' : 'All that my tokens may read'}</option>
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
        <CheckboxGroup name="toolsets" label="Toolsets">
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
        </CheckboxGroup>
      )}
      {choosing && powerful.length > 0 && (
        <Notice tone="warn" title={`This includes ${powerful.join(', ')}`}>
          That is more than a standard token gets. Give it only to an agent that you trust with it.
        </Notice>
      )}
      {mayAct ? (
        <Checkbox
          name="read_only"
          label="Read-only"
          hint="It can look at pages and files, and cannot click, type or navigate."
        />
      ) : (
        <Notice title="It will be read-only">As a viewer, you can give an agent no more than that.</Notice>
      )}
    </>
  );
}
