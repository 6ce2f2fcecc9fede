import type { IncomingHttpHeaders } from 'node:http';
import { canonicalHost } from '../../protocol/address-rule.ts';
import { isLocalhost } from '../addresses.ts';

/** The hosts under which an exposed port is reached. Another name that resolves to loopback is not one of them. */
export const isExposableHost = (host: string) => isLocalhost(host) || host === '127.0.0.1' || host === '::1';

function isLocalAddress(address = ''): boolean {
  const host = canonicalHost(URL.parse(address)?.hostname ?? '');
  return host !== undefined && isExposableHost(host);
}

/**
 * Chrome asks its user before a public page may reach localhost, except by navigating a tab there. Behind a proxy it
 * cannot tell the two kinds of address apart, so the hub applies that rule, by headers that no page can set.
 */
export function isLocalRequest(headers: IncomingHttpHeaders): boolean {
  // `empty` is a navigation that the app's service worker passes on. A frame in another site's page has no such worker.
  const isForTab =
    headers['sec-fetch-mode'] === 'navigate' && /^(document|empty)$/.test(`${headers['sec-fetch-dest']}`);
  if (isForTab && !('sec-purpose' in headers)) return true;
  if (/^same-(origin|site)$/.test(String(headers['sec-fetch-site']))) return true;
  // A WebSocket says only its origin, and `localhost` and `127.0.0.1` are different sites.
  return isLocalAddress(headers.origin && headers.origin !== 'null' ? headers.origin : headers.referer);
}
