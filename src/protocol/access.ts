import { z } from 'zod';

export const ROLES = ['viewer', 'operator', 'admin'] as const;
export const roleSchema = z.enum(ROLES);
export type Role = z.infer<typeof roleSchema>;

export function hasRole(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

/** Only the form of a name. The hub's registry knows which toolsets there are. */
export const toolsetSchema = z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, 'Use the name of a toolset, such as core');

/**
 * A group of HTTP routes. A token may use it if one of its toolsets gives it.
 * - `browsers`: list browsers and read their timelines
 * - `lifecycle`: make, start, stop and remove them
 * - `screens`: watch their screens
 * - `files`: use their files
 * - `cdp`: connect a CDP client
 * - `routines`: read, change and run the account's routines
 * - `expose`: let the account's browsers reach ports of the caller's machine
 */
export type Capability = 'browsers' | 'lifecycle' | 'screens' | 'files' | 'cdp' | 'routines' | 'expose';
