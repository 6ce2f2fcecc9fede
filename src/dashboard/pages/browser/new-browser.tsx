import { useNavigate } from '@tanstack/react-router';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { createBrowser, removeBrowser } from '../../../protocol/api/browsers.ts';
import { call } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { Button, type ButtonProps } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, TextField, type Values } from '../../ui/form.tsx';
import { LaunchFields, launchOptionsOf } from './launch-fields.tsx';

function NewBrowserDialog({ oneOff, onClose }: { oneOff: boolean; onClose(): void }) {
  const navigate = useNavigate();
  const action = useAction(createBrowser, {
    inline: true,
    undo: ({ id }) => call(removeBrowser, { params: { id } }),
    onDone: ({ id }) => navigate({ to: '/browsers/$id', params: { id } }),
  });
  const submit = (values: Values) =>
    action.mutate({
      body: {
        name: values.optional('name'),
        persistent: values.checked('persistent'),
        options: launchOptionsOf(values),
      },
    });
  return (
    <FormDialog
      title={oneOff ? 'One-off browser' : 'New browser'}
      submit="Start it"
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextField name="name" label="Name" maxLength={63} placeholder="Optional" hint="Agents pick it by this name." />
      <Checkbox
        name="persistent"
        label="Keep its logins and tabs"
        defaultChecked={!oneOff}
        hint="Otherwise it is removed when it stops."
      />
      <details open={oneOff}>
        <summary className="py-1 font-semibold">Launch settings</summary>
        <div className="mt-2">
          <LaunchFields options={{}} />
        </div>
      </details>
    </FormDialog>
  );
}

export function NewBrowserButton({
  oneOff = false,
  look = 'primary',
}: {
  oneOff?: boolean;
  look?: ButtonProps['look'];
}) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button look={look} icon={Plus} onClick={() => setOpen(true)}>
        {oneOff ? 'One-off browser' : 'New browser'}
      </Button>
      {open && <NewBrowserDialog oneOff={oneOff} onClose={() => setOpen(false)} />}
    </>
  );
}
