import type { Kysely } from 'kysely';
import { WheelhouseError } from '../../base/errors.ts';
import { newId, newSecret } from '../../base/ids.ts';
import type { Role } from '../../protocol/access.ts';
import type { Page, PageQuery } from '../../protocol/api/endpoint.ts';
import { emailSchema, type Invitation } from '../../protocol/api/people.ts';
import { newestFirst } from '../../store/pages.ts';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { hashOf } from '../keys.ts';
import { parseInput } from '../parse-input.ts';
import type { AccountTables } from '../tables.ts';

const LIFETIME_MS = 7 * 86_400_000;

const invitationGone = () =>
  new WheelhouseError('not_found', 'This invitation has been used, has expired or was withdrawn.', {
    next: 'Ask an admin for a new one.',
  });

export type Invitations = ReturnType<typeof createInvitations>;

export function createInvitations({ db, publicUrl, record }: AccountsContext) {
  // An invitation is valid only while its creator is an admin, or a former admin could invite themselves back.
  const open = () =>
    db
      .selectFrom('invitations')
      .innerJoin('people', 'people.id', 'inviter_id')
      .select(['invitations.id', 'invitations.role', 'invitations.email', 'invitations.created_at', 'expires_at'])
      .select(({ fn }) => fn.coalesce('people.display_name', 'people.name').as('invited_by'))
      .where('expires_at', '>', Date.now())
      .where('people.role', '=', 'admin')
      .where('people.disabled', '=', 0);

  async function remove(id: string, within: Kysely<AccountTables>): Promise<void> {
    if (!(await within.deleteFrom('invitations').where('id', '=', id).returning('id').executeTakeFirst()))
      throw invitationGone();
  }

  return {
    async create(
      { role, ...given }: { role: Role; email?: string },
      by: Caller,
    ): Promise<Invitation & { url: string }> {
      const email = parseInput(emailSchema.optional(), given.email, 'email');
      if (email && (await db.selectFrom('people').select('id').where('email', '=', email).executeTakeFirst())) {
        throw new WheelhouseError('failed_precondition', `An account with the email ${email} already exists.`, {
          next: 'Make a sign-in link for it instead.',
          details: { field: 'email' },
        });
      }
      const code = newSecret();
      const now = Date.now();
      const invitation = {
        id: newId('inv'),
        role,
        email: email ?? null,
        created_at: now,
        expires_at: now + LIFETIME_MS,
      };
      await db
        .insertInto('invitations')
        .values({ ...invitation, hash: hashOf(code), inviter_id: by.account.id })
        .execute();
      const summary = `Invited ${email ?? 'someone'} as ${role}`;
      await record({ action: 'invitation.created', summary, by, details: { invitation_id: invitation.id, role } });
      return { ...invitation, invited_by: by.account.name, url: `${publicUrl}/invite/${code}` };
    },

    list: (page: PageQuery): Promise<Page<Invitation>> => newestFirst(open(), 'invitations', page, (row) => row),

    async read(code: string): Promise<Invitation> {
      const invitation = await open().where('hash', '=', hashOf(code)).executeTakeFirst();
      if (!invitation) throw invitationGone();
      return invitation;
    },

    /** In the transaction that makes the account, so that a name already taken leaves the invitation open. */
    redeem: remove,

    async revoke(id: string, by: Caller): Promise<void> {
      await remove(id, db);
      await record({
        action: 'invitation.revoked',
        summary: 'Withdrew an invitation',
        by,
        details: { invitation_id: id },
      });
    },
  };
}
