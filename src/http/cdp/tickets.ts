import { createHmac } from 'node:crypto';
import type { Caller, CredentialRef } from '../../accounts/caller.ts';
import { loadKeys } from '../../accounts/keys.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { seal, unseal } from '../../base/seal.ts';
import type { Settings } from '../../config/settings.ts';
import { CDP_URL_MINUTES } from '../../protocol/api/cdp.ts';

type Actor = Pick<Caller, 'kind' | 'account' | 'credential'>;

export type Tickets = ReturnType<typeof createTickets>;

/** What the hub hands out and takes back. It is sealed and not stored, so any replica can read it. */
export function createTickets(settings: Settings) {
  const key = createHmac('sha256', loadKeys(settings).secrets).update('cdp').digest();

  function open<T>(label: string, sealed: string): T | undefined {
    try {
      return JSON.parse(unseal(key, label, sealed));
    } catch {
      return undefined;
    }
  }

  return {
    issue({ kind, account, credential }: CredentialRef, browserId: string) {
      const expiresAt = Date.now() + CDP_URL_MINUTES * 60_000;
      const fields = [expiresAt, kind, account.id, credential.id, browserId];
      return { ticket: seal(key, 'ticket', JSON.stringify(fields)), expiresAt };
    },

    redeem(ticket: string): { maker: CredentialRef; browserId: string } {
      const fields = open<[number, Caller['kind'], string, string, string]>('ticket', ticket);
      if (!fields || fields[0] < Date.now()) {
        throw new WheelhouseError('unauthenticated', 'This address has expired, or is not whole.', {
          next: `One lasts ${CDP_URL_MINUTES} minutes. Make another with \`wheelhouse cdp-url\`.`,
        });
      }
      const [, kind, accountId, credentialId, browserId] = fields;
      return { maker: { kind, account: { id: accountId }, credential: { id: credentialId } }, browserId };
    },

    /** Names a client in its worker's events. */
    sealActor: ({ kind, account, credential }: Actor, browserId: string) =>
      seal(key, `actor ${browserId}`, JSON.stringify({ kind, account, credential })),

    openActor: (sealed: string, browserId: string) => open<Actor>(`actor ${browserId}`, sealed),
  };
}
