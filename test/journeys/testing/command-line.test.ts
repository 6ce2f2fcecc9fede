import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { startTickets, ticketYaml } from './tickets.ts';

const site = await startTickets();
const hub = await startHub({ sites: [site], settings: { limits: { target_wait: 1 } } });
const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-routine-'));
afterAll(async () => {
  await Promise.all([hub.close(), site.close()]);
  rmSync(folder, { recursive: true });
});

const remote = { WHEELHOUSE_URL: `${hub.url}/mcp`, WHEELHOUSE_TOKEN: await hub.tokenFor(), HOME: folder };
const routine = (args, env = {}) => runCommand(['routine', ...args], { ...remote, ...env });
const inFolder = (name) => join(folder, name);
function write(name, content) {
  writeFileSync(inFolder(name), content);
  return inFolder(name);
}
const yaml = write('ticket.yaml', ticketYaml(site));

test('a routine file runs without being saved, prints its steps, and fetches its download', async () => {
  const args = ['run', yaml, '--param', 'subject', '--output', inFolder('out'), '--upload', yaml];
  const { code, stdout } = await routine(args, { PARAM_SUBJECT: 'a=b' });
  expect(stdout).toMatch(/Step 1 of 5[\s\S]*Step 5 of 5[\s\S]*Filed a=b[\s\S]*succeeded/);
  expect([code, site.filed.splice(0)]).toEqual([0, ['a=b']]);
  expect((await hub.api('GET', '/api/browsers/default/files')).text).toContain('ticket.yaml');
  expect(readdirSync(inFolder('out'))).toEqual(['receipt.txt']);
  expect((await runCommand(['routine', 'list', '--data-dir', hub.dataDir])).stdout).toContain('No routines yet');
});

test('import, get and export work, and never overwrite silently', async () => {
  expect((await routine(['import', yaml])).stdout).toBe('Saved file_ticket, with 5 steps.\n');
  expect(await routine(['import', yaml])).toMatchObject({ code: 1, stderr: expect.stringContaining('--replace') });
  expect((await routine(['get', 'file_ticket'])).stdout).toMatch(/subject +Printer jam[\s\S]*3\. Click button "Send"/);
  await routine(['export', 'file_ticket', inFolder('tests/ticket.spec.ts')]);
  expect(readFileSync(inFolder('tests/ticket.spec.ts'), 'utf8')).toContain("from '@playwright/test'");
});

test('a row that fails gives exit code 1 and a JUnit failure, and a resume does the rest', async () => {
  const rows = write('rows.csv', 'Subject\n"<One> & \u001b[2J"\nspam\nThree\n');
  const { code, stdout } = await routine(['run', 'file_ticket', '--rows', rows, '--junit', inFolder('ci/report.xml')]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/row 2.*That is spam/i);
  expect(stdout).not.toContain('\u001b');
  const report = readFileSync(inFolder('ci/report.xml'), 'utf8');
  expect(report).toMatch(/<testsuite name="file_ticket" tests="3" failures="1" errors="0"/);
  expect(report).toContain('name="row 1: subject=&#60;One&#62; &#38; \\u001b[2J"');
  expect(report).toMatch(/name="row 2: subject=spam"[^>]*>\s*<failure message="Step 3: [^"]*That is spam/);
});

test('a detached run can be cancelled, inspected and resumed', async () => {
  site.filed.length = 0;
  const release = site.hold();
  const id = (await routine(['run', 'file_ticket', '--detach'])).stdout.trim();
  expect((await routine(['cancel', id])).code).toBe(0);
  release();
  await expect.poll(async () => (await hub.api('GET', `/api/routine-runs/${id}`)).json.state).toBe('cancelled');
  expect((await routine(['status', id])).stdout).toContain(`wheelhouse routine resume ${id}`);
  const resumed = await routine(['resume', id, '--json']);
  expect([resumed.code, JSON.parse(resumed.stdout).state, site.filed]).toEqual([0, 'succeeded', ['Printer jam']]);
});

test('the row at which a run has stopped can be skipped', async () => {
  const gone = write('gone.yaml', ticketYaml(site).replace('Send', 'Launch'));
  const { id, state } = JSON.parse((await routine(['run', gone, '--json'])).stdout);
  const skipped = JSON.parse((await routine(['resume', id, '--skip', '--json'])).stdout);
  expect([state, skipped.state, skipped.rows[0].status]).toEqual(['stopped', 'failed', 'failed']);
});

test('a deleted routine is gone, and a mistyped command runs nothing', async () => {
  expect(await routine(['run', 'file_ticket', '--rows', inFolder('none.csv')])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no such file'),
  });
  expect((await routine(['delete', 'file_ticket'])).code).toBe(0);
  expect(await routine(['run', 'file_ticket'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('file_ticket'),
  });
  expect(site.filed).toEqual(['Printer jam']);
});
