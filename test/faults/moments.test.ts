import { once } from 'node:events';
import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { privateAuthority } from '../harness/certificates.ts';
import { onceRecovered } from '../harness/recovery.ts';
import { temporaryFolder } from '../harness/temporary.ts';
import { processesOf } from './census.ts';
import { startShop } from './shop.ts';
import { startTarget } from './target.ts';

test('faults injected at the worst moments lose nothing and repeat nothing', async () => {
  const shop = await startShop();
  const { authorityFile, tls } = privateAuthority(temporaryFolder());
  const secure = createServer(tls, (request, response) => shop.server.emit('request', request, response));
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => Promise.all([shop.close(), secure.close().closeAllConnections()]));
  const secureAddress = `127.0.0.1:${secure.address().port}`;
  const target = await startTarget(shop, {
    settings: { egress: { allow: [...shop.rules, secureAddress] }, browser: { ca_certificates: [authorityFile] } },
  });
  const { id } = await target.must('POST', '/api/browsers', { name: 'default' });
  const tool = async (name, args) => (await target.api('POST', `/api/tools/${name}`, args)).text;
  const partOf = (part) => processesOf(id).find((each) => each.part === part);

  // Chromium sends a request again, a POST too, when a connection that it has used before closes with no answer.
  for (const [number, origin] of [shop.origin, `https://${secureAddress}`].entries()) {
    let [posts, restarted] = [0, undefined];
    const path = `/fatal-${number}`;
    shop.page(() => {
      if (++posts > 1) return 'Again';
      restarted = target.restart('SIGKILL');
    }, path);
    await tool('browser_navigate', { url: origin });
    const post = `fetch('${path}', { method: 'POST' }).then(({ ok }) => (ok ? 'answered' : 'failed'), () => 'failed')`;
    await tool('browser_evaluate', { function: `() => { window.sent = ${post}; }` }).catch(() => undefined);
    await expect.poll(() => posts).toBeGreaterThan(0);
    await restarted;
    const seen = await tool('browser_evaluate', { function: '() => window.sent' });
    expect.soft({ posts, seen }, `a POST to ${origin} that the hub died under`).toEqual({
      posts: 1,
      seen: expect.stringContaining('failed'),
    });
  }

  // Cookies with no expiry live only in this process, which Chromium replaces by itself.
  await tool('browser_navigate', { url: shop.url('/sign-in?client=ada&login=7') });
  const network = partOf('network');
  process.kill(network.pid, 'SIGKILL');
  await expect.poll(() => partOf('network')?.pid ?? network.pid).not.toBe(network.pid);
  const page = await onceRecovered(() => tool('browser_navigate', { url: shop.url('/?client=ada') }));
  expect.soft(page, "a login, after the end of Chromium's network process").toContain('Login 7');

  process.kill(partOf('worker').pid, 'SIGSTOP');
  await target.restart('SIGKILL');
  expect.soft(partOf('worker')?.state, 'a hub serves before it has given up on a frozen worker').toBe('T');
  expect(await onceRecovered(() => tool('browser_navigate', { url: shop.url('/?client=ada') }))).toContain('Login 7');
});
