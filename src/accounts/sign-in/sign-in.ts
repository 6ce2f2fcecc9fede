import { WheelhouseError } from '../../base/errors.ts';
import { type Invitation, usernameFrom } from '../../protocol/api/people.ts';
import type { Attempts } from '../attempts.ts';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { lazy } from '../lazy.ts';
import { insertPerson, type NewPerson, type People, storedEmail } from '../people.ts';
import type { Invitations } from './invitations.ts';
import type { Links } from './links.ts';
import { passwordAttemptLimits, requirePasswordsOn, storePassword } from './passwords.ts';
import type { SessionAuth } from './session-auth.ts';
import type { NewSession, Sessions } from './sessions.ts';

interface Deps {
  auth(): Promise<SessionAuth>;
  attempts: Attempts;
  people: People;
  links: Links;
  invitations: Invitations;
  sessions: Sessions;
}

/** `Set-Cookie` values. */
type Cookies = string[];

type Newcomer = Pick<NewPerson, 'name' | 'display_name'>;

const SIGN_UPS_PER_ADDRESS = 10;
const OIDC_STARTS_PER_ADDRESS = 300;

/** Every way to sign in and out. `address` is the visitor's, for the journal and for counting attempts. */
export function createSignIn(context: AccountsContext, { auth, attempts, people, links, invitations, sessions }: Deps) {
  const { db, record, settings } = context;
  const { passwords, sign_up, sign_up_role } = settings.accounts;
  const oidc = lazy(async () => (await import('./oidc.ts')).createOidc(context));

  async function recordStart(by: Caller, method: string, address: string): Promise<void> {
    const summary = `${by.account.name} signed in by ${method}`;
    await record({ action: 'session.started', summary, by, details: { method, address } });
  }

  async function completeSignIn(cookies: Cookies, method: string, address: string) {
    const session = await sessions.startedBy(cookies);
    if (!session) {
      throw new WheelhouseError('unauthenticated', 'The session ended as it began.', { next: 'Sign in again.' });
    }
    await recordStart(session.caller, method, address);
    return session;
  }

  async function createAccount(
    newPerson: NewPerson,
    password: string | undefined,
    address: string,
    invitation?: Invitation,
  ) {
    if (password !== undefined) requirePasswordsOn(context);
    const hash = password === undefined ? undefined : await (await auth()).hashPassword(password);
    const { id, name, role } = await db.transaction().execute(async (transaction) => {
      if (invitation) await invitations.redeem(invitation.id, transaction);
      const person = await insertPerson(transaction, newPerson);
      if (hash) await storePassword(transaction, person.id, hash);
      return person;
    });
    await record({
      action: 'account.added',
      summary: `${name} ${invitation ? `accepted the invitation of ${invitation.invited_by}` : 'signed up'} as ${role}`,
      by: undefined,
      details: { account_id: id, name, role, invitation_id: invitation?.id },
    });
    const cookies = await (await auth()).startSession(id);
    return completeSignIn(cookies, invitation ? 'invitation' : 'sign-up', address);
  }

  function requireOidc() {
    if (settings.oidc.issuer) return oidc();
    throw new WheelhouseError('failed_precondition', 'This hub has no OpenID Connect provider.', {
      next: 'An admin can name one with the settings oidc.issuer and oidc.client_id.',
    });
  }

  return {
    methods: {
      password: passwords,
      sign_up: passwords && sign_up,
      oidc: settings.oidc.issuer ? { name: settings.oidc.name } : null,
    },

    async byLink(code: string, address: string): Promise<NewSession | undefined> {
      const sessionAuth = await auth();
      const link = await links.redeem(code);
      if (!link) return undefined;
      const session = await completeSignIn(await sessionAuth.startSession(link.accountId), 'link', address);
      const { id } = session.caller.credential;
      if (link.resetsPassword) await db.updateTable('auth_sessions').set({ by_link: 1 }).where('id', '=', id).execute();
      return session;
    },

    async byPassword({ name, password }: { name: string; password: string }, address: string): Promise<NewSession> {
      requirePasswordsOn(context);
      // People type the name that they see, from which their username was suggested.
      const username = /[^\w.@+-]/.test(name.trim()) && !name.includes('@') ? usernameFrom(name) : name;
      const person = await people.find(username);
      const limits = passwordAttemptLimits(context, person?.id ?? username.trim().toLowerCase(), address);
      await attempts.take(limits);
      // An unknown name takes the same path as a known one, so that neither the answer nor its timing reveals which.
      const result = await (await auth()).signIn(storedEmail(person ?? { id: 'nobody', email: null }), password);
      if (Array.isArray(result)) {
        await attempts.refund(limits);
        return completeSignIn(result, 'password', address);
      }
      const error =
        result === 'disabled'
          ? new WheelhouseError('permission_denied', 'This account is disabled.', {
              next: 'Ask an admin to enable it.',
            })
          : new WheelhouseError('unauthenticated', 'The name or the password is wrong.', {
              next: 'Try again, or ask an admin for a sign-in link.',
            });
      await record({
        action: 'session.refused',
        summary: `A sign-in as ${person?.name ?? 'an unknown account'} was refused`,
        outcome: error.code,
        by: undefined,
        details: { account_id: person?.id, address },
      });
      throw error;
    },

    async bySignUp({ password, ...given }: Newcomer & { email?: string; password: string }, address: string) {
      if (!sign_up) {
        throw new WheelhouseError('permission_denied', 'This hub has no open sign-up.', {
          next: 'Ask an admin for an invitation.',
          details: { setting: 'accounts.sign_up' },
        });
      }
      await attempts.take([{ key: ['sign-ups from', address], limit: SIGN_UPS_PER_ADDRESS }]);
      return createAccount({ ...given, role: sign_up_role, emailUnverified: true }, password, address);
    },

    async byInvitation({ code, password, ...names }: Newcomer & { code: string; password?: string }, address: string) {
      const invitation = await invitations.read(code);
      return createAccount({ ...names, role: invitation.role, email: invitation.email }, password, address, invitation);
    },

    /** With the headers of a signed-in person, ties that account to the identity instead of signing in. */
    async startOidc(next: string, address: string, linking?: Headers) {
      const provider = await requireOidc();
      await attempts.take([{ key: ['provider visits from', address], limit: OIDC_STARTS_PER_ADDRESS }]);
      return provider.start(next, linking);
    },

    /** Gives no `key` when the provider refused, or when an account was only being linked. */
    async finishOidc(query: string, headers: Headers, address: string) {
      const finished = await (await requireOidc()).finish(query, headers);
      const session = await sessions.startedBy(finished.cookies);
      if (session) await recordStart(session.caller, 'OpenID Connect', address);
      return { ...finished, key: session?.key };
    },

    async signOut(caller: Caller, headers: Headers): Promise<Cookies> {
      const cookies = await (await auth()).signOut(headers);
      await record({ action: 'session.ended', summary: `${caller.account.name} signed out`, by: caller });
      return cookies;
    },

    async signOutElsewhere(caller: Caller): Promise<void> {
      await sessions.endOthers(caller);
      await record({
        action: 'session.ended',
        summary: `${caller.account.name} signed out everywhere else`,
        by: caller,
      });
    },
  };
}
