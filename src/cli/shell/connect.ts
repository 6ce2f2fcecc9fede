import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { type HubApi, hubApi } from '../../mcp/hub-api.ts';
import { SEAT_HEADER, TOOLS_HEADER } from '../../protocol/local-authority.ts';
import { hubLocator } from '../find-hub.ts';
import type { OwnOptions } from './own-flags.ts';

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** By project and not by process, because a coding agent starts a new shell for each command. */
function seatOf({ seat = process.env.WHEELHOUSE_SEAT }: OwnOptions): string {
  const name = seat || `${hostname()} ${repositoryOf(process.cwd()) ?? process.cwd()}`;
  return `shell_${createHash('sha256').update(name).digest('hex').slice(0, 16)}`;
}

/** The hub that WHEELHOUSE_URL names, or else the local one, started if need be. The caller is an agent there. */
export async function connectAsAgent(options: OwnOptions): Promise<HubApi> {
  const { url, headers } = await hubLocator(options)();
  const own = { [SEAT_HEADER]: seatOf(options), ...(options.tools && { [TOOLS_HEADER]: options.tools }) };
  return hubApi({ url, headers: { ...headers, ...own } });
}
