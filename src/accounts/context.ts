import type { Kysely } from 'kysely';
import type { Logger } from '../base/logger.ts';
import type { Settings } from '../config/settings.ts';
import type { EntryDetails } from '../journal/entry-details.ts';
import type { RateLimiter } from '../store/rate-limiter.ts';
import type { Replicas } from '../store/store.ts';
import type { Caller } from './caller.ts';
import type { Keys } from './keys.ts';
import type { AccountTables } from './tables.ts';

export interface AccountEvent {
  action: string;
  summary: string;
  by: Pick<Caller, 'kind' | 'account' | 'credential'> | undefined;
  outcome?: string;
  browserId?: string;
  details?: EntryDetails<'account'>;
}

/** The dependencies that every module in this folder gets. */
export interface AccountsContext {
  db: Kysely<AccountTables>;
  rateLimiter: RateLimiter;
  replicas: Replicas;
  settings: Settings;
  logger: Logger;
  publicUrl: string;
  keys: Keys;
  record(event: AccountEvent): Promise<void>;
}
