import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { getMe } from '../../protocol/api/people.ts';
import { SESSION_KEY_FRAGMENT, SESSION_KEY_HEADER } from '../../protocol/session-key.ts';

const STORAGE_NAME = 'session-key';

// Read each time, because another tab may have signed in since.
const sessionKey = () => localStorage.getItem(STORAGE_NAME) ?? '';

/** False once the person has signed out, in this tab or another. */
export const hasSessionKey = () => sessionKey() !== '';

export const sessionKeyHeader = () => ({ [SESSION_KEY_HEADER]: sessionKey() });

/** Not by Web Crypto, which a hub on plain HTTP does not get. */
export const signatureOf = (path: string) => bytesToHex(hmac(sha256, utf8ToBytes(sessionKey()), utf8ToBytes(path)));

export const storeSessionKey = (key: string) => localStorage.setItem(STORAGE_NAME, key);

export const forgetSessionKey = () => localStorage.removeItem(STORAGE_NAME);

/** Takes the key that a sign-in link or an identity provider's redirect brought, and removes it from the address. */
export async function takeSessionKeyFromAddress(): Promise<void> {
  const key = new URLSearchParams(location.hash.slice(1)).get(SESSION_KEY_FRAGMENT);
  if (key === null) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  if (!/^[\w-]+$/.test(key)) return;
  // Any site can link here with a key of its own making, which must not sign the person out.
  const check = await fetch(getMe.path, { headers: { [SESSION_KEY_HEADER]: key } }).catch(() => undefined);
  if (check?.status !== 401) storeSessionKey(key);
}
