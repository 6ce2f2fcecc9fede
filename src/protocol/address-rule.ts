import ipaddr from 'ipaddr.js';
import { z } from 'zod';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

type Hosts =
  | { kind: 'any' }
  | { kind: 'name'; name: string }
  | { kind: 'subdomains'; suffix: string }
  | { kind: 'network'; base: Address; bits: number };

/** One line of `egress.allow` or `egress.deny`. */
export type AddressRule = Hosts & { firstPort: number; lastPort: number };

/** A host as a browser reads it (lower case, punycode, `0x7f.1` as `127.0.0.1`), with no brackets or final dot. */
export function canonicalHost(text: string): string | undefined {
  const host = text.includes(':') && !text.startsWith('[') ? `[${text}]` : text;
  if (!/^(\[[\da-f:.]+\]|[^\s/\\?#@:*]+)$/i.test(host) || !URL.canParse(`http://${host}`)) return undefined;
  const name = new URL(`http://${host}`).hostname.replace(/^\[|\]$/g, '');
  // Without its dots, `127.1..` is no longer a name.
  if (name.endsWith('.')) return canonicalHost(name.replace(/\.+$/, ''));
  return /^[a-z0-9_.:-]{1,253}$/.test(name) ? name : undefined;
}

/** The address that a canonical host spells, if it is no name. An IPv4-mapped address is its IPv4 address. */
export function addressOf(host: string): Address | undefined {
  if (!ipaddr.IPv4.isValidFourPartDecimal(host) && !ipaddr.IPv6.isValid(host)) return undefined;
  // The library would take the obsolete form `::1.2.3.4` for a mapped address, which no kernel does.
  return ipaddr.process(canonicalHost(host) ?? host);
}

export function hostAndPort(host: string, port: number): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

function parseHosts(text: string): Hosts | undefined {
  if (text === '*') return { kind: 'any' };
  if (text.startsWith('*.')) {
    const name = canonicalHost(text.slice(2));
    return name && !addressOf(name) ? { kind: 'subdomains', suffix: `.${name}` } : undefined;
  }
  const [, written = '', prefix] = /^(.*?)(?:\/(\d{1,3}))?$/.exec(text.replace(/[[\]]/g, '')) ?? [];
  const name = canonicalHost(written);
  if (!name) return undefined;
  const base = addressOf(name);
  if (!base) return prefix === undefined && !name.startsWith('.') ? { kind: 'name', name } : undefined;
  // A browser reads `3000` as 0.0.11.184, but in a rule it is a slip.
  if (!written.includes(':') && written !== name) return undefined;
  const width = base.kind() === 'ipv4' ? 32 : 128;
  const mappedBits = written.includes(':') && width === 32 ? 96 : 0;
  const bits = prefix === undefined ? width : Number(prefix) - mappedBits;
  return bits >= 0 && bits <= width ? { kind: 'network', base, bits } : undefined;
}

/** People paste `http://localhost:3000/`, which means that site's host and port. */
function withoutScheme(text: string): string {
  const [, secure, host] = /^(?:http|ws)(s?):\/\/([^/]+)\/?$/i.exec(text) ?? [];
  if (host === undefined) return text;
  return /:\d+$/.test(host) ? host : `${host}:${secure ? 443 : 80}`;
}

export function parseAddressRule(line: string): AddressRule | undefined {
  const text = withoutScheme(line.trim());
  const withPorts = /^([^:]+|\[.+\](?:\/\d+)?|.+\/\d+):(?:\*|(\d{1,5})(?:-(\d{1,5}))?)$/.exec(text);
  const hosts = parseHosts(withPorts?.[1] ?? text);
  const firstPort = Number(withPorts?.[2] ?? 1);
  const lastPort = Number(withPorts?.[3] ?? withPorts?.[2] ?? 65_535);
  if (!hosts || firstPort < 1 || firstPort > lastPort || lastPort > 65_535) return undefined;
  return { ...hosts, firstPort, lastPort };
}

export const addressRuleSchema = z
  .string('Use text such as localhost:3000')
  .trim()
  .max(300)
  .refine(
    (line) => parseAddressRule(line) !== undefined,
    'Use HOST or HOST:PORT, such as localhost:3000, *.example.com, 10.0.0.0/8 or [::1]:8080',
  );
