import { expect, test } from 'vitest';
import { clientAddress } from './client-address.ts';

test.each([
  ['the header is ignored unless a proxy is trusted', '192.0.2.1', '198.51.100.7', [], '192.0.2.1'],
  ['a trusted proxy is believed', '::ffff:127.0.0.1', '198.51.100.7', ['127.0.0.1'], '198.51.100.7'],
  ['what the visitor put in front is not', '127.0.0.1', '203.0.113.9, 198.51.100.7', ['127.0.0.1'], '198.51.100.7'],
  ['a chain of proxies', '::1', '198.51.100.7:4000, 10.1.2.3', ['::1', '10.0.0.0/8'], '198.51.100.7'],
  ['nonsense counts against the proxy', '127.0.0.1', '198.51.100.7, unknown', ['127.0.0.1'], '127.0.0.1'],
  ['IPv6 counts by network', '127.0.0.1', '[2001:db8:0:1::5]:80', ['127.0.0.1'], '2001:db8:0:1::/64'],
  ['a closed socket', undefined, '198.51.100.7', ['127.0.0.1'], 'unknown'],
])("finds the client's address given %s", (_, peer, forwardedFor, trusted, expected) => {
  expect(clientAddress(peer, forwardedFor, trusted)).toBe(expected);
});
