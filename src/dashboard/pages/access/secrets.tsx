import { LockKeyhole, Plus } from 'lucide-react';
import { useState } from 'react';
import { listSecrets, putSecret, removeSecret, type Secret } from '../../../protocol/api/secrets.ts';
import { call } from '../../api/client.ts';
import { fieldError } from '../../api/errors.ts';
import { useChange, useList } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, TextArea, TextField, type Values } from '../../ui/form.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { sitesIn } from './sites.ts';

interface SecretDialogProps {
  /** Absent for a new one. */
  secret: Secret | undefined;
  taken: string[];
  onClose(): void;
}

function SecretDialog({ secret, taken, onClose }: SecretDialogProps) {
  const save = async (values: Values) => {
    const name = secret?.name ?? values.text('name').trim();
    // The hub would replace it, and a stored value cannot be read back.
    if (!secret && taken.includes(name)) {
      throw fieldError('name', `You have a secret named ${name}. Edit that one, or pick another name.`);
    }
    const entered = (field: string) => (values.checked(`drop_${field}`) ? null : values.text(field) || undefined);
    const origins = sitesIn(values.text('origins'));
    return call(putSecret, {
      params: { name },
      body: {
        origins,
        fields: values.checked('any_field') ? 'any' : 'password',
        password: entered('password'),
        totp_seed: entered('totp_seed'),
      },
    });
  };
  // An edit cannot be undone, since the value that it replaces cannot be read.
  const undo = secret ? undefined : ({ name }: Secret) => call(removeSecret, { params: { name } });
  const action = useChange(save, { inline: true, onDone: onClose, undo });
  const kept = (form: Secret['forms'][number]) => (secret?.forms.includes(form) ? 'Unchanged' : undefined);
  const hasBoth = secret?.forms.length === 2;

  return (
    <FormDialog
      title={secret ? `Edit ${secret.name}` : 'New secret'}
      submit="Save"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate(values)}
    >
      {!secret && <TextField name="name" label="Name" required maxLength={64} placeholder="shop" />}
      <TextArea
        name="origins"
        label="Sites"
        required
        rows={2}
        autoCapitalize="none"
        spellCheck={false}
        defaultValue={secret?.origins.join('\n')}
        placeholder="https://shop.example.com"
        hint="One address on each line. The secret is typed nowhere else."
      />
      <TextField
        name="password"
        type="password"
        label="Password"
        autoComplete="new-password"
        placeholder={kept('secret')}
      />
      <Checkbox
        name="any_field"
        label="Allow it in any field"
        defaultChecked={secret?.fields === 'any'}
        hint="For a value such as an API key. Otherwise it goes only into password fields, where a site does not publish it."
      />
      {hasBoth && <Checkbox name="drop_password" label="Forget the password" />}
      <TextField
        name="totp_seed"
        type="password"
        label="Seed for one-time codes"
        autoComplete="new-password"
        placeholder={kept('totp')}
        hint="The set-up key that a site shows beside its QR code, or its otpauth:// address."
      />
      {hasBoth && <Checkbox name="drop_totp_seed" label="Forget the seed" />}
    </FormDialog>
  );
}

function Lines({ lines }: { lines: string[] }) {
  return lines.map((line) => (
    <code key={line} className="foreign block">
      {line}
    </code>
  ));
}

export function SecretsTab() {
  if (useHasRole('operator')) return <SecretList />;
  return (
    <Notice title="Secrets need the operator role">A viewer's agents type nothing, so they have no use for one.</Notice>
  );
}

function SecretList() {
  const secrets = useList(listSecrets, { query: { limit: 500 } });
  const [editing, setEditing] = useState<{ secret?: Secret }>();

  const actions = (secret: Secret) => (
    <>
      <Button size="small" aria-label={`Edit ${secret.name}`} onClick={() => setEditing({ secret })}>
        Edit
      </Button>
      <ConfirmButton
        verb="Remove"
        subject={secret.name}
        run={() => call(removeSecret, { params: { name: secret.name } })}
      >
        Agents can no longer type it, and its value cannot be brought back.
      </ConfirmButton>
    </>
  );
  return (
    <Section
      title="Secrets"
      about="An agent types a placeholder and the hub fills in the value, so a password never passes through a model."
      actions={
        <Button look="primary" icon={Plus} onClick={() => setEditing({})}>
          New secret
        </Button>
      }
    >
      <Listed
        list={secrets}
        empty={
          <Empty icon={LockKeyhole} title="No secrets">
            Store a password or a one-time-code seed, and agents can sign in while you are away.
          </Empty>
        }
      >
        {(rows) => (
          <Table
            label="Secrets"
            rows={rows}
            keyOf={(secret) => secret.name}
            columns={[
              { title: 'Name', cell: ({ name }) => <span className="foreign font-semibold">{name}</span> },
              {
                title: 'Agents type',
                cell: ({ name, forms }) => <Lines lines={forms.map((form) => `{{${form}:${name}}}`)} />,
              },
              { title: 'Sites', cell: ({ origins }) => <Lines lines={origins} /> },
              { title: 'Fields', cell: ({ fields }) => (fields === 'any' ? 'Any' : 'Password only') },
              {
                title: 'Last used',
                cell: ({ last_used_at }) => (last_used_at ? <Relative at={last_used_at} /> : 'Never'),
              },
              { title: 'Actions', kind: 'actions', cell: actions },
            ]}
          />
        )}
      </Listed>
      {editing && (
        <SecretDialog
          secret={editing.secret}
          taken={secrets.data?.map(({ name }) => name) ?? []}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
