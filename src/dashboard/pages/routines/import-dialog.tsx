import { useState } from 'react';
import { putRoutine, type RoutineView } from '../../../protocol/api/routines.ts';
import { call } from '../../api/client.ts';
import { useChange } from '../../api/queries.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, TextField, type Values } from '../../ui/form.tsx';
import { FileField } from './local-files.tsx';

export function ImportDialog({ onDone, onClose }: { onDone(routine: RoutineView): void; onClose(): void }) {
  const [yaml, setYaml] = useState('');
  const [name, setName] = useState('');
  const action = useChange(
    (values: Values) =>
      call(putRoutine, { params: { name }, body: { yaml, revision: values.checked('replace') ? undefined : 0 } }),
    { inline: true, onDone },
  );

  async function read(file: File | undefined): Promise<void> {
    const text = (await file?.text()) ?? '';
    setYaml(text);
    setName(/^name: *["']?([\w-]+)/m.exec(text)?.[1] ?? '');
  }

  return (
    <FormDialog
      title="Import a routine"
      submit="Import"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate(values)}
    >
      <FileField
        name="yaml"
        label="File"
        required
        accept=".yaml,.yml"
        hint="A routine acts with your logins. Read one that came from someone else before you run it."
        onChange={({ target }) => read(target.files?.[0])}
      />
      <TextField
        name="name"
        label="Name"
        required
        maxLength={48}
        value={name}
        onChange={({ target }) => setName(target.value.trim())}
      />
      <Checkbox name="replace" label="Replace a routine of that name" />
    </FormDialog>
  );
}
