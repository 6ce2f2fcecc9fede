import type { Account, Caller } from './caller.ts';
import type { AccountsContext } from './context.ts';

/** The credential of whoever can read the data folder, and so can act as any account. */
export const DATA_FOLDER = { id: 'local', name: 'command line' };

export function personCaller(
  { id, name, role, display_name }: Account & { display_name: string | null },
  credential: Caller['credential'],
): Caller {
  return {
    kind: 'person',
    account: { id, name, role },
    displayName: display_name ?? name,
    credential,
    toolsets: 'all',
    listedToolsets: ['core'],
    seat: credential.id,
  };
}

/** A token or an OAuth grant, joined to its account. */
interface AgentRow {
  id: string;
  name: string;
  browser_id: string | null;
  toolsets: string | null;
  read_only: number;
  account_id: string;
  account_name: string;
  role: Account['role'];
}

export function agentCaller(row: AgentRow): Caller {
  const named = parseToolsets(row.toolsets);
  return {
    kind: 'agent',
    account: { id: row.account_id, name: row.account_name, role: row.role },
    credential: { id: row.id, name: row.name },
    toolsets: named ?? 'default',
    listedToolsets: named ?? ['core'],
    readOnly: row.read_only === 1,
    browserId: row.browser_id ?? undefined,
    seat: row.id,
  };
}

function parseToolsets(stored: string | null): string[] | null {
  return stored === null ? null : JSON.parse(stored);
}

export function storedToolsets(toolsets: readonly string[] | null | undefined): string | null {
  return toolsets ? JSON.stringify([...new Set(toolsets)]) : null;
}

/** Writes the first time and then once a minute, so that most calls write nothing. A full disk stops no call here. */
export async function recordLastUse(
  { db, logger }: AccountsContext,
  table: 'tokens' | 'grants',
  { id, last_used_at }: { id: string; last_used_at: number | null },
): Promise<void> {
  if (last_used_at !== null && Date.now() - last_used_at <= 60_000) return;
  await db
    .updateTable(table)
    .set({ last_used_at: Date.now() })
    .where('id', '=', id)
    .execute()
    .catch((error) => logger.warn({ err: error, credential_id: id }, "A credential's last use was not noted"));
}

/** An admin may list and revoke everyone's tokens and grants, and anyone else only their own. */
export function mayManage(by: Caller, accountId: string): boolean {
  return by.account.id === accountId || (by.kind === 'person' && by.account.role === 'admin');
}

/** What a query of tokens or grants selects from the tables that it joins. */
export const LISTED_COLUMNS = [
  'people.name as account_name',
  'people.display_name',
  'people.role',
  'people.disabled',
  'browsers.name as browser_name',
] as const;

export interface ListedRow extends AgentRow {
  display_name: string | null;
  disabled: number;
  browser_name: string | null;
  created_at: number;
  last_used_at: number | null;
}

/** The fields that a token and a grant share in the API. */
export function describeCredential(row: ListedRow) {
  const { id, name, account_id, account_name, browser_id, browser_name, created_at, last_used_at } = row;
  return {
    ...{ id, name, account_id, account_name, browser_id, browser_name, created_at, last_used_at },
    account_display_name: row.display_name ?? account_name,
    account_disabled: row.disabled === 1,
    toolsets: parseToolsets(row.toolsets),
    read_only: row.read_only === 1,
  };
}
