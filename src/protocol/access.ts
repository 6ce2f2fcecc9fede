import { z } from 'zod';

export const ROLES = ['viewer', 'operator', 'admin'] as const;
export const roleSchema = z.enum(ROLES);
export type Role = z.infer<typeof roleSchema>;

export function hasRole(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

export const TOOLSETS = [
  'core',
  'unified',
  'cdp',
  'vision',
  'pdf',
  'storage',
  'network',
  'vnc',
  'desktop',
  'ops',
] as const;
export const toolsetSchema = z.enum(TOOLSETS);
export type Toolset = z.infer<typeof toolsetSchema>;

/** What a token may use when it names no toolsets: the others reach past policy or past the browser. */
export const DEFAULT_TOOLSETS: readonly Toolset[] = TOOLSETS.filter((set) => !['cdp', 'desktop', 'ops'].includes(set));

/** Those that work on a browser. */
export const BROWSER_TOOLSETS: readonly Toolset[] = TOOLSETS.filter((set) => set !== 'ops');

/** Those that show what is on a screen, or are about it. */
export const SCREEN_TOOLSETS: readonly Toolset[] = ['vnc', 'core', 'unified', 'vision', 'cdp', 'desktop'];

/** Those that put files in a browser's store, or take them from it. */
export const FILE_TOOLSETS: readonly Toolset[] = ['core', 'unified', 'cdp', 'pdf', 'storage', 'network'];

/** Those that have `browser_control`. */
export const LIFECYCLE_TOOLSETS: readonly Toolset[] = ['core', 'unified'];
