import type { Kysely } from 'kysely';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { shorten } from '../base/text.ts';
import type { Role } from '../protocol/access.ts';
import { type Page, type PageQuery, toPage } from '../protocol/api/endpoint.ts';
import { accountNameSchema, displayNameSchema, emailSchema, type Person } from '../protocol/api/people.ts';
import type { Caller } from './caller.ts';
import type { AccountsContext } from './context.ts';
import { parseInput } from './parse-input.ts';
import { endSessionsOfDisabled } from './sign-in/sessions.ts';
import type { AccountTables, PersonRow } from './tables.ts';

export interface NewPerson {
  name: string;
  display_name?: string;
  role: Role;
  email?: string | null;
  /** If true, nobody has checked the email, so it never links the account to an OpenID Connect identity. */
  emailUnverified?: boolean;
}

// better-auth wants an address for everyone, so a person without one gets one that can never be delivered to.
const NO_EMAIL_DOMAIN = '@no-email.invalid';

export function storedEmail({ id, email }: Pick<Person, 'id' | 'email'>): string {
  return email ?? `${id}${NO_EMAIL_DOMAIN}`;
}

function toPerson({ id, name, display_name, role, email, disabled, created_at }: PersonRow): Person {
  return {
    id,
    name,
    display_name: display_name ?? name,
    role,
    email: email.endsWith(NO_EMAIL_DOMAIN) ? null : email,
    disabled: disabled === 1,
    created_at: Date.parse(created_at),
  };
}

/** Takes a transaction when the account must appear together with something else, or not at all. */
export async function insertPerson(db: Kysely<AccountTables>, person: NewPerson): Promise<Person> {
  const id = newId('acc');
  const name = parseInput(accountNameSchema, person.name, 'name');
  const email = person.email ? parseInput(emailSchema, person.email, 'email') : null;
  const now = new Date().toISOString();
  const row = await db
    .insertInto('people')
    .values({
      id,
      name,
      display_name: parseInput(displayNameSchema.optional(), person.display_name, 'display_name'),
      role: person.role,
      email: storedEmail({ id, email }),
      email_verified: person.emailUnverified ? 0 : 1,
      disabled: 0,
      created_at: now,
      updated_at: now,
    })
    .onConflict((conflict) => conflict.doNothing())
    .returningAll()
    .executeTakeFirst();
  if (row) return toPerson(row);
  const sameName = await db.selectFrom('people').select('id').where('name', '=', name).executeTakeFirst();
  const [field, value] = sameName ? ['name', name] : ['email', email];
  throw new WheelhouseError('failed_precondition', `An account with the ${field} ${value} already exists.`, {
    next: `Choose another ${field}.`,
    details: { field },
  });
}

export type People = ReturnType<typeof createPeople>;

