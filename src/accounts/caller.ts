import { WheelhouseError } from '../base/errors.ts';
import { hasRole, type Role } from '../protocol/access.ts';

export interface Account {
  id: string;
  name: string;
  role: Role;
}

/** Who made a request. An agent has a token. A person has a session cookie, or can read the data folder. */
export interface Caller {
  kind: 'agent' | 'person';
  account: Account;
  /** A person's. An agent goes by its credential's name. */
  displayName?: string;
  /** The token, grant or session: its public id and a name to show, never its secret. */
  credential: { id: string; name: string };
  /** The toolsets that the caller may use: these, those that are granted by default, or all. */
  toolsets: readonly string[] | 'default' | 'all';
  /** Those that a connection lists when it does not ask for any. */
  listedToolsets: readonly string[];
  /** If true, the caller may do no more than a viewer, whatever its account's role. */
  readOnly?: boolean;
  /** If true, a call that needs an approval answers at once, and does not wait for the decision. */
  skipsApprovalWait?: boolean;
  /** The only browser that the caller may reach, if it is bound to one. */
  browserId?: string;
  /** Callers with the same seat share a current tab. */
  seat: string;
}

/** Enough to look up a caller again, to check that its credential is still valid. */
export type CredentialRef = Pick<Caller, 'kind'> & { account: { id: string }; credential: { id: string } };

/** What other people are told to call the caller. */
export const shownNameOf = (caller: Pick<Caller, 'account' | 'displayName'>) =>
  caller.displayName ?? caller.account.name;

export const mayOnlyRead = ({ account, readOnly }: Caller) => account.role === 'viewer' || readOnly === true;

export function requireRole(caller: Caller, least: Role, what: string): void {
  const { name, role } = caller.account;
  if (caller.readOnly && least !== 'viewer') {
    throw new WheelhouseError('permission_denied', `${what} is not open to this token, which is read-only.`, {
      next: 'Tell your user. A token that can act is made without --read-only.',
      details: { read_only: true },
    });
  }
  if (hasRole(role, least)) return;
  throw new WheelhouseError('permission_denied', `${what} needs the ${least} role, and ${name} has ${role}.`, {
    next: 'Ask an admin to change the role.',
    details: { required_role: least, role },
  });
}

export function requirePerson(caller: Caller, what: string): void {
  if (caller.kind === 'person') return;
  throw new WheelhouseError('permission_denied', `${what} is for a signed-in person, never for a token.`, {
    next: 'Ask a person to do it in the dashboard.',
  });
}
