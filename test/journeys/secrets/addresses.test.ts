import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

test('credentials in addresses reach no journal, timeline, export, webhook or watcher, nor do those stored earlier', async () => {
  const webhooks = [];
  const site = await startSite({
    '/in': '<button>Go</button>',
    '/hook': async (request) => String(webhooks.push(await text(request))),
  });
  const settings = {
    policy: [{ tool: 'browser_navigate', host: 'localhost', decision: 'ask' }],
    limits: { decision_wait: '100ms' },
    notify: { webhook_url: site.url('/hook') },
  };
  const hub = await startHub({ sites: [site], settings });
  onTestFinished(() => Promise.all([hub.close(), site.close()]));
  const [agent, owner] = [await hub.connect(), await hub.signIn()];
  const url = site.url('/in?page=2&password=quince1&token=quince2#access_token=quince3');

  expect(await agent.ok('browser_navigate', { url })).toContain(url);
  await agent.ok('browser_click', { target: 'button' });
  await agent.fails('browser_navigate', { url: url.replace('127.0.0.1', 'localhost') });
  const { db } = hub.services.store;
  expect(JSON.stringify(await db.selectFrom('journal').selectAll().execute())).not.toContain('quince');
  // As version 0.1.0 stored it.
  const old = { summary: `Go to ${url}`, details: JSON.stringify({ url, arguments: { url } }) };
  await db.updateTable('journal').set(old).where('action', '=', 'browser_click').execute();

  await hub.addUser('wat');
  await owner.api('PUT', '/api/browsers/default/shares/wat', { level: 'watch' });
  const watcher = await hub.signIn('wat');
  const { id } = (await owner.api('GET', '/api/browsers/default')).json;
  await expect.poll(() => webhooks).toHaveLength(1);
  const readings = [
    await watcher.api('GET', `/api/browsers/${id}/timeline`),
    await watcher.api('GET', '/api/requests'),
    await owner.api('GET', '/api/audit'),
    await owner.api('GET', '/api/audit/export?format=csv'),
  ];
  for (const seen of [...readings.map((reply) => reply.text), ...webhooks]) {
    expect(seen).toContain('/in?page=2&password=•••&token=•••#access_token=•••');
    expect(seen).not.toContain('quince');
  }
});
