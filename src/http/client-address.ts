import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function parse(text: string): Address | undefined {
  // Some proxies add the visitor's port.
  const bare = text.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}

function isAmong(address: Address, networks: readonly string[]): boolean {
  return networks.some((network) => {
    const [text = '', bits] = network.split('/');
    const base = ipaddr.process(text);
    const length = bits === undefined ? base.toByteArray().length * 8 : Number(bits);
    return base.kind() === address.kind() && address.match(base, length);
  });
}

/**
 * Who a request is from, for counting attempts. `X-Forwarded-For` is read from its end, and only as far as trusted
 * proxies wrote it: the client can forge the rest. An IPv6 client counts as its /64, since one host may have that many.
 */
export function clientAddress(
  peer: string | undefined,
  forwardedFor: string | undefined,
  trusted: readonly string[],
): string {
  let address = parse(peer ?? '');
  for (const hop of forwardedFor?.split(',').reverse() ?? []) {
    const earlier = parse(hop);
    if (!address || !earlier || !isAmong(address, trusted)) break;
    address = earlier;
  }
  if (!address) return 'unknown';
  return address.kind() === 'ipv4' ? address.toString() : `${ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`)}/64`;
}
