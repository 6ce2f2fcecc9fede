import { Link2, UserCheck, UserPlus, UserX } from 'lucide-react';
import { useState } from 'react';
import { ROLES, roleSchema } from '../../../protocol/access.ts';
import { changePerson, createSignInLink, listPeople, type Person, removePerson } from '../../../protocol/api/people.ts';
import { call } from '../../api/client.ts';
import { useAction, useList } from '../../api/queries.ts';
import { useMe } from '../../shell/signed-in.tsx';
import { ActionsMenu } from '../../ui/actions-menu.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { humanize } from '../../ui/format.ts';
import { Listed } from '../../ui/loaded.tsx';
import { MenuItem } from '../../ui/menu.tsx';
import { Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { LinkDialog } from '../link-dialog.tsx';
import { AddAccountDialog, InviteDialog, OpenInvitations } from './invitations.tsx';

function Name({ person }: { person: Person }) {
  return (
    <>
      <span className="foreign mr-2 font-semibold">{person.name}</span>
      {person.id === useMe().id && <Badge tone="info">You</Badge>}
      {person.disabled && <Badge tone="bad">Disabled</Badge>}
    </>
  );
}

function RoleChoice({ person }: { person: Person }) {
  const change = useAction(changePerson);
  // An admin who demoted themselves could not undo it.
  if (person.id === useMe().id) return humanize(person.role);
  return (
    <Select
      bare
      label={`Role of ${person.name}`}
      className="w-32"
      value={change.isPending ? change.variables.body.role : person.role}
      onChange={({ target }) =>
        change.mutate({ params: { id: person.id }, body: { role: roleSchema.parse(target.value) } })
      }
    >
      {ROLES.map((role) => (
        <option key={role} value={role}>
          {humanize(role)}
        </option>
      ))}
    </Select>
  );
}

function PersonMenu({ person: { id, name, disabled } }: { person: Person }) {
  const params = { id };
  const change = useAction(changePerson);
  const link = useAction(createSignInLink);
  // A slip here would lock the admin out.
  if (id === useMe().id) return null;
  return (
    <>
      <ActionsMenu
        subject={name}
        remove={() => call(removePerson, { params })}
        warning="Their browsers, tokens and secrets are deleted for good. To keep those, disable the account."
      >
        {!disabled && (
          <MenuItem icon={Link2} onSelect={() => link.mutate({ params })}>
            Make a sign-in link
          </MenuItem>
        )}
        <MenuItem
          icon={disabled ? UserCheck : UserX}
          onSelect={() => change.mutate({ params, body: { disabled: !disabled } })}
        >
          {disabled ? 'Enable' : 'Disable'}
        </MenuItem>
      </ActionsMenu>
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

export function PeoplePart() {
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
