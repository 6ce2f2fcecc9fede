import type { Role } from '../../protocol/access.ts';

export const ROLE_MEANINGS: Record<Role, string> = {
  viewer: 'watches and reads',
  operator: 'owns and drives browsers',
  admin: 'manages everything',
};

/** For an admin who is about to give someone the role. */
export const ROLE_CONSEQUENCES: Record<Role, string> = {
  viewer: 'They and their agents can then only watch and read, even in browsers that they own.',
  operator: 'They can then own and drive browsers and store secrets, but not manage people.',
  admin:
    "They can then drive everyone's browsers with their logins, read the audit log, and change anyone's role, yours too.",
};
