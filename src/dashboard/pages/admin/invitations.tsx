import { ROLES, roleSchema } from '../../../protocol/access.ts';
import {
  addPerson,
  createInvitation,
  listInvitations,
  removePerson,
  revokeInvitation,
} from '../../../protocol/api/people.ts';
import { call } from '../../api/client.ts';
import { useAction, useList } from '../../api/queries.ts';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Select, TextField, type Values } from '../../ui/form.tsx';
import { humanize } from '../../ui/format.ts';
import { ShowMore } from '../../ui/loaded.tsx';
import { Section } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { NewNameFields, namesOf } from '../entry/auth-card.tsx';
import { LinkDialog } from '../link-dialog.tsx';
import { ROLE_MEANINGS } from '../roles.ts';

function NewcomerFields() {
  return (
    <>
      <Select name="role" label="Role" defaultValue="operator">
        {ROLES.map((role) => (
          <option key={role} value={role}>
            {humanize(role)}: {ROLE_MEANINGS[role]}
          </option>
        ))}
      </Select>
      <TextField name="email" type="email" label="Email (optional)" hint="The hub sends no mail." />
    </>
  );
}

const newcomerOf = (values: Values) => ({
  role: roleSchema.parse(values.text('role')),
  email: values.optional('email'),
});

export function InviteDialog({ onClose }: { onClose(): void }) {
  const action = useAction(createInvitation, {
    inline: true,
    undo: ({ id }) => call(revokeInvitation, { params: { id } }),
  });
  if (action.data) {
    return (
      <LinkDialog title="Send this invitation" url={action.data.url} onClose={onClose}>
        Whoever opens it picks a name and joins as {action.data.role}. It works once, within 7 days.
      </LinkDialog>
    );
  }
  return (
    <FormDialog
      title="Invite someone"
      submit="Make the link"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate({ body: newcomerOf(values) })}
    >
      <NewcomerFields />
    </FormDialog>
  );
}

export function AddAccountDialog({ onClose }: { onClose(): void }) {
  const action = useAction(addPerson, {
    inline: true,
    onDone: onClose,
    undo: ({ id }) => call(removePerson, { params: { id } }),
  });
  return (
    <FormDialog
      title="Add an account"
      submit="Add"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate({ body: { ...namesOf(values), ...newcomerOf(values) } })}
    >
      <NewNameFields />
      <NewcomerFields />
    </FormDialog>
  );
}

export function OpenInvitations() {
  const invitations = useList(listInvitations, {});
  if (!invitations.data?.length) return null;
  return (
    <Section title="Open invitations">
      <Table
        label="Open invitations"
        rows={invitations.data}
        keyOf={(invitation) => invitation.id}
        columns={[
          {
            title: 'For',
            cell: ({ email }) => <span className="foreign font-semibold">{email ?? 'Whoever has the link'}</span>,
          },
          { title: 'Role', cell: ({ role }) => humanize(role) },
          { title: 'From', cell: ({ invited_by }) => invited_by },
          { title: 'Expires', cell: ({ expires_at }) => <Relative at={expires_at} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ id }) => (
              <ConfirmButton
                verb="Withdraw"
                subject="this invitation"
                run={() => call(revokeInvitation, { params: { id } })}
              >
                Its link stops working.
              </ConfirmButton>
            ),
          },
        ]}
      />
      <ShowMore list={invitations} />
    </Section>
  );
}
