import type { Role } from '../protocol/access.ts';

/** Times are ISO 8601 text in the tables that better-auth writes. */
type IsoTime = string;

export interface PersonRow {
  id: string;
  name: string;
  email: string;
  email_verified: number;
  role: Role;
  disabled: number;
  created_at: IsoTime;
  updated_at: IsoTime;
}

export interface TokenRow {
  id: string;
  account_id: string;
  name: string;
  hash: string;
  browser_id: string | null;
  /** JSON; null for the default toolsets. */
  toolsets: string | null;
  created_at: number;
  expires_at: number | null;
  last_used_at: number | null;
  replaced_by: string | null;
}

export type AccountTables = {
  people: PersonRow;
  tokens: TokenRow;
  sign_in_links: { hash: string; account_id: string; expires_at: number };
  auth_sessions: { id: string; user_id: string; token: string; expires_at: IsoTime };
  auth_logins: { id: string; user_id: string; provider_id: string; account_id: string; password: string | null };
};
