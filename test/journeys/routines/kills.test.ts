import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectAgent } from '../../harness/agent.ts';
import { apiCaller, cookieFrom } from '../../harness/hub.ts';
import { serve, servedFolder } from '../../harness/served-hub.ts';
import { startDesk, teachTicket } from './desk-site.ts';

test('after the hub or the browser is killed no row runs twice, and a person decides the interrupted row', async () => {
  const desk = await startDesk();
  onTestFinished(desk.close);
  const { dataDir } = servedFolder();
  const options = { env: { WHEELHOUSE_EGRESS_ALLOW: desk.rules[0] } };
  const first = await serve(dataDir, ['--port', '0'], options);
  const api = apiCaller(first.url, { cookie: await cookieFrom(first.link), origin: first.url });
  await teachTicket(await connectAgent(first.url, first.token), desk);

  // The site has the ticket each time, and has not yet answered.
  function killBrowser() {
    const sandbox = JSON.parse(readFileSync(join(dataDir, 'browsers', browser_id, 'bubblewrap.json'), 'utf8'));
    process.kill(sandbox['child-pid'], 'SIGKILL');
    return new Promise(() => {});
  }
  desk.state.onPost = (number) => (number === 2 ? first.end('SIGKILL') : number === 4 && killBrowser());
  const subjects = ['One', 'Two', 'Three', 'Four', 'Five'];
  const rows_base64 = Buffer.from(['subject', ...subjects].join('\n')).toString('base64');
  const wanted = { name: 'file_ticket', rows: 'rows.csv', rows_base64, params: { priority: 'Low' } };
  const { id, browser_id } = (await api('POST', '/api/routine-runs', wanted)).json;
  await first.exited;
  await serve(dataDir, ['--port', first.port], options);

  const path = `/api/routine-runs/${id}`;
  const state = async () => (await api('GET', path)).json.state;
  await expect.poll(state, { timeout: 90_000 }).toMatch(/failed|stopped|succeeded/);
  const { items } = (await api('GET', `${path}/rows`)).json;
  expect(items.map(({ status }) => status)).toEqual(['succeeded', 'unknown', 'succeeded', 'unknown', 'succeeded']);
  await api('POST', `${path}/resume`);
  expect(await state()).toBe('failed');
  expect(desk.subjects()).toEqual(subjects);

  await api('POST', `${path}/rows/2/verdict`, { status: 'succeeded' });
  await api('POST', `${path}/rows/4/verdict`, { status: 'pending' });
  await api('POST', `${path}/resume`);
  await expect.poll(state).toBe('succeeded');
  expect(desk.subjects()).toEqual([...subjects, 'Four']);
}, 180_000);
