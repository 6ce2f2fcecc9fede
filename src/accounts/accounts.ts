import { WheelhouseError } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import type { Settings } from '../config/settings.ts';
import type { Journal } from '../journal/journal.ts';
import { createRateLimiter } from '../store/rate-limiter.ts';
import type { Store } from '../store/store.ts';
import { createAttempts } from './attempts.ts';
import type { Caller, CredentialRef } from './caller.ts';
import type { AccountsContext } from './context.ts';
import { DATA_FOLDER, personCaller } from './credentials.ts';
import { loadKeys } from './keys.ts';
import { lazy } from './lazy.ts';
import { createDiscovery } from './oauth/discovery.ts';
import { ACCESS_TOKEN_PREFIX, createGrants, GRANT_ID_PREFIX } from './oauth/grants.ts';
import { createOAuthServer } from './oauth/oauth-server.ts';
import type { FetchDocument } from './oauth/provider.ts';
import { createPeople } from './people.ts';
import { createSecrets } from './secrets/secrets.ts';
import { createInvitations } from './sign-in/invitations.ts';
import { createLinks } from './sign-in/links.ts';
import { createPasswords } from './sign-in/passwords.ts';
import { createSessions } from './sign-in/sessions.ts';
import { createSignIn } from './sign-in/sign-in.ts';
import { sweep } from './sweep.ts';
import type { AccountTables } from './tables.ts';
import { createTokens } from './tokens.ts';
import { type Watch, watchCaller } from './watch.ts';

interface AccountsOptions {
  store: Store;
  settings: Settings;
  journal: Journal;
  logger: Logger;
  publicUrl: string;
}

const OWNER = 'owner';

export type Accounts = ReturnType<typeof createAccounts>;

export function createAccounts({ store, settings, journal, logger, publicUrl }: AccountsOptions) {
  const context: AccountsContext = {
    db: store.db.withTables<AccountTables>(),
    rateLimiter: createRateLimiter(store),
    replicas: store.replicas,
    settings,
    logger,
    publicUrl,
    keys: loadKeys(settings),
    async record({ by, ...event }) {
      await journal.record({ kind: 'account', caller: by, ...event });
    },
  };

  const auth = lazy(async () => (await import('./sign-in/session-auth.ts')).createSessionAuth(context));
  const attempts = createAttempts(context);
  const people = createPeople(context);
  const tokens = createTokens(context);
  const links = createLinks(context);
  const invitations = createInvitations(context);
  const sessions = createSessions(context);
  const grants = createGrants(context);
  const discovery = createDiscovery(context);

  async function ensureOwner(): Promise<{ created: boolean }> {
    if (await people.firstAdmin()) return { created: false };
    try {
      await people.add({ name: OWNER, role: 'admin' });
      return { created: true };
    } catch (error) {
      // Another process may have made it in the meantime.
      if (await people.firstAdmin()) return { created: false };
      throw error;
    }
  }

  /** The caller with its present role, or undefined if its credential is no longer valid. */
  async function current({ kind, account, credential }: CredentialRef): Promise<Caller | undefined> {
    if (credential.id === DATA_FOLDER.id) {
      const person = await people.find(account.id);
      return person && !person.disabled ? personCaller(person, DATA_FOLDER) : undefined;
    }
    if (kind === 'person') return sessions.current(credential.id);
    return (credential.id.startsWith(GRANT_ID_PREFIX) ? grants : tokens).current(credential.id);
  }

  return {
    people,
    tokens,
    links,
    invitations,
    grants,
    discovery,
    secrets: createSecrets(context),
    signIn: createSignIn(context, { auth, attempts, people, links, invitations, sessions }),
    passwords: createPasswords(context, { auth, attempts, sessions }),
    ensureOwner,
    current,
    wasDisabled: sessions.wasDisabled,
    challenge: discovery.challenge,
    sweep: () => sweep(context),

    /** Called by the routes, which supply a `fetchDocument` that obeys the egress rules. */
    createOAuthServer: (fetchDocument: FetchDocument) =>
      createOAuthServer(context, { attempts, discovery, grants, fetchDocument }),

    /** A request that carries a token is judged by it alone, whatever cookie comes with it. */
    async identify(headers: Headers, urlOfGet?: string): Promise<Caller | undefined> {
      const bearer = /^Bearer(?:\s+(.*))?$/i.exec(headers.get('authorization') ?? '');
      if (!bearer) return sessions.identify(headers, urlOfGet);
      const [, token = ''] = bearer;
      if (!token.startsWith(ACCESS_TOKEN_PREFIX)) return tokens.identify(token);
      return discovery.enabled ? grants.identify(token) : undefined;
    },

    /** Keeps checking the credential behind something long-lived: a stream, a screen or a wait. */
    watch: (caller: Caller): Watch => watchCaller(caller, current),

    /** The CLI, acting as any account: by default `owner`, or the first admin if `owner` is not an admin. */
    async localCaller(name?: string): Promise<Caller> {
      await ensureOwner();
      const owner = await people.find(OWNER);
      const defaultAdmin = owner?.role === 'admin' && !owner.disabled ? owner : await people.firstAdmin();
      const person = name === undefined && defaultAdmin ? defaultAdmin : await people.get(name ?? OWNER);
      if (!person.disabled) return personCaller(person, DATA_FOLDER);
      throw new WheelhouseError('failed_precondition', `${person.name} is disabled.`, {
        next: `Enable the account first: wheelhouse user enable ${person.name}`,
      });
    },
  };
}
