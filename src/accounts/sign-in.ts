import type { Auth } from './auth.ts';
import type { AccountsContext } from './context.ts';
import { personCaller } from './credentials.ts';
import type { Links } from './links.ts';
import type { People } from './people.ts';

interface Parts {
  auth(): Promise<Auth>;
  people: People;
  links: Links;
}

/** The ways in. Each gives the `Set-Cookie` values of a new session. */
export function createSignIn({ record }: AccountsContext, { auth, people, links }: Parts) {
  return {
    async byLink(code: string, headers: Headers): Promise<string[] | undefined> {
      const accountId = await links.redeem(code);
      const person = accountId ? await people.find(accountId) : undefined;
      if (!person || person.disabled) return undefined;
      const started = await (await auth()).api.startSession({
        body: { userId: person.id },
        headers,
        returnHeaders: true,
      });
      const by = personCaller(person, { id: started.response.sessionId, name: 'dashboard' });
      await record({ action: 'session.started', summary: `${person.name} signed in by link`, by });
      return started.headers.getSetCookie();
    },
  };
}
