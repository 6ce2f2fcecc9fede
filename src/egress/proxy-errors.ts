// What an upstream proxy's refusals mean, as errors that name the proxy and not the site.
import type { IncomingMessage } from 'node:http';
import { WheelhouseError } from '../base/errors.ts';
import { hostAndPort } from '../protocol/address-rule.ts';
import type { ProxyAddress } from '../protocol/proxy-address.ts';
import type { Destination } from './rules.ts';

const OTHER_SCHEMES = ['Negotiate', 'NTLM', 'Digest'];

export const nameOfHop = (hop: Destination | ProxyAddress) =>
  `${'scheme' in hop ? 'The upstream proxy ' : ''}${hostAndPort(hop.host, hop.port)}`;

/** `challenges` is the proxy's Proxy-Authenticate header. */
export function credentialsRefused(proxy: ProxyAddress, challenges = ''): WheelhouseError {
  const offers = (scheme: string) => new RegExp(`(^|,)\\s*${scheme}\\b`, 'i').test(challenges);
  const others = OTHER_SCHEMES.filter(offers);
  if (others.length > 0 && !offers('Basic')) {
    return new WheelhouseError('unavailable', `${nameOfHop(proxy)} signs users in only by ${others.join(' or ')}.`, {
      next: 'Wheelhouse uses Basic authentication. Have the proxy allow that, or use a local proxy that signs in for it.',
    });
  }
  const what = proxy.credentials ? 'refused its user name or password' : 'wants a user name and password';
  return new WheelhouseError('unavailable', `${nameOfHop(proxy)} ${what}.`, {
    next: "Put them in the proxy's address: USER:PASSWORD@HOST:PORT, with special characters percent-encoded.",
  });
}

export function connectionRefused(proxy: ProxyAddress, to: Destination, answer: string): WheelhouseError {
  return new WheelhouseError('unavailable', `${nameOfHop(proxy)} did not connect to ${nameOfHop(to)} (${answer}).`, {
    next: 'Check the address, and what that proxy allows.',
  });
}

/** For an answer that is known to be the proxy's own. Tinyproxy answers a wrong password with 401. */
export function proxyFailure(proxy: ProxyAddress, to: Destination, { statusCode, headers }: IncomingMessage) {
  if (statusCode === 407 || statusCode === 401) return credentialsRefused(proxy, headers['proxy-authenticate']);
  return connectionRefused(proxy, to, `status ${statusCode}`);
}

/**
 * Whether the answer to a plain request says that the proxy failed, and never reached the site. A page with which it
 * blocks a site is not that: it is passed on, since it often tells the reason.
 */
export function isProxyFailure({ statusCode = 0, headers }: IncomingMessage): boolean {
  const isTinyproxy = /^tinyproxy\//.test(String(headers.server));
  if (statusCode === 407 || (statusCode === 401 && isTinyproxy)) return true;
  const isMarked = 'x-squid-error' in headers || /;\s*error=/.test(String(headers['proxy-status']));
  return statusCode >= 500 && (isMarked || isTinyproxy);
}
