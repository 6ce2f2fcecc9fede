import { WheelhouseError } from '../base/errors.ts';
import { hasRole, type Role, type Toolset } from '../protocol/access.ts';

export interface Account {
  id: string;
  name: string;
  role: Role;
}

/** Who is behind a request. An agent has a token; a person has a cookie, or the data folder's authority. */
export interface Caller {
  kind: 'agent' | 'person';
  account: Account;
  /** The token, grant or session: its public id and a name to show, never its secret. */
  credential: { id: string; name: string };
  /** The toolsets that the caller may use. */
  toolsets: readonly Toolset[];
  /** Those that a connection lists when it does not ask for any. */
  listedToolsets: readonly Toolset[];
  /** The only browser that the caller may reach, if it is bound to one. */
  browserId?: string;
  /** Callers with the same seat share a current tab. */
  seat: string;
}

/** Enough to look a caller up again. */
export type CredentialRef = Pick<Caller, 'kind'> & { account: { id: string }; credential: { id: string } };

export function requireRole(caller: Caller, least: Role, what: string): void {
  const { name, role } = caller.account;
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

export const hasToolset = (caller: Caller, anyOf: readonly Toolset[]): boolean =>
  anyOf.some((set) => caller.toolsets.includes(set));

export function requireToolset(caller: Caller, anyOf: readonly Toolset[], what: string): void {
  if (hasToolset(caller, anyOf)) return;
  throw new WheelhouseError(
    'permission_denied',
    `${what} needs a token with one of these toolsets: ${anyOf.join(', ')}.`,
    {
      next: `Ask for one: wheelhouse token create --user ${caller.account.name} --tools ${anyOf[0]}`,
      details: { toolset: anyOf[0] },
    },
  );
}
