import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { printable, shorten } from '../../base/text.ts';
import type { Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { storedToolsets } from '../credentials.ts';
import { isLoopback, toolsetsIn } from './discovery.ts';
import { GRANT_ID_PREFIX } from './grants.ts';
import type { Provider } from './provider.ts';

interface GrantLimits {
  browserId?: string;
  toolsets?: string[];
  readOnly?: boolean;
}

/** The consent page's part of OAuth. `signedQuery` is the query of the consent page, and `headers` carry their cookie. */
export function createConsent({ db, record }: AccountsContext, provider: () => Promise<Provider>) {
  async function read(signedQuery: string) {
    const request = await (await provider()).readRequest(signedQuery);
    const clientId = request?.get('client_id') ?? '';
    const client = await db
      .selectFrom('oauth_clients')
      .select('name')
      .where('client_id', '=', clientId)
      .executeTakeFirst();
    if (!request || !client) {
      throw new WheelhouseError('invalid_argument', 'This request is more than 10 minutes old, or has been altered.', {
        next: 'Connect again from the client.',
      });
    }
    return { request, clientId, name: shorten(printable(client.name?.trim() || 'An unnamed client'), 100) };
  }

  return {
    async describe(signedQuery: string) {
      const { request, clientId, name } = await read(signedQuery);
      const redirect = new URL(request.get('redirect_uri') ?? '');
      const isWeb = /^https?:$/.test(redirect.protocol);
      const toolsets = toolsetsIn(request);
      return {
        client_name: name,
        client_host: URL.canParse(clientId) ? new URL(clientId).host : null,
        redirect_to: isWeb ? redirect.origin : redirect.protocol,
        redirect_is_local: !isWeb || isLoopback(redirect),
        toolsets: toolsets.length > 0 ? toolsets : null,
      };
    },

    async allow(
      signedQuery: string,
      by: Caller,
      headers: Headers,
      { browserId, toolsets, readOnly = false }: GrantLimits,
    ): Promise<string> {
      const { request, clientId, name } = await read(signedQuery);
      const id = newId(GRANT_ID_PREFIX);
      const binding = { client_id: clientId, browser_id: browserId ?? null };
      await db
        .insertInto('grants')
        .values({
          id,
          account_id: by.account.id,
          name,
          ...binding,
          toolsets: storedToolsets(toolsets),
          read_only: Number(readOnly),
          created_at: Date.now(),
        })
        .execute();
      await db.updateTable('oauth_clients').set({ ever_allowed: 1 }).where('client_id', '=', clientId).execute();
      const url = await (await provider()).decide(signedQuery, headers, id);
      await record({
        action: 'grant.created',
        summary: `Connected "${name}" to ${by.account.name}`,
        by,
        details: {
          grant_id: id,
          ...binding,
          toolsets: toolsets ?? null,
          read_only: readOnly,
          redirect_uri: request.get('redirect_uri'),
        },
      });
      return url;
    },

    async refuse(signedQuery: string, by: Caller, headers: Headers): Promise<string> {
      const { clientId, name } = await read(signedQuery);
      await record({ action: 'grant.refused', summary: `Refused "${name}"`, by, details: { client_id: clientId } });
      return (await provider()).decide(signedQuery, headers, undefined);
    },
  };
}
