import type { AccountsContext } from './context.ts';
import { isActiveGrant } from './oauth/grants.ts';

const DAY_MS = 86_400_000;

/** Deletes what has expired. Nothing depends on it but the size of the store: every read checks the time itself. */
export async function sweep({ db, rateLimiter }: AccountsContext): Promise<void> {
  const now = Date.now();
  const iso = (ms: number) => new Date(ms).toISOString();
  for (const table of ['sign_in_links', 'invitations'] as const) {
    await db.deleteFrom(table).where('expires_at', '<', now).execute();
  }
  for (const table of [
    'auth_sessions',
    'auth_verifications',
    'oauth_access_tokens',
    'oauth_refresh_tokens',
    'oauth_client_assertions',
  ] as const) {
    await db.deleteFrom(table).where('expires_at', '<', iso(now)).execute();
  }
  await rateLimiter.removeEnded();
  // An expired token stays listed for a while, to explain why an agent stopped and so that it can be rotated.
  await db
    .deleteFrom('tokens')
    .where('expires_at', '<', now - 30 * DAY_MS)
    .execute();
  await db
    .deleteFrom('grants')
    .where('created_at', '<', now - DAY_MS)
    .where((where) => where.not(isActiveGrant(where)))
    .execute();
  // Anyone can register a client. One that a person once allowed is kept, because it will come back with the same id.
  await db
    .deleteFrom('oauth_clients')
    .where('ever_allowed', '=', 0)
    .where('created_at', '<', iso(now - 7 * DAY_MS))
    .execute();
}
