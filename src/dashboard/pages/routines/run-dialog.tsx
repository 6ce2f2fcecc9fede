import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { listBrowsers } from '../../../protocol/api/browsers.ts';
import { type RoutineSummary, startRun } from '../../../protocol/api/routines.ts';
import { call } from '../../api/client.ts';
import { useChange, useList } from '../../api/queries.ts';
import { useMe } from '../../shell/signed-in.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Select, TextArea, TextField, type Values } from '../../ui/form.tsx';
import { humanize } from '../../ui/format.ts';
import { base64Of, chosenFile, FileField } from './local-files.tsx';

type Param = RoutineSummary['params'][string];

const ENCODINGS = {
  '': 'Unicode (UTF-8 or UTF-16)',
  'windows-1252': 'Western European (Windows-1252)',
  'windows-1250': 'Central European (Windows-1250)',
  'windows-1251': 'Cyrillic (Windows-1251)',
  shift_jis: 'Japanese (Shift JIS)',
  gb18030: 'Chinese (GB 18030)',
};

/** Apart from the form's own fields, since a parameter may be named `rows`. */
const fieldName = (param: string) => `param:${param}`;

export function ParamField({ name, param, required }: { name: string; param: Param; required: boolean }) {
  const common = { name: fieldName(name), label: humanize(name), hint: param.description, required };
  if (param.password) return <TextField {...common} type="password" autoComplete="off" />;
  const Field = param.default?.includes('\n') ? TextArea : TextField;
  return <Field {...common} defaultValue={param.default} />;
}

/** A form gives its line breaks as CR LF. */
export const paramValues = (values: Values, names: string[]) =>
  Object.fromEntries(names.map((name) => [name, values.text(fieldName(name)).replaceAll('\r\n', '\n')]));

function BrowserField({ preferred }: { preferred: string | null }) {
  const browsers = useList(listBrowsers, { query: { limit: 500 } }).data?.filter(({ access }) => access !== 'watch');
  const [chosen, setChosen] = useState<string>();
  const { id: me } = useMe();
  const ownDefault = browsers?.find(({ is_default, owner }) => is_default && owner.id === me);
  const usual = browsers?.find(({ id }) => id === preferred) ?? ownDefault;
  return (
    <Select
      name="browser_id"
      label="Browser"
      hint="The run uses this browser's logins and files."
      value={chosen ?? (browsers ? usual?.id : preferred) ?? ''}
      onChange={({ target }) => setChosen(target.value)}
    >
      {!browsers && <option value={preferred ?? ''}>The usual one</option>}
      {browsers && !ownDefault && <option value="">default</option>}
      {browsers?.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
}

export function RunDialog({ routine, onClose }: { routine: RoutineSummary; onClose(): void }) {
  const navigate = useNavigate();
  const [fromFile, setFromFile] = useState(false);
  const params = Object.entries(routine.params);
  const columns = params.filter(([, { password }]) => !password).map(([name]) => name);
  // With a file, the form asks only for passwords, which nobody should have to write into one.
  const asked = params.filter(([, { password }]) => !fromFile || password);

  async function start({ values, file }: { values: Values; file: File | undefined }) {
    const given = Object.entries(
      paramValues(
        values,
        asked.map(([name]) => name),
      ),
    );
    const body = {
      name: routine.name,
      browser_id: values.optional('browser_id'),
      params: Object.fromEntries(given.filter(([, value]) => !fromFile || value !== '')),
      ...(file && { rows: file.name, rows_base64: await base64Of(file), encoding: values.optional('encoding') }),
    };
    return call(startRun, { body });
  }
  const action = useChange(start, { inline: true, onDone: ({ id }) => navigate({ to: '/runs/$id', params: { id } }) });

  return (
    <FormDialog
      title={`Run ${routine.name}`}
      submit="Run"
      action={action}
      onClose={onClose}
      onSubmit={(values, form) => action.mutate({ values, file: chosenFile(form, 'rows') })}
    >
      {params.length > 0 && (
        <Select
          label="How often"
          value={fromFile ? 'file' : 'once'}
          onChange={({ target }) => setFromFile(target.value === 'file')}
        >
          <option value="once">Once, with these values</option>
          <option value="file">Once for each row of a file</option>
        </Select>
      )}
      {fromFile && (
        <>
          <FileField
            name="rows"
            label="CSV or JSON file"
            required
            accept=".csv,.tsv,.txt,.json"
            hint={`Columns: ${columns.join(', ') || 'none needed'}. The whole file is checked before the first row runs.`}
          />
          <Select name="encoding" label="Character set">
            {Object.entries(ENCODINGS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </>
      )}
      {asked.map(([name, param]) => (
        <ParamField key={name} name={name} param={param} required={!fromFile && param.default === undefined} />
      ))}
      <BrowserField preferred={routine.browser_id} />
    </FormDialog>
  );
}
