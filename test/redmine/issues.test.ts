import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { connectAgent, refOf } from '../harness/agent.ts';
import { apiCaller } from '../harness/hub.ts';
import { serve, servedFolder } from '../harness/served-hub.ts';
import { startRedmine } from './redmine.ts';

const ACCOUNT = { user: 'tester', password: 'c0rrect-horse' };
const ROWS = Array.from({ length: 50 }, (_, index) => ({
  subject: `Desk ${index + 1}: "écran" is dark, again`,
  description: `Reported on floor ${index % 7}.`,
  priority: ['Low', 'Normal', 'High', 'Urgent'][index % 4],
}));

test('one issue is filed step by step, and fifty from a CSV although the hub is killed midway', async () => {
  const redmine = await startRedmine(ACCOUNT);
  const { dataDir } = servedFolder();
  const options = { env: { WHEELHOUSE_EGRESS_ALLOW: redmine.host } };
  const first = await serve(dataDir, ['--port', '0'], options);
  const api = apiCaller(first.url, { authorization: `Bearer ${first.token}` });
  const agent = await connectAgent(first.url, first.token);

  const login = await agent.ok('browser_navigate', { url: redmine.url('/login') });
  await agent.ok('browser_type', { target: refOf(login, 'textbox "Login'), text: ACCOUNT.user });
  await agent.ok('browser_type', { target: refOf(login, 'textbox "Password'), text: ACCOUNT.password, submit: true });
  const form = await agent.ok('browser_navigate', { url: redmine.url('/projects/office/issues/new') });
  const example = { subject: 'Printer jam', description: 'Tray two is stuck.', priority: 'Immediate' };
  const fields = [
    { target: refOf(form, 'textbox "Subject'), value: example.subject },
    { target: refOf(form, 'textbox "Description'), value: example.description },
    { target: refOf(form, 'combobox "Priority'), value: example.priority },
  ];
  await agent.ok('browser_fill_form', { fields });
  await agent.ok('browser_click', { target: refOf(form, 'button "Create"') });
  await agent.ok('browser_read', { target: '#flash_notice' });
  await agent.ok('browser_routine', { action: 'save', name: 'file_issue', params: example });
  console.log((await api('GET', '/api/routines/file_issue')).json.yaml);

  await agent.ok('browser_files', { action: 'put', name: 'issues.csv', content: Papa.unparse(ROWS) });
  const startedAt = Date.now();
  const { id } = (await api('POST', '/api/routine-runs', { name: 'file_issue', rows: 'issues.csv' })).json;
  const run = async () => (await api('GET', `/api/routine-runs/${id}`)).json;
  const hasEnded = async () => (await run()).ended_at !== null;
  // The worst moment: Redmine has stored the issue, and the hub has not heard.
  await expect.poll(async () => redmine.issues().length > 25 || hasEnded()).toBe(true);
  await first.end('SIGKILL');
  await serve(dataDir, ['--port', first.port], options);
  await expect.poll(hasEnded, { interval: 500 }).toBe(true);

  const { counts, results_file, notice } = await run();
  const filed = redmine.issues().slice(1);
  console.log(`${filed.length} issues in the database after ${Math.round((Date.now() - startedAt) / 1000)} s:`, counts);
  expect(notice).toBeNull();
  expect(counts).toEqual({ succeeded: 49, unknown: 1, failed: 0, pending: 0, running: 0 });
  expect(filed.map(({ id: _, ...issue }) => issue)).toEqual(ROWS);
  const results = Papa.parse((await api('GET', `/api/files/${results_file.id}`)).text, {
    header: true,
    skipEmptyLines: true,
  });
  for (const [index, { status, step_6 }] of results.data.entries()) {
    if (status === 'succeeded') expect(step_6).toContain(`#${filed[index].id}`);
  }
});
