import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const VERSION = 'v1';

/** Encrypts `text` so that it opens only under the same `label`: a value copied to another row is useless there. */
export function seal(key: Buffer, label: string, text: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(label));
  const data = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return [VERSION, ...[nonce, cipher.getAuthTag(), data].map((part) => part.toString('base64url'))].join('.');
}

/** Throws for another key or label, and for anything altered. */
export function unseal(key: Buffer, label: string, sealed: string): string {
  const [version, nonce = '', tag = '', data = ''] = sealed.split('.');
  if (version !== VERSION) throw new Error('Unknown format');
  const decipher = createDecipheriv(CIPHER, key, Buffer.from(nonce, 'base64url'), { authTagLength: 16 })
    .setAAD(Buffer.from(label))
    .setAuthTag(Buffer.from(tag, 'base64url'));
  return Buffer.concat([decipher.update(data, 'base64url'), decipher.final()]).toString('utf8');
}
