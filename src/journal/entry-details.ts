// What each kind of journal entry may hold in its `details`. None of it is typed text, a storage value or a secret.
import type { JournalFilter } from '../protocol/api/journal.ts';
import type { CallDetails } from '../protocol/call-details.ts';

interface BrowserDetails {
  name: string;
  owner_id: string;
  generation: number;
  part: string;
  action: string;
  /** Whom it is shared with. */
  account: string;
  level: string;
  read_only_tokens: boolean;
  address: string;
  url: string;
  file_id: string;
  size: number;
  earlier_renamed_to: string;
  original_id: string;
  copy_id: string;
  sites: readonly string[];
  cookies: number;
  origins: number;
  warnings: readonly string[];
}

interface BlockedDetails {
  host: string;
  port: number;
  reason: string;
  cause: unknown;
  count: number;
  url: string;
  policy_rule: number | string;
}

interface DownloadDetails {
  file_id: string;
  name: string;
  size: number;
  sha256: string;
  url: string;
}

interface RequestDetails {
  request_id: string;
  request_kind: string;
  /** For a held request: the page that sent it, or null for a frame or a worker. */
  sent_from: string | null;
  owner_id: string;
  note: string | null;
}

interface ScreenDetails {
  screen: string;
  epoch: number;
  controller: string;
  private: boolean;
  why: string;
  note: string;
  /** What the person did. */
  account: string;
}

interface PersonDetails {
  account_id: string;
  name: string;
  role: string;
  method: string;
  address: string;
  identity: string;
  invitation_id: string;
}

interface CredentialDetails {
  token_id: string;
  grant_id: string;
  client_id: string;
  redirect_uri: string | null;
  browser_id: string | null;
  toolsets: readonly string[] | null;
  read_only: boolean;
  expires_at: number | null;
  replaced_by: string | null;
  reason: string;
}

interface SecretDetails {
  origins: readonly string[];
  fields: string;
  form: string;
}

interface RuleDetails {
  rule_id: string;
  owner_id: string | null;
  applies_to: string;
}

interface RunDetails {
  run_id: string;
  row: number;
  status: string;
}

interface ExposeDetails {
  ports: number[];
  port: number;
  machine: string;
  connections: number;
  reason: string;
}

interface DetailsByKind {
  call: CallDetails;
  attempt: CallDetails;
  browser: BrowserDetails & ExposeDetails;
  blocked: BlockedDetails;
  download: DownloadDetails;
  request: RequestDetails;
  screen: ScreenDetails;
  account:
    | (PersonDetails & CredentialDetails & SecretDetails & RuleDetails & RunDetails & ExposeDetails)
    | JournalFilter;
}

export type EntryDetails<Kind extends keyof DetailsByKind> = Partial<DetailsByKind[Kind]> & {
  /** For an entry that was written late, because the store was away. */
  happened_at?: number;
};

/** An entry's kind, with the details that go with it. */
export type KindAndDetails = {
  [Kind in keyof DetailsByKind]: { kind: Kind; details?: EntryDetails<Kind> };
}[keyof DetailsByKind];
