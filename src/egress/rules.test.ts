import { describe, expect, test } from 'vitest';
import { addressOf, canonicalHost, parseAddressRule } from '../protocol/address-rule.ts';
import { faultOfName, judge } from './rules.ts';

const rulesOf = ({ allow = [], deny = [], own = [], open = true } = {}) => ({
  public: open,
  allow: allow.map(parseAddressRule),
  deny: deny.map(parseAddressRule),
  own: own.map(parseAddressRule),
  ownPorts: [8931, 5900],
  machine: ['192.168.1.20', '93.184.216.7'].map(addressOf),
});

function outcome(given, written, port, resolved) {
  const host = canonicalHost(written);
  const verdict = judge(rulesOf(given), { host, port }, resolved ?? [host]);
  return verdict.allowed ? 'allowed' : verdict.cause;
}

describe('with the default rules', () => {
  test.each(
    Object.entries({
      allowed: ['93.184.216.34', '2606:4700::1111', '::ffff:93.184.216.34', '64:ff9b::93.184.216.34'],
      loopback: ['127.0.0.1', '127.9.9.9', '0.0.0.0', '0', '2130706433', '0x7f.1', '0177.0.0.1', '::1', '::'].concat([
        '::ffff:127.0.0.1',
        '::ffff:7f00:1',
        '::127.0.0.1',
        '::ffff:0:127.0.0.1',
        '64:ff9b::7f00:1',
        '2002:7f00:1::',
        '2001:0:1:1:0:0:80ff:fffe',
      ]),
      private: ['10.0.0.1', '172.16.0.1', '192.168.0.1', '100.64.0.1', '198.18.0.1', '224.0.0.1'].concat([
        '255.255.255.255',
        'fd12::1',
        'fec0::1',
        'ff02::1',
        '::ffff:10.0.0.1',
        '64:ff9b::10.0.0.1',
        '2002:a00:1::',
      ]),
      metadata: ['169.254.169.254', '::ffff:169.254.169.254', 'fe80::1', 'fd00:ec2::254', '168.63.129.16'],
      machine: ['192.168.1.20', '93.184.216.7', '::ffff:93.184.216.7'],
    }).flatMap(([expected, hosts]) => hosts.map((host) => [host, expected])),
  )('%s is %s, as a literal address or resolved from a name', (host, expected) => {
    expect(outcome({}, host, 80)).toBe(expected);
    expect(outcome({}, 'site.example', 80, [canonicalHost(host)])).toBe(expected);
  });

  test('only the public addresses of a name are dialled', () => {
    expect(judge(rulesOf(), { host: 'site.example', port: 80 }, ['10.0.0.1', '93.184.216.34'])).toEqual({
      allowed: true,
      addresses: ['93.184.216.34'],
    });
  });
});

test.each([
  ['localhost:3000', 'localhost', 3000, ['127.0.0.1', '::1'], 'allowed'],
  ['localhost:3000', '127.0.0.1', 3000, undefined, 'allowed'],
  ['localhost:3000', 'localhost', 3001, ['127.0.0.1'], 'loopback'],
  ['localhost:3000', 'rebound.example', 3000, ['127.0.0.1'], 'loopback'],
  ['127.0.0.1:3000', 'app.localhost', 3000, ['127.0.0.1', '::1'], 'allowed'],
  ['http://LocalHost:3000/', 'localhost', 3000, ['127.0.0.1'], 'allowed'],
  ['localhost:3000-3999', 'localhost', 3999, ['::1'], 'allowed'],
  ['[::1]:3000', '::1', 3000, undefined, 'allowed'],
  ['app.test', 'app.test', 8080, ['127.0.0.1'], 'allowed'],
  ['*.corp.example', 'wiki.eu.corp.example', 443, ['10.1.2.3'], 'allowed'],
  ['*.corp.example', 'corp.example', 443, ['10.1.2.3'], 'private'],
  ['*.corp.example', 'evilcorp.example', 443, ['10.1.2.3'], 'private'],
  ['*.corp.example', 'x.corp.example', 80, ['169.254.169.254'], 'metadata'],
  ['169.254.10.1', '169.254.10.1', 80, undefined, 'allowed'],
  ['bücher.example', 'xn--bcher-kva.example.', 443, ['10.1.2.3'], 'allowed'],
  ['10.0.0.0/8:443', 'wiki', 443, ['10.1.2.3'], 'allowed'],
  ['10.0.0.0/8:443', 'wiki', 80, ['10.1.2.3'], 'private'],
  ['::ffff:10.0.0.0/104', '10.1.2.3', 80, undefined, 'allowed'],
  ['fd00::/8', 'fd12::1', 80, undefined, 'allowed'],
  ['[fd00::/8]:80', 'fd12::1', 81, undefined, 'private'],
  ['*', '93.184.216.34', 80, undefined, 'allowed'],
  ['*', '10.0.0.1', 80, undefined, 'private'],
  ['*:443', '93.184.216.34', 80, undefined, 'unlisted'],
  ['localhost', 'localhost', 8931, ['127.0.0.1'], 'own'],
  ['0.0.0.0/0', '0.0.0.0', 8931, undefined, 'own'],
  ['0.0.0.0/0', '192.168.1.20', 5900, undefined, 'own'],
  ['0.0.0.0/0', '192.168.1.21', 8931, undefined, 'allowed'],
  ['app.test', 'app.test', 8931, ['::ffff:127.0.0.2'], 'own'],
  ['site.example', 'site.example', 443, [], 'allowed'],
  ['10.0.0.0/8', 'site.example', 443, [], 'unlisted'],
])('allow %s: %s:%i at %j is %s', (rule, host, port, resolved, expected) => {
  expect(outcome({ allow: [rule], open: false }, host, port, resolved)).toBe(expected);
});

test('deny beats allow, by name and by every form of an address', () => {
  const rules = { allow: ['*.example.com', '10.0.0.0/8'], deny: ['ads.example.com', '93.184.216.0/24', '*:25'] };
  expect(outcome(rules, 'ADS.example.com.', 443, ['8.8.8.8'])).toBe('denied');
  expect(outcome(rules, 'www.example.com', 443, ['8.8.8.8', '93.184.216.34'])).toBe('denied');
  expect(outcome(rules, '64:ff9b::93.184.216.34', 443)).toBe('denied');
  expect(outcome(rules, '10.0.0.1', 25)).toBe('denied');
  expect(outcome(rules, 'www.example.com', 443, ['8.8.8.8'])).toBe('allowed');
});

test('a desktop on another machine stays closed inside an allowed network', () => {
  const rules = { allow: ['10.0.0.0/8'], own: ['10.0.0.5:5901'] };
  expect(outcome(rules, 'desk', 5901, ['10.0.0.5'])).toBe('own');
  expect(outcome(rules, 'desk', 80, ['10.0.0.5'])).toBe('allowed');
});

test('a name is looked up in DNS only if some rule could allow it', () => {
  const fault = (allow) => faultOfName(rulesOf({ allow, open: false }), { host: 'secret.example', port: 443 });
  expect(fault(['localhost', '127.0.0.1', '::1', 'other.example', '10.0.0.0/8:80'])).toBe('unlisted');
  for (const rule of ['*.example', '10.0.0.0/8', '0.0.0.0/0', '*:443']) expect(fault([rule])).toBeUndefined();
});

test.each([
  '',
  '3000',
  ':3000',
  'a b',
  'host:0',
  'host:70000',
  'host:9-1',
  'host:x',
  '10.0.0.0/33',
  'a*.com',
  '*.1.2.3.4',
])('%j is not a valid rule', (line) => expect(parseAddressRule(line)).toBeUndefined());
