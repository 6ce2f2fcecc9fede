import type { JournalEntry, NamedEntry } from '../../protocol/api/journal.ts';
import { Badge } from '../ui/badge.tsx';
import { humanize } from '../ui/format.ts';

/** Not faults: the agent was told to wait for a person. */
const HELD: Record<string, string> = {
  approval_pending: 'Held for a person',
  human_in_control: 'A person was driving',
};

const FAILURES: Record<string, string> = {
  invalid_argument: 'Bad input',
  unauthenticated: 'Not signed in',
  permission_denied: 'Not allowed',
  failed_precondition: 'Not possible',
  resource_exhausted: 'Over a limit',
  timeout: 'Timed out',
  internal: 'Internal error',
  stale_ref: 'Target had changed',
  dialog_open: 'A dialog was open',
  egress_blocked: 'Address blocked',
};

export const describeOutcome = (outcome: string) => HELD[outcome] ?? FAILURES[outcome] ?? humanize(outcome);

export function actorOf(entry: JournalEntry & Partial<NamedEntry>): string {
  const { actor_kind, account_display_name, account_name, credential_name } = entry;
  if (actor_kind === 'system') return 'Hub';
  return (actor_kind === 'agent' ? credential_name : (account_display_name ?? account_name)) ?? humanize(actor_kind);
}

/** Shows nothing for an entry that went well. */
export function Outcome({ entry: { outcome } }: { entry: JournalEntry }) {
  if (outcome === 'ok') return null;
  return <Badge tone={HELD[outcome] ? 'warn' : 'bad'}>{describeOutcome(outcome)}</Badge>;
}
