import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import type { Duplex } from 'node:stream';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import type { Settings } from '../config/settings.ts';
import { addressOf, hostAndPort, parseAddressRule } from '../protocol/address-rule.ts';
import { PROXY_HINT, type ProxyAddress, parseProxyAddress } from '../protocol/proxy-address.ts';
import { isLocalhost } from './addresses.ts';
import { refusal, unreachable } from './refusal.ts';
import { type Destination, faultOfName, judge, type Rules } from './rules.ts';

/** A connection that the rules allow. */
export interface Route {
  destination: Destination;
  /** The upstream proxies on the way, nearest first. */
  proxies: ProxyAddress[];
  /** The judged addresses of the first hop; absent for the operator's own proxy, which is trusted. */
  addresses?: string[];
  /** PEM files of further authorities that may vouch for an HTTPS proxy. */
  authorityFiles: string[];
  /** Set for a port that `wheelhouse expose` serves. It is then the only way there. */
  exposed?(signal: AbortSignal): Promise<Duplex>;
}

export interface RoutingOptions {
  settings: Settings;
  /** Ports that are closed on every address of this machine. */
  ownPorts(): number[];
  /** Rules for what else belongs to Wheelhouse, such as a desktop on another machine. */
  ownAddresses?(): string[];
  resolveName?(name: string): Promise<string[]>;
}

const LOOPBACK = ['127.0.0.1', '::1'];

const parseRules = (lines: readonly string[]) => lines.flatMap((line) => parseAddressRule(line) ?? []);

async function resolveByDns(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

let machine: { listed: string; addresses: Rules['machine'] } | undefined;

/** Listed anew for each request, since an interface may have come up. Parsing them costs more than that. */
function machineAddresses() {
  const listed = Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
  if (machine?.listed !== listed.join()) {
    machine = { listed: listed.join(), addresses: listed.flatMap((address) => addressOf(address) ?? []) };
  }
  return machine.addresses;
}

function requireProxy(text: string, name: string): ProxyAddress {
  const proxy = parseProxyAddress(text);
  if (proxy) return proxy;
  throw new WheelhouseError('invalid_argument', `\`${name}\` is not a proxy's address.`, { next: `${PROXY_HINT}.` });
}

export function createRouting({ settings, ownPorts, ownAddresses, resolveName = resolveByDns }: RoutingOptions) {
  const allow = parseRules(settings.egress.allow);
  const deny = parseRules(settings.egress.deny);
  const hubNames = settings.allowed_hosts.flatMap((host) =>
    /:\d+$/.test(host) ? [host] : [`${host}:80`, `${host}:443`],
  );
  const hub = parseRules(settings.public_url ? [settings.public_url, ...hubNames] : hubNames);
  const { default_proxy } = settings.browser;
  const trusted = default_proxy ? [requireProxy(default_proxy, 'browser.default_proxy')] : [];

  const rulesWith = (extra: readonly string[]): Rules => ({
    public: settings.egress.public,
    allow: [...allow, ...parseRules(extra)],
    deny,
    own: [...hub, ...parseRules(ownAddresses?.() ?? [])],
    ownPorts: ownPorts(),
    machine: machineAddresses(),
  });

  async function resolve(rules: Rules, destination: Destination, proxied: boolean): Promise<string[]> {
    const { host, port } = destination;
    if (addressOf(host)) return [host];
    if (isLocalhost(host)) return LOOPBACK;
    const cause = faultOfName(rules, destination);
    if (cause) throw refusal(destination, cause);
    try {
      return await resolveName(host);
    } catch (error) {
      // Behind a company's proxy, often only the proxy can resolve outside names.
      if (proxied) return [];
      throw unreachable(hostAndPort(host, port), systemCodeOf(error));
    }
  }

  async function admit(rules: Rules, destination: Destination, proxied: boolean): Promise<string[]> {
    const verdict = judge(rules, destination, await resolve(rules, destination, proxied));
    if (!verdict.allowed) throw refusal(destination, verdict.cause);
    return verdict.addresses;
  }

  async function admitProxy(rules: Rules, upstream: string) {
    const proxy = requireProxy(upstream, 'proxy_server');
    return { proxy, addresses: await admit(rules, { host: proxy.host, port: proxy.port }, trusted.length > 0) };
  }

  return {
    async checkUpstream(upstream: string, extra: readonly string[] = []): Promise<void> {
      await admitProxy(rulesWith(extra), upstream);
    },

    /** An exposed port needs no rule that allows it, but one that closes it holds. Either loopback address may answer. */
    checkExposable(destination: Destination): void {
      const verdict = judge(rulesWith([]), destination, LOOPBACK);
      if (!verdict.allowed && ['own', 'denied'].includes(verdict.cause)) throw refusal(destination, verdict.cause);
    },

    /** Throws `egress_blocked`, or `unavailable` for a name that does not resolve. */
    async plan(destination: Destination, extra: readonly string[], upstream: string | undefined): Promise<Route> {
      const rules = rulesWith(extra);
      const addresses = await admit(rules, destination, trusted.length > 0 || upstream !== undefined);
      const own = upstream === undefined ? undefined : await admitProxy(rules, upstream);
      // A browser's own proxy is reached through the operator's, so that it is no way around it.
      const proxies = own ? [...trusted, own.proxy] : trusted;
      const firstHop = trusted.length > 0 ? undefined : (own?.addresses ?? addresses);
      return { destination, proxies, addresses: firstHop, authorityFiles: settings.browser.ca_certificates };
    },
  };
}
