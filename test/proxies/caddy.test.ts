import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { proxyConfig } from '../../src/upkeep/proxy-config.ts';
import { reverseProxyContract } from '../harness/reverse-proxy-contract.ts';
import { startCaddy } from './servers.ts';

reverseProxyContract('caddy', startCaddy);

test("the compose file's Caddy proxies in the same way", () => {
  const proxying = (config) => config.slice(config.indexOf('\treverse_proxy'));
  const printed = proxyConfig('caddy', { host: 'hub', port: 8931, public_url: 'https://localhost' });
  expect(proxying(readFileSync('deploy/Caddyfile', 'utf8'))).toBe(proxying(printed));
});
