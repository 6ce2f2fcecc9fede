import { expect, onTestFinished, test, vi } from 'vitest';
import { startNginx } from '../../harness/nginx.ts';
import { freePort } from '../../harness/ports.ts';
import { reverseProxyContract } from '../../harness/reverse-proxy-contract.ts';

const running = reverseProxyContract('nginx', startNginx);

test("keep-alives hold an idle stream open past a proxy's short timeout", async () => {
  const { origin, headers, configFor } = running();
  // A timeout of 30 s against the hub's real keep-alives, with both clocks ten times as fast.
  const short = `https://localhost:${await freePort()}`;
  const impatient = await startNginx((tls) =>
    configFor(short, tls)
      .replace(/proxy_read_timeout .*/, 'proxy_read_timeout 3s;')
      .replace('$http_host', new URL(origin).host),
  );
  onTestFinished(() => impatient.close());
  const realInterval = setInterval;
  const faster = vi.spyOn(globalThis, 'setInterval').mockImplementation((work, ms) => realInterval(work, ms / 10));
  const stream = await impatient.fetch(`${short}/sse`, { headers }).finally(() => faster.mockRestore());

  let text = '';
  for await (const chunk of stream.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.match(/^: keep-alive$/gm)?.length >= 4) break;
  }
  expect(text).toMatch(/event: endpoint.*(: keep-alive\s+){4}$/s);
});
