import { SESSION_KEY_FRAGMENT, SESSION_KEY_HEADER } from '../../src/protocol/session-key.ts';

/** Stands for the dashboard's localStorage: each session's key, by its cookie. */
const keys = new Map();

/** The key in the redirect that ends a sign-in. */
export function sessionKeyIn(response) {
  return new URLSearchParams(response.headers.get('location')?.split('#')[1]).get(SESSION_KEY_FRAGMENT);
}

/** Takes the answer to a sign-in link, and gives its cookie. */
export function rememberSession(response) {
  const cookie = response.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ');
  keys.set(cookie, sessionKeyIn(response));
  return cookie;
}

/** Adds the key that belongs to the cookie in `headers`, as the dashboard would. */
export function withSessionKey(headers) {
  const key = keys.get(headers?.cookie);
  return key ? { ...headers, [SESSION_KEY_HEADER]: key } : headers;
}
