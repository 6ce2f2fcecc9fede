import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { createToken, listTokens, revokeToken, rotateToken, type Token } from '../../../protocol/api/tokens.ts';
import { call } from '../../api/client.ts';
import { useAction, useList } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/confirm.tsx';
import { Copyable } from '../../ui/copy.tsx';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { Select, TextField } from '../../ui/form.tsx';
import { Listed } from '../../ui/loaded.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Relative } from '../../ui/time.tsx';
import { CREDENTIALS_POLL_MS, Origin, problemOf, useCredentialList } from './credential-list.tsx';
import { LimitFields, limitsOf } from './limit-fields.tsx';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

function IssuedDialog({ token, onClose }: { token: string; onClose(): void }) {
  return (
    <Dialog title="Copy your token now" onClose={onClose}>
      <p className="mb-3">It is shown this once. The hub keeps only a hash of it.</p>
      <Copyable text={token} label="the token" />
      <Button look="primary" className="float-right mt-4" onClick={onClose}>
        Done
      </Button>
    </Dialog>
  );
}

function NewTokenDialog({ onClose }: { onClose(): void }) {
  const action = useAction(createToken, { inline: true, undo: ({ id }) => call(revokeToken, { params: { id } }) });
  if (action.data) return <IssuedDialog token={action.data.token} onClose={onClose} />;
  return (
    <FormDialog
      title="New token"
      submit="Create token"
      action={action}
      onClose={onClose}
      onSubmit={(values) => {
        const expires_in_ms = Number(values.text('lifetime')) || undefined;
        action.mutate({ body: { name: values.text('name'), expires_in_ms, ...limitsOf(values) } });
      }}
    >
      <TextField
        name="name"
        label="Name"
        required
        maxLength={100}
        hint="Requests and the timeline call the agent by it."
      />
      <LimitFields />
      <Select name="lifetime" label="Expires" defaultValue={90 * DAY_MS}>
        <option value={DAY_MS}>In a day</option>
        <option value={30 * DAY_MS}>In 30 days</option>
        <option value={90 * DAY_MS}>In 90 days</option>
        <option value={365 * DAY_MS}>In a year</option>
        <option value="">Never</option>
      </Select>
    </FormDialog>
  );
}

function RotateDialog({ token, onClose }: { token: Token; onClose(): void }) {
  const action = useAction(rotateToken, { inline: true });
  if (action.data) return <IssuedDialog token={action.data.token} onClose={onClose} />;
  return (
    <FormDialog
      title={`Rotate ${token.name}`}
      submit="Rotate"
      action={action}
      onClose={onClose}
      onSubmit={(values) =>
        action.mutate({ params: { id: token.id }, body: { overlap_ms: Number(values.text('overlap')) } })
      }
    >
      <p>
        <Origin credential={token} />.
      </p>
      <Select
        name="overlap"
        label="The old token stops working"
        defaultValue={HOUR_MS}
        hint="The new one has the same limits."
      >
        <option value={0}>At once</option>
        <option value={HOUR_MS}>In an hour</option>
        <option value={DAY_MS}>In a day</option>
        <option value={7 * DAY_MS}>In a week</option>
      </Select>
    </FormDialog>
  );
}

const EXPIRY: Column<Token> = {
  title: 'Expires',
  cell: ({ expires_at }) => (expires_at ? <Relative at={expires_at} /> : 'Never'),
};

export function TokensTab() {
  const { scope, scopeSwitch, columns, isMine, whose } = useCredentialList('Name');
  const tokens = useList(listTokens, { query: { scope } }, { keepWhileLoading: true, every: CREDENTIALS_POLL_MS });
  const [creating, setCreating] = useState(false);
  const [rotating, setRotating] = useState<Token>();

  const actions = (token: Token) => (
    <>
      {isMine(token) && !token.replaced_by && !problemOf(token) && (
        <Button size="small" aria-label={`Rotate ${token.name}`} onClick={() => setRotating(token)}>
          Rotate
        </Button>
      )}
      <ConfirmButton
        verb="Revoke"
        subject={token.name}
        title={`Revoke ${whose(token)} token ${token.name}?`}
        run={() => call(revokeToken, { params: { id: token.id } })}
      >
        <Origin credential={token} />. Agents that use it are cut off within seconds. Their browsers stay.
      </ConfirmButton>
    </>
  );
  return (
    <Section
      title="Tokens"
      about="A token lets an agent act as you. It can never approve, take the wheel or make other tokens."
      actions={
        <Button look="primary" icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Listed
        list={tokens}
        empty={
          <Empty icon={KeyRound} title="No tokens">
            Make one for each agent, so that you can tell them apart.
          </Empty>
        }
      >
        {(rows) => (
          <Table<Token>
            label="Tokens"
            rows={rows}
            keyOf={(token) => token.id}
            columns={[...columns, EXPIRY, { title: 'Actions', kind: 'actions', cell: actions }]}
          />
        )}
      </Listed>
      {scopeSwitch}
      {creating && <NewTokenDialog onClose={() => setCreating(false)} />}
      {rotating && <RotateDialog token={rotating} onClose={() => setRotating(undefined)} />}
    </Section>
  );
}
