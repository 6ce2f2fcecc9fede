import { z } from 'zod';
import { canonicalHost } from './address-rule.ts';

export interface ProxyAddress {
  scheme: 'http' | 'https' | 'socks5';
  host: string;
  port: number;
  credentials?: { username: string; password: string };
}

const SCHEMES = new Map<string, [ProxyAddress['scheme'], defaultPort: number]>([
  ['http:', ['http', 80]],
  ['https:', ['https', 443]],
  ['socks5:', ['socks5', 1080]],
  ['socks5h:', ['socks5', 1080]],
]);

export const PROXY_HINT = 'Use http://, https:// or socks5://, then [USER:PASSWORD@]HOST:PORT';

/** A bare `host:port` is an HTTP proxy. */
export function parseProxyAddress(text: string): ProxyAddress | undefined {
  try {
    const url = new URL(text.includes('://') ? text : `http://${text.trim()}`);
    const [scheme, defaultPort] = SCHEMES.get(url.protocol) ?? [];
    const host = canonicalHost(url.hostname);
    const port = Number(url.port || defaultPort);
    if (!scheme || !host || !port || url.pathname.length > 1 || url.search || url.hash) return undefined;
    const credentials = { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
    return { scheme, host, port, credentials: url.username || url.password ? credentials : undefined };
  } catch {
    return undefined;
  }
}

export function withoutCredentials(proxy: string): string {
  return proxy.replace(/^([a-z0-9]+:\/\/)?.*@/is, '$1');
}

export const proxyAddressSchema = z
  .string()
  .trim()
  .max(2000)
  .refine((text) => parseProxyAddress(text) !== undefined, PROXY_HINT);
