import type { Role } from '../protocol/access.ts';

/** Times are ISO 8601 text in the tables that better-auth writes. */
type IsoTime = string;

export interface PersonRow {
  id: string;
  name: string;
  display_name: string | null;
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
  /** The token's last characters. Null for one made by version 0.1.0. */
  ends_with: string | null;
  browser_id: string | null;
  /** JSON; null for the default toolsets. */
  toolsets: string | null;
  read_only: number;
  created_at: number;
  expires_at: number | null;
  last_used_at: number | null;
  replaced_by: string | null;
}

export interface SecretRow {
  account_id: string;
  name: string;
  /** JSON. */
  origins: string;
  fields: 'password' | 'any';
  sealed_password: string | null;
  sealed_totp: string | null;
  updated_at: number;
  last_used_at: number | null;
}

export type GrantRow = Omit<TokenRow, 'hash' | 'ends_with' | 'expires_at' | 'replaced_by'> & { client_id: string };

interface OAuthTokenRow {
  /** Hashed as `hashOf` does. */
  token: string;
  /** The grant. */
  reference_id: string;
  expires_at: IsoTime;
  revoked: IsoTime | null;
}

/** Of better-auth's tables, only the columns that we read or write ourselves. */
export type AccountTables = {
  people: PersonRow;
  tokens: TokenRow;
  secrets: SecretRow;
  grants: GrantRow;
  browsers: { id: string; name: string };
  sign_in_links: { hash: string; account_id: string; resets_password: 0 | 1; expires_at: number };
  invitations: {
    id: string;
    hash: string;
    role: Role;
    email: string | null;
    inviter_id: string;
    created_at: number;
    expires_at: number;
  };
  auth_sessions: {
    id: string;
    user_id: string;
    token: string;
    by_link: number;
    created_at: IsoTime;
    expires_at: IsoTime;
  };
  auth_logins: {
    id: string;
    user_id: string;
    provider_id: 'credential' | 'oidc';
    account_id: string;
    password: string | null;
    created_at: IsoTime;
    updated_at: IsoTime;
  };
  auth_verifications: { expires_at: IsoTime };
  oauth_clients: { client_id: string; name: string | null; ever_allowed: number; created_at: IsoTime };
  oauth_client_assertions: { expires_at: IsoTime };
  oauth_access_tokens: OAuthTokenRow;
  oauth_refresh_tokens: OAuthTokenRow;
};
