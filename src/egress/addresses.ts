import ipaddr from 'ipaddr.js';
import type { Address } from '../protocol/address-rule.ts';

/** `metadata` is link-local space and the other addresses where clouds hand a machine its credentials. */
export type Reach = 'public' | 'private' | 'loopback' | 'machine' | 'metadata';

const network = (cidr: string) => ipaddr.parseCIDR(cidr);

const GLOBAL_IPV6 = network('2000::/3');
const THIS_HOST = ['127.0.0.0/8', '0.0.0.0/8', '::/127'].map(network);
const METADATA = ['169.254.0.0/16', 'fe80::/10', 'fd00:ec2::/32', '100.100.100.200/32', '168.63.129.16/32'].map(
  network,
);

/** IPv6 networks that carry an IPv4 address, and the byte at which it starts. */
const CARRIERS = [
  { range: network('::/96'), at: 12 },
  { range: network('::ffff:0:0:0/96'), at: 12 },
  { range: network('64:ff9b::/96'), at: 12 },
  { range: network('64:ff9b:1::/48'), at: 12 },
  { range: network('2002::/16'), at: 2 },
  // Teredo inverts the bits of its client's address.
  { range: network('2001::/32'), at: 12, flip: 0xff },
];

export function inNetwork(address: Address, [base, bits]: [Address, number]): boolean {
  return address.kind() === base.kind() && address.match(base, bits);
}

/** The address, and the IPv4 address that a gateway would turn it into. */
export function formsOf(address: Address): Address[] {
  const carrier = CARRIERS.find(({ range }) => inNetwork(address, range));
  if (!carrier || THIS_HOST.some((range) => inNetwork(address, range))) return [address];
  const bytes = address.toByteArray().slice(carrier.at, carrier.at + 4);
  return [address, ipaddr.fromByteArray(bytes.map((byte) => byte ^ (carrier.flip ?? 0)))];
}

export function reachOf(address: Address, machine: readonly Address[]): Reach {
  const forms = formsOf(address);
  const within = (ranges: [Address, number][]) => forms.some((form) => ranges.some((range) => inNetwork(form, range)));
  if (within(THIS_HOST)) return 'loopback';
  if (within(machine.map((own) => [own, own.kind() === 'ipv4' ? 32 : 128]))) return 'machine';
  if (within(METADATA)) return 'metadata';
  // On an IPv6-only network, NAT64's well-known prefix is the way to every public IPv4 site.
  const judged = address.range() === 'rfc6052' ? (forms[1] ?? address) : address;
  const routed = judged.kind() === 'ipv4' || inNetwork(judged, GLOBAL_IPV6);
  return routed && judged.range() === 'unicast' ? 'public' : 'private';
}

export function isLocalhost(host: string): boolean {
  return host === 'localhost' || host.endsWith('.localhost');
}
