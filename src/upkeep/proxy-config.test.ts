import { expect, test } from 'vitest';
import { proxyConfig } from './proxy-config.ts';

const hub = { host: '0.0.0.0', port: 8931, public_url: 'https://wheelhouse.example.com' };

test('points at the hub over loopback, and says what the hub must trust', () => {
  expect(proxyConfig('caddy', hub)).toMatch(/^https:\/\/wheelhouse.example.com \{.*reverse_proxy 127.0.0.1:8931 /ms);
  expect(proxyConfig('nginx', { ...hub, host: '::1' })).toMatch(/trusted_proxies: \["::1"\].*server \[::1\]:8931 /s);
});

test('adds a redirect on port 80 only when serving on the default port', () => {
  expect(proxyConfig('nginx', hub)).toContain('listen 80;');
  expect(proxyConfig('nginx', { ...hub, public_url: 'https://example.com:8443' })).not.toContain('listen 80;');
});

test.each([
  [{ public_url: undefined }, {}, /https address/],
  [{ public_url: 'http://example.com' }, {}, /https address/],
  [{ port: 0 }, {}, /port is 0/],
  [{ public_url: 'https://a;b' }, {}, /cannot be written/],
  [{}, { certificate: '/a' }, /go together/],
  [{}, { certificate: '/a"; include /b', key: '/k' }, /cannot be written/],
])('refuses %j with %j', (settings, tls, message) => {
  expect(() => proxyConfig('nginx', { ...hub, ...settings }, tls)).toThrow(message);
});
