import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../harness/agent.ts';
import { apiCaller } from '../harness/hub.ts';
import { serve, servedFolder } from '../harness/served-hub.ts';
import { startSite } from '../harness/site.ts';

const ROWS = 1000;

const megabytesOf = (pid) => Math.round(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);

test("a thousand rows each run once, and the hub's memory stays flat", async () => {
  const seen = [];
  const marks = [];
  function mark() {
    const [last, now] = [marks.at(-1), { at: Date.now(), megabytes: megabytesOf(hub.pid) }];
    if (last)
      console.log(
        `Up to row ${marks.length * 200}: ${Math.round((now.at - last.at) / 200)} ms a row, ${now.megabytes} MB`,
      );
    marks.push(now);
  }
  const site = await startSite({
    '/item'(_request, _response, url) {
      if (seen.push(url.searchParams.get('id')) % 200 === 1) mark();
      return `<h1>Item ${url.searchParams.get('id')}</h1>`;
    },
  });
  onTestFinished(site.close);
  const hub = await serve(servedFolder().dataDir, ['--port', '0'], { env: { WHEELHOUSE_EGRESS_ALLOW: site.rules[0] } });
  const api = apiCaller(hub.url, { authorization: `Bearer ${hub.token}` });
  const agent = await connectAgent(hub.url, hub.token);
  await agent.ok('browser_navigate', { url: site.url('/item?id=example') });
  await agent.ok('browser_read');
  await agent.ok('browser_routine', { action: 'save', name: 'look_up', params: { id: 'example' } });

  const ids = Array.from({ length: ROWS }, (_, index) => `item-${index}`);
  const rows_base64 = Buffer.from(['id', ...ids].join('\n')).toString('base64');
  const { id } = (await api('POST', '/api/routine-runs', { name: 'look_up', rows: 'ids.csv', rows_base64 })).json;
  const run = async () => (await api('GET', `/api/routine-runs/${id}`)).json;
  await expect.poll(async () => (await run()).ended_at, { interval: 1000 }).not.toBeNull();

  expect((await run()).counts.succeeded).toBe(ROWS);
  expect(seen.slice(1)).toEqual(ids);
  expect(marks.at(-1).megabytes - marks[2].megabytes).toBeLessThan(40);
});
