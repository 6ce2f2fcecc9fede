import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

test('with no sandbox around it, WebRTC still sends no UDP past the proxy', async () => {
  const stun = createSocket('udp4');
  await once(stun.bind(0, '127.0.0.1'), 'listening');
  const site = await startSite({ '/': '<h1>Call</h1>' });
  const hub = await startHub({ sites: [site], settings: { isolation: 'none', browser: { headless_mode: true } } });
  onTestFinished(() => Promise.all([hub.close(), site.close(), stun.close()]));
  const agent = await hub.connect();
  await agent.ok('browser_navigate', { url: site.url() });

  const gathering = agent.ok('browser_evaluate', {
    function: `async () => {
      const call = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${stun.address().port}' }] });
      const found = [];
      call.createDataChannel('data');
      await new Promise((done) => {
        call.onicecandidate = ({ candidate }) => (candidate ? found.push(candidate) : done());
        call.setLocalDescription();
      });
      return found.length + ' candidates';
    }`,
  });
  const packet = once(stun, 'message').then(() => 'A STUN packet arrived');
  expect(await Promise.race([gathering, packet])).toContain('"0 candidates"');
});
