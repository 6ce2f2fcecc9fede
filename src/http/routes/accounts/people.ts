import type { Account, Caller } from '../../../accounts/caller.ts';
import {
  addPerson,
  changeMe,
  changePerson,
  createInvitation,
  createMyLink,
  createSignInLink,
  endMyOtherSessions,
  getMe,
  listInvitations,
  listPeople,
  removePerson,
  revokeInvitation,
  setMyPassword,
} from '../../../protocol/api/people.ts';
import type { Services } from '../../../tools/services.ts';
import { DONE, type Route, route } from '../../route.ts';
import { addressOf } from './lookups.ts';

export function peopleRoutes(services: Services): Route[] {
  const { people, links, invitations, passwords, signIn } = services.accounts;
  // Otherwise whoever found a session open could change its password without knowing it.
  const linkFor = (account: Account, by: Caller) =>
    links.create(account, by, { resetsPassword: account.id !== by.account.id });

  return [
    route(getMe, async ({ caller }) => ({
      ...(await people.get(caller.account.id)),
      ...(await passwords.describe(caller)),
      kind: caller.kind,
    })),

    route(changeMe, ({ caller, body }) => people.setDisplayName(caller.account.id, body.display_name, caller)),

    route(setMyPassword, async ({ caller, body, http }) => {
      await passwords.set(caller, body, addressOf(services, http));
      return DONE;
    }),

    route(createMyLink, ({ caller }) => linkFor(caller.account, caller)),

    route(endMyOtherSessions, async ({ caller }) => {
      await signIn.signOutElsewhere(caller);
      return DONE;
    }),

    route(listPeople, ({ query }) => people.list(query)),

    route(addPerson, ({ caller, body }) => people.add(body, caller)),

    route(changePerson, async ({ caller, params: { id }, body: { role, display_name, disabled } }) => {
      if (display_name) await people.setDisplayName(id, display_name, caller);
      if (role) await people.setRole(id, role, caller);
      if (disabled !== undefined) await (disabled ? people.disable : people.enable)(id, caller);
      return people.get(id);
    }),

    route(removePerson, async ({ caller, params }) => {
      await people.remove(params.id, caller);
      return DONE;
    }),

    route(createSignInLink, async ({ caller, params }) => linkFor(await people.get(params.id), caller)),

    route(listInvitations, ({ query }) => invitations.list(query)),
    route(createInvitation, ({ caller, body }) => invitations.create(body, caller)),

    route(revokeInvitation, async ({ caller, params }) => {
      await invitations.revoke(params.id, caller);
      return DONE;
    }),
  ];
}
