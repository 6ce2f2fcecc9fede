import { Link2, Pencil, UserCheck, UserPlus, UserX } from 'lucide-react';
import { useState } from 'react';
import { ROLES, type Role, roleSchema } from '../../../protocol/access.ts';
import { changePerson, createSignInLink, listPeople, type Person, removePerson } from '../../../protocol/api/people.ts';
import { call } from '../../api/client.ts';
import { useAction, useList } from '../../api/queries.ts';
import { useMe } from '../../shell/signed-in.tsx';
import { ActionsMenu } from '../../ui/actions-menu.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Confirm } from '../../ui/confirm.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Select, TextField } from '../../ui/form.tsx';
import { humanize } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { MenuItem } from '../../ui/menu.tsx';
import { Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { LinkDialog } from '../link-dialog.tsx';
import { PersonName } from '../person-name.tsx';
import { ROLE_CONSEQUENCES } from '../roles.ts';
import { AddAccountDialog, InviteDialog, OpenInvitations } from './invitations.tsx';

function Name({ person }: { person: Person }) {
  return (
    <>
      <PersonName name={person.name} displayName={person.display_name} />
      {person.id === useMe().id && <Badge tone="info">You</Badge>}
      {person.disabled && <Badge tone="bad">Disabled</Badge>}
    </>
  );
}

const fullNameOf = ({ name, display_name }: Person) => (display_name === name ? name : `${display_name} (${name})`);

function RoleChoice({ person }: { person: Person }) {
  const [wanted, setWanted] = useState<Role>();
  // An admin who demoted themselves could not undo it.
  if (person.id === useMe().id) return humanize(person.role);
  return (
    <>
      <Select
        bare
        label={`Role of ${person.display_name}`}
        className="w-32"
        value={person.role}
        onChange={({ target }) => setWanted(roleSchema.parse(target.value))}
      >
        {ROLES.map((role) => (
          <option key={role} value={role}>
            {humanize(role)}
          </option>
        ))}
      </Select>
      {wanted && (
        <Confirm
          verb="Change role"
          subject={person.display_name}
          title={`Make ${fullNameOf(person)} ${wanted === 'viewer' ? 'a' : 'an'} ${wanted}?`}
          look={wanted === 'admin' ? 'danger' : 'primary'}
          run={() => call(changePerson, { params: { id: person.id }, body: { role: wanted } })}
          onClose={() => setWanted(undefined)}
        >
          {ROLE_CONSEQUENCES[wanted]}
        </Confirm>
      )}
    </>
  );
}

function RenameDialog({ person, onClose }: { person: Person; onClose(): void }) {
  const action = useAction(changePerson, { inline: true, onDone: onClose });
  return (
    <FormDialog
      title={`Rename ${fullNameOf(person)}`}
      submit="Save"
      action={action}
      onClose={onClose}
      onSubmit={(values) =>
        action.mutate({ params: { id: person.id }, body: { display_name: values.text('display_name') } })
      }
    >
      <TextField
        name="display_name"
        label="Name"
        required
        defaultValue={person.display_name}
        hint={`They still sign in as ${person.name}.`}
      />
    </FormDialog>
  );
}

function PersonMenu({ person }: { person: Person }) {
  const { id, display_name: name, disabled } = person;
  const params = { id };
  const link = useAction(createSignInLink);
  const [asking, setAsking] = useState<'Rename' | 'Enable' | 'Disable'>();
  const close = () => setAsking(undefined);
  const toggle = disabled ? 'Enable' : 'Disable';
  // A mistake here would lock the admin out.
  if (id === useMe().id) return null;
  return (
    <>
      <ActionsMenu
        subject={name}
        removeTitle={`Remove ${fullNameOf(person)}?`}
        busy={link.isPending}
        remove={() => call(removePerson, { params })}
        warning="Their browsers, tokens and secrets are deleted for good. To keep those, disable the account."
      >
        <MenuItem icon={Pencil} onSelect={() => setAsking('Rename')}>
          Rename
        </MenuItem>
        {!disabled && (
          <MenuItem icon={Link2} onSelect={() => link.mutate({ params })}>
            Make a sign-in link
          </MenuItem>
        )}
        <MenuItem icon={disabled ? UserCheck : UserX} onSelect={() => setAsking(toggle)}>
          {toggle}
        </MenuItem>
      </ActionsMenu>
      {asking === 'Rename' && <RenameDialog person={person} onClose={close} />}
      {asking && asking !== 'Rename' && (
        <Confirm
          verb={asking}
          subject={fullNameOf(person)}
          look={asking === 'Enable' ? 'primary' : 'danger'}
          run={() => call(changePerson, { params, body: { disabled: asking === 'Disable' } })}
          onClose={close}
        >
          {asking === 'Enable'
            ? 'They can sign in again, and their tokens and connected apps work again.'
            : 'They are signed out, and their tokens and connected apps stop working. Their browsers are kept.'}
        </Confirm>
      )}
      {link.data && (
        <LinkDialog title={`Sign-in link for ${name}`} url={link.data.url} onClose={link.reset}>
          Whoever opens it is signed in as {name}. It works once, within 15 minutes.
        </LinkDialog>
      )}
    </>
  );
}

const COLUMNS: Column<Person>[] = [
  { title: 'Name', cell: (person) => <Name person={person} /> },
  { title: 'Email', cell: ({ email }) => email && <span className="foreign">{email}</span> },
  { title: 'Role', cell: (person) => <RoleChoice person={person} /> },
  { title: 'Joined', cell: ({ created_at }) => <Relative at={created_at} /> },
  { title: 'Actions', kind: 'menu', cell: (person) => <PersonMenu person={person} /> },
];

export function PeopleTab() {
  const people = useList(listPeople, {});
  const [open, setOpen] = useState<'invite' | 'add'>();
  const close = () => setOpen(undefined);
  return (
    <>
      <Section
        title="People"
        about="A viewer watches and reads, an operator owns and drives browsers, and an admin manages everything."
        actions={
          <>
            <Button onClick={() => setOpen('add')}>Add an account</Button>
            <Button look="primary" icon={UserPlus} onClick={() => setOpen('invite')}>
              Invite
            </Button>
          </>
        }
      >
        <Listed list={people} empty={null}>
          {(rows) => <Table label="People" rows={rows} keyOf={(person) => person.id} columns={COLUMNS} />}
        </Listed>
      </Section>
      <OpenInvitations />
      {open === 'invite' && <InviteDialog onClose={close} />}
      {open === 'add' && <AddAccountDialog onClose={close} />}
    </>
  );
}
