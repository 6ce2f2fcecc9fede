import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { CredentialRef } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';

export const LINK_MINUTES = 15;

type Grant = { maker: CredentialRef } & (
  | { use: 'fetch'; fileId: string }
  | { use: 'upload'; browserId: string; name: string; nonce: string }
);

/** Signed, short-lived URLs for one file. Each names the caller who made it. */
export function createLinks(secret: string, publicUrl: string) {
  const sign = (payload: string) =>
    createHmac('sha256', secret).update(`file link\n${payload}`).digest().subarray(0, 18).toString('base64url');

  function linkTo({ kind, account, credential }: CredentialRef, ...fields: string[]): string {
    const expiry = (Date.now() + LINK_MINUTES * 60_000).toString(36);
    const payload = [expiry, kind, account.id, credential.id, ...fields].join('.');
    return `${publicUrl}/api/file-links/${payload}.${sign(payload)}`;
  }

  function read(ticket: string): Grant | undefined {
    const payload = ticket.slice(0, Math.max(0, ticket.lastIndexOf('.')));
    const [given, expected] = [Buffer.from(ticket), Buffer.from(`${payload}.${sign(payload)}`)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    const [expiry = '', kind, accountId = '', credentialId = '', id = '', name, nonce = ''] = payload.split('.');
    if (Number.parseInt(expiry, 36) < Date.now()) return undefined;
    const maker: CredentialRef = {
      kind: kind === 'person' ? kind : 'agent',
      account: { id: accountId },
      credential: { id: credentialId },
    };
    if (name === undefined) return { maker, use: 'fetch', fileId: id };
    return { maker, use: 'upload', browserId: id, name: Buffer.from(name, 'base64url').toString(), nonce };
  }

  return {
    toFetch: (maker: CredentialRef, fileId: string) => linkTo(maker, fileId),

    toUpload: (maker: CredentialRef, browserId: string, name: string) =>
      linkTo(maker, browserId, Buffer.from(name).toString('base64url'), randomBytes(9).toString('base64url')),

    redeem<Use extends Grant['use']>(ticket: string, use: Use): Extract<Grant, { use: Use }> {
      const grant = read(ticket);
      if (grant?.use === use) return grant as Extract<Grant, { use: Use }>;
      if (grant) {
        throw new WheelhouseError('invalid_argument', `This link is to ${grant.use} a file.`, {
          next: grant.use === 'fetch' ? 'Use GET.' : 'Send the bytes with PUT, such as by `curl -T FILE LINK`.',
        });
      }
      throw new WheelhouseError('unauthenticated', 'This link has expired, or is not whole.', {
        next: `A link lasts ${LINK_MINUTES} minutes. Make another with browser_files.`,
      });
    },
  };
}
