import { type Address, type AddressRule, addressOf } from '../protocol/address-rule.ts';
import { formsOf, inNetwork, isLocalhost, type Reach, reachOf } from './addresses.ts';

export interface Rules {
  public: boolean;
  allow: readonly AddressRule[];
  deny: readonly AddressRule[];
  /** The hub's other names, its workers and its desktops, which no rule opens. */
  own: readonly AddressRule[];
  /** Closed on every address of this machine. */
  ownPorts: readonly number[];
  machine: readonly Address[];
}

/** `host` is canonical. */
export interface Destination {
  host: string;
  port: number;
}

export type Cause = 'own' | 'denied' | 'unlisted' | Exclude<Reach, 'public'>;

/** `addresses` are those that may be dialled. */
export type Verdict = { allowed: true; addresses: string[] } | { allowed: false; cause: Cause };

const coversPort = (rule: AddressRule, port: number) => port >= rule.firstPort && port <= rule.lastPort;

function coversName(rule: AddressRule, host: string): boolean {
  if (rule.kind === 'subdomains') return host.endsWith(rule.suffix);
  return rule.kind === 'name' && rule.name === host;
}

function coversAddress(rule: AddressRule, address: Address): boolean {
  if (rule.kind === 'network') return inNetwork(address, [rule.base, rule.bits]);
  return rule.kind === 'name' && rule.name === 'localhost' && ['127.0.0.1', '::1'].includes(address.toString());
}

function closes(rules: readonly AddressRule[], { host, port }: Destination, address?: Address): boolean {
  const forms = address ? formsOf(address) : [];
  return rules.some(
    (rule) =>
      coversPort(rule, port) &&
      (rule.kind === 'any' || coversName(rule, host) || forms.some((form) => coversAddress(rule, form))),
  );
}

function opens(rule: AddressRule, host: string, address: Address, reach: Reach): boolean {
  if (rule.kind === 'any') return reach === 'public';
  // Whoever runs an allowed name's DNS must not be able to aim it at the machine's cloud credentials.
  if (coversName(rule, host)) return reach !== 'metadata';
  // Nor may a stranger's name borrow an allowed loopback port, which would let its pages read what is served there.
  if (reach === 'loopback' && !isLocalhost(host) && !addressOf(host)) return false;
  return coversAddress(rule, address);
}

function faultOf(rules: Rules, destination: Destination, address: Address): Cause | undefined {
  const { host, port } = destination;
  const reach = reachOf(address, rules.machine);
  const onThisMachine = reach === 'loopback' || reach === 'machine';
  if ((onThisMachine && rules.ownPorts.includes(port)) || closes(rules.own, destination, address)) return 'own';
  if (closes(rules.deny, destination, address)) return 'denied';
  if (rules.allow.some((rule) => coversPort(rule, port) && opens(rule, host, address, reach))) return undefined;
  if (reach !== 'public') return reach;
  return rules.public ? undefined : 'unlisted';
}

/** Why a name is refused whatever it resolves to. Looking such a name up would itself carry data out. */
export function faultOfName(rules: Rules, destination: Destination): Cause | undefined {
  if (closes(rules.own, destination)) return 'own';
  if (closes(rules.deny, destination)) return 'denied';
  const couldOpen = (rule: AddressRule) =>
    rule.kind === 'network'
      ? rule.bits < 8 || reachOf(rule.base, []) !== 'loopback'
      : rule.kind === 'any' || coversName(rule, destination.host);
  if (rules.public || rules.allow.some((rule) => coversPort(rule, destination.port) && couldOpen(rule))) {
    return undefined;
  }
  return 'unlisted';
}

/** Decides one connection. With no `resolved` addresses, for a name that only an upstream proxy knows, by name alone. */
export function judge(rules: Rules, destination: Destination, resolved: readonly string[]): Verdict {
  if (resolved.length === 0) {
    const named = rules.allow.some(
      (rule) => coversPort(rule, destination.port) && (rule.kind === 'any' || coversName(rule, destination.host)),
    );
    const cause = faultOfName(rules, destination) ?? (rules.public || named ? undefined : 'unlisted');
    return cause ? { allowed: false, cause } : { allowed: true, addresses: [] };
  }
  const faults = resolved.map((text) => {
    const address = addressOf(text);
    return address ? faultOf(rules, destination, address) : 'unlisted';
  });
  // A closed address closes the name: its other addresses most likely lead to the same place.
  const closed = faults.find((fault) => fault === 'own' || fault === 'denied');
  const addresses = resolved.filter((_, index) => faults[index] === undefined);
  if (!closed && addresses.length > 0) return { allowed: true, addresses };
  return { allowed: false, cause: closed ?? faults[0] ?? 'unlisted' };
}
