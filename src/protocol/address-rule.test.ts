import { expect, test } from 'vitest';
import { oddText } from '../../test/harness/generated.ts';
import { fc } from '../../test/harness/seeded.ts';
import { judge } from '../egress/rules.ts';
import { toAddress } from './address.ts';
import { addressOf, canonicalHost, parseAddressRule } from './address-rule.ts';

const port = fc.integer({ min: 1, max: 65_535 });
const ipv4 = fc.nat(2 ** 32 - 1);
const dotted = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');
const PIECES = ['*', '*.', '.', ':', '::', '[', ']', '/', '-', '@', '0', '8', '255', '0x7f', 'ffff', 'a', 'http://'];
const nearMiss = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 6 }, fc.ipV4(), fc.ipV6(), oddText), {
    maxLength: 6,
  })
  .map((pieces) => pieces.join(''));

function isDenied(rule, host, port) {
  const rules = { public: true, allow: [], deny: [parseAddressRule(rule)], own: [], ownPorts: [], machine: [] };
  const canonical = canonicalHost(host);
  return judge(rules, { host: canonical, port }, addressOf(canonical) ? [canonical] : []).cause === 'denied';
}

test('any text is either refused or parsed into a rule with valid ports, prefix and a canonical name', () =>
  fc.assert(
    fc.property(nearMiss, (line) => {
      const rule = parseAddressRule(line);
      if (!rule) return;
      expect([1, rule.firstPort, rule.lastPort, 65_535]).toSatisfy((all) =>
        all.every((n, at) => n >= (all[at - 1] ?? 1)),
      );
      if (rule.kind === 'name') expect(canonicalHost(rule.name)).toBe(rule.name);
      if (rule.kind === 'network') expect(rule.base.match(rule.base, rule.bits)).toBe(true);
    }),
    { numRuns: 1000 },
  ));

test.each([
  ['127.1..', '127.0.0.1'],
  ['[@site.example/::]', undefined],
])('the canonical form of the host %s is %s', (written, host) => expect(canonicalHost(written)).toBe(host));

test('a network covers exactly its addresses and ports, however either is spelled', () => {
  const spellings = [dotted, String, (n) => `0x${n.toString(16)}`, (n) => `[::ffff:${dotted(n)}]`];
  const cases = fc.record({
    base: ipv4,
    bits: fc.nat(32),
    flipped: fc.nat(31),
    ports: fc.tuple(port, port).map((two) => two.sort((a, b) => a - b)),
    tried: port,
    spell: fc.constantFrom(...spellings),
    mapped: fc.boolean(),
  });
  fc.assert(
    fc.property(cases, ({ base, bits, flipped, ports: [first, last], tried, spell, mapped }) => {
      const rule = `${mapped ? `[::ffff:${dotted(base)}]/${96 + bits}` : `${dotted(base)}/${bits}`}:${first}-${last}`;
      const neighbour = (base ^ (1 << (31 - flipped))) >>> 0;
      expect(isDenied(rule, spell(neighbour), first)).toBe(flipped >= bits);
      expect(isDenied(rule, spell(base), tried)).toBe(tried >= first && tried <= last);
    }),
    { numRuns: 300 },
  );
});

test('a name matches itself and a wildcard its subdomains, in any letter case and with a trailing dot', () => {
  const label = fc.stringMatching(/^[a-w][a-z0-9]{0,8}$/);
  fc.assert(
    fc.property(label, label, fc.mixedCase(fc.constant('site.example')), port, (first, below, domain, at) => {
      const hosts = [`${first}.${domain}.`, `${below}.${first}.${domain}`, `${below}${first}.${domain}`];
      const covered = (rule) => hosts.map((host) => isDenied(rule, host, at));
      expect(covered(` ${first}.SITE.example:${at} `)).toEqual([true, false, false]);
      expect(covered(`*.${first}.site.example.`)).toEqual([false, true, false]);
    }),
  );
});

test('any address from an agent is refused, or becomes a URL of an allowed scheme that parses to itself', () =>
  fc.assert(
    fc.property(fc.constantFrom('', 'file:', 'JavaScript:', 'view-source:', 'https://'), nearMiss, (start, rest) => {
      let address;
      try {
        address = toAddress(start + rest);
      } catch (error) {
        return void expect(['invalid_argument', 'permission_denied']).toContain(error.code);
      }
      expect(address).toMatch(/^https?:\/\//);
      expect(toAddress(address)).toBe(address);
    }),
    { numRuns: 1000 },
  ));
