import { DEFAULT_TOOLSETS, TOOLSETS, type Toolset } from '../protocol/access.ts';
import type { Account, Caller } from './caller.ts';

export function personCaller({ id, name, role }: Account, credential: Caller['credential']): Caller {
  return {
    kind: 'person',
    account: { id, name, role },
    credential,
    toolsets: TOOLSETS,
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
    toolsets: named ?? DEFAULT_TOOLSETS,
    listedToolsets: named ?? ['core'],
    browserId: row.browser_id ?? undefined,
    seat: row.id,
  };
}

export function parseToolsets(stored: string | null): Toolset[] | null {
  return stored === null ? null : JSON.parse(stored);
}

export function storedToolsets(toolsets: readonly Toolset[] | null | undefined): string | null {
  return toolsets ? JSON.stringify([...new Set(toolsets)]) : null;
}

/** Use is noted the first time and then once a minute, so that most calls write nothing. */
export function isUseWorthNoting(lastUsedAt: number | null): boolean {
  return lastUsedAt === null || Date.now() - lastUsedAt > 60_000;
}

/** An admin sees to everyone's tokens and grants, and anyone else to their own. */
export function mayManage(by: Caller, accountId: string): boolean {
  return by.account.id === accountId || (by.kind === 'person' && by.account.role === 'admin');
}
