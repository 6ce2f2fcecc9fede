import { useState } from 'react';
import type { Grant } from '../../../protocol/api/grants.ts';
import type { Token } from '../../../protocol/api/tokens.ts';
import { useHasRole, useMe } from '../../shell/signed-in.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Checkbox } from '../../ui/form.tsx';
import type { Column } from '../../ui/table.tsx';
import { Clock, Relative } from '../../ui/time.tsx';

type Credential = Token | Grant;

/** A first use, an expiry and an app's collecting of its token write no journal entry, so the lists also poll. */
export const CREDENTIALS_POLL_MS = 3000;

/** Why a token or an app that is still listed does not work. */
export function problemOf(credential: Credential): string | undefined {
  if ('expires_at' in credential && (credential.expires_at ?? Infinity) <= Date.now()) return 'Expired';
  if (credential.account_disabled) return 'Account disabled';
  return credential.browser_id && !credential.browser_name ? 'Browser removed' : undefined;
}

/** What tells a credential from others of the same name. */
export function Origin({ credential }: { credential: Credential }) {
  return (
    <>
      {'client_id' in credential ? 'Allowed' : 'Made'} <Clock at={credential.created_at} />
      {'ends_with' in credential && credential.ends_with && (
        <>
          , ends in <code>{credential.ends_with}</code>
        </>
      )}
    </>
  );
}

function Name({ credential }: { credential: Credential }) {
  const problem = problemOf(credential);
  const rotated = 'replaced_by' in credential && credential.replaced_by;
  return (
    <>
      <span className="foreign mr-2 font-semibold">{credential.name}</span>
      {problem ? <Badge tone="bad">{problem}</Badge> : rotated && <Badge>Rotated</Badge>}
      <p className="text-muted text-xs">
        <Origin credential={credential} />
      </p>
    </>
  );
}

const ACCOUNT: Column<Credential> = {
  title: 'Account',
  cell: ({ account_display_name }) => <span className="foreign">{account_display_name}</span>,
};

const LIMITS: Column<Credential>[] = [
  {
    title: 'Browser',
    cell: ({ browser_id, browser_name }) => (
      <span className="foreign">{browser_id ? (browser_name ?? 'None') : 'All'}</span>
    ),
  },
  {
    title: 'Tools',
    cell: ({ toolsets, read_only }) => `${toolsets?.join(', ') ?? 'Standard'}${read_only ? ' (read-only)' : ''}`,
  },
  { title: 'Last used', cell: ({ last_used_at }) => (last_used_at ? <Relative at={last_used_at} /> : 'Never') },
];

/** What the lists of tokens and of apps share: their columns, and an admin's switch to everyone's. */
export function useCredentialList(nameTitle: string) {
  const me = useMe();
  const isAdmin = useHasRole('admin');
  const [ticked, setTicked] = useState(false);
  const everyone = ticked && isAdmin;
  const name: Column<Credential> = { title: nameTitle, cell: (credential) => <Name credential={credential} /> };
  const isMine = (credential: Credential) => credential.account_id === me.id;
  return {
    scope: everyone ? ('all' as const) : ('own' as const),
    scopeSwitch: isAdmin && (
      <Checkbox label="Show everyone's" checked={everyone} onChange={({ target }) => setTicked(target.checked)} />
    ),
    columns: [name, ...(everyone ? [ACCOUNT] : []), ...LIMITS],
    isMine,
    whose: (credential: Credential) => (isMine(credential) ? 'your' : `${credential.account_display_name}'s`),
  };
}
