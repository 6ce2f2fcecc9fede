import { randomBytes } from 'node:crypto';

// Lower case and free of look-alikes, so that an id is safe in a path, a host name and a label.
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

/** A public identifier such as `br_k3v9x0q2m7ta`. It names a thing and grants nothing. */
export function newId(prefix: string): string {
  return `${prefix}_${Array.from(randomBytes(12), (byte) => ALPHABET[byte % ALPHABET.length]).join('')}`;
}

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}