export function createPeople({ db, record }: AccountsContext) {
  const removalHandlers: ((accountId: string) => Promise<void>)[] = [];

  /** By id, name or email, in any case. */
  async function find(idOrName: string): Promise<Person | undefined> {
    const key = idOrName.trim().toLowerCase();
    const row = await db
      .selectFrom('people')
      .selectAll()
      .where((where) => where.or([where('id', '=', key), where('name', '=', key), where('email', '=', key)]))
      .executeTakeFirst();
    return row && toPerson(row);
  }

  async function get(idOrName: string): Promise<Person> {
    const person = await find(idOrName);
    if (person) return person;
    throw new WheelhouseError('not_found', `There is no account ${shorten(idOrName, 80)}.`, {
      next: 'An admin sees the accounts under People, or with `wheelhouse user list`.',
    });
  }

  async function update(
    person: Person,
    values: Partial<Pick<PersonRow, 'role' | 'disabled' | 'display_name'>>,
  ): Promise<Person> {
    return db.transaction().execute(async (transaction) => {
      // This no-op update locks the admins' rows, so that two cannot each remove the other at once.
      const admins = await transaction
        .updateTable('people')
        .set({ role: 'admin' })
        .where('role', '=', 'admin')
        .where('disabled', '=', 0)
        .returning('id')
        .execute();
      const losesAdmin = values.disabled === 1 || (values.role ?? 'admin') !== 'admin';
      if (losesAdmin && admins.length === 1 && admins[0]?.id === person.id) {
        throw new WheelhouseError('failed_precondition', `${person.name} is the only admin.`, {
          next: 'Make another account an admin first.',
        });
      }
      if (values.disabled === 1) {
        await endSessionsOfDisabled(transaction, person.id);
        await transaction.deleteFrom('sign_in_links').where('account_id', '=', person.id).execute();
      }
      if (values.disabled === 0)
        await transaction.deleteFrom('auth_sessions').where('user_id', '=', person.id).execute();
      const row = await transaction
        .updateTable('people')
        .set({ ...values, updated_at: new Date().toISOString() })
        .where('id', '=', person.id)
        .returningAll()
        .executeTakeFirstOrThrow();
      return toPerson(row);
    });
  }

  async function recorded(person: Person, action: string, summary: string, by: Caller | undefined): Promise<Person> {
    await record({ action, summary, by, details: { account_id: person.id, name: person.name, role: person.role } });
    return person;
  }

  return {
    find,
    get,

    /** For a username that a record has kept, whose account may since have been removed. */
    displayNameOf: async (name: string) => (await find(name))?.display_name ?? name,

    async add(newPerson: NewPerson, by?: Caller): Promise<Person> {
      const person = await insertPerson(db, newPerson);
      return recorded(person, 'account.added', `Added ${person.name} as ${person.role}`, by);
    },

    async list({ limit, cursor = '' }: PageQuery): Promise<Page<Person>> {
      const rows = await db
        .selectFrom('people')
        .selectAll()
        .where('name', '>', cursor)
        .orderBy('name')
        .limit(limit + 1)
        .execute();
      return toPage(rows.map(toPerson), limit, (person) => person.name);
    },

    /** The longest-standing admin who is not disabled. */
    async firstAdmin(): Promise<Person | undefined> {
      const row = await db
        .selectFrom('people')
        .selectAll()
        .where('role', '=', 'admin')
        .where('disabled', '=', 0)
        .orderBy('created_at')
        .executeTakeFirst();
      return row && toPerson(row);
    },

    async setRole(idOrName: string, role: Role, by?: Caller): Promise<Person> {
      const before = await get(idOrName);
      if (before.role === role) return before;
      const summary = `Changed ${before.name} from ${before.role} to ${role}`;
      return recorded(await update(before, { role }), 'account.role_changed', summary, by);
    },

    async setDisplayName(idOrName: string, given: string, by?: Caller): Promise<Person> {
      const display_name = parseInput(displayNameSchema, given, 'display_name');
      const before = await get(idOrName);
      if (before.display_name === display_name) return before;
      const summary = `Changed the display name of ${before.name} to "${display_name}"`;
      return recorded(await update(before, { display_name }), 'account.renamed', summary, by);
    },

    /** Ends the person's sessions. Their tokens stop working until the account is enabled again. */
    async disable(idOrName: string, by?: Caller): Promise<Person> {
      const before = await get(idOrName);
      if (before.disabled) return before;
      return recorded(await update(before, { disabled: 1 }), 'account.disabled', `Disabled ${before.name}`, by);
    },

    async enable(idOrName: string, by?: Caller): Promise<Person> {
      const before = await get(idOrName);
      if (!before.disabled) return before;
      return recorded(await update(before, { disabled: 0 }), 'account.enabled', `Enabled ${before.name}`, by);
    },

    async remove(idOrName: string, by?: Caller): Promise<Person> {
      // Disabled first: the account makes nothing new while its things are removed, and a failure can be retried.
      const person = await update(await get(idOrName), { disabled: 1 });
      for (const handler of removalHandlers) await handler(person.id);
      await db.deleteFrom('people').where('id', '=', person.id).execute();
      return recorded(person, 'account.removed', `Removed ${person.name}`, by);
    },

    /** Runs before an account's record is deleted, to drop what belongs to it. */
    onRemove(handler: (accountId: string) => Promise<void>): void {
      removalHandlers.push(handler);
    },
  };
}
