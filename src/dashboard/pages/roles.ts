import type { Role } from '../../protocol/access.ts';

export const ROLE_MEANINGS: Record<Role, string> = {
  viewer: 'watches and reads',
  operator: 'owns and drives browsers',
  admin: 'manages everything',
};
