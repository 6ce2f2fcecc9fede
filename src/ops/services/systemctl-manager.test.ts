import { describe, expect, test, vi } from 'vitest';
import { runProgram } from '../run-program.ts';
import { createSystemctlManager } from './systemctl-manager.ts';
import { createUnitLog } from './unit-log.ts';

const { signal } = new AbortController();
const answering = (result) => vi.fn(async () => ({ exitCode: 0, stdout: '', stderr: '', ...result }));
const systemctl = (result) => createSystemctlManager('system', answering(result));

test("reads properties, and recognizes each of systemd's spellings of an unset value", async () => {
  const stdout = `Id=a.service\nNames=a.service b.service\nDescription=x=y\nLoadState=loaded\nActiveState=active
MainPID=12\nCanReload=yes\nExecMainStartTimestamp=Fri 2026-01-02 03:04:05 UTC\nCPUUsageNSec=1500000000\nnoise

Id=c.service\nLoadState=loaded\nActiveState=inactive\nMainPID=0\nExecMainStartTimestamp=\nInactiveExitTimestamp=n/a
MemoryCurrent=[not set]\nCPUUsageNSec=18446744073709551615\n`;
  expect(await systemctl({ stdout }).show(['a.service', 'c.service'], signal)).toMatchObject([
    {
      names: ['a.service', 'b.service'],
      description: 'x=y',
      pid: 12,
      canReload: true,
      startedAt: Date.UTC(2026, 0, 2, 3, 4, 5),
      cpuSeconds: 1.5,
    },
    { id: 'c.service', pid: null, startedAt: null, memoryBytes: null, cpuSeconds: null },
  ]);
});

test.each([
  { stdout: '' },
  { stdout: '\0\xff garbage' },
  { stdout: 'Id=a.service\nLoadState=loa' },
  { exitCode: 1, stderr: 'Failed to connect to bus: No such file or directory' },
  { exitCode: 1, stderr: 'Failed to get properties: Connection timed out' },
])('%j is unavailable, never a made-up state', async (result) => {
  await expect(systemctl(result).show(['a.service'], signal)).rejects.toMatchObject({ code: 'unavailable' });
});

test('lists unit names, ignoring the other text around them', async () => {
  const stdout = '● a.service loaded failed failed See b.service\n  c@1.timer enabled\n\n2 units listed.\n';
  expect(new Set(await systemctl({ stdout }).names(['*'], signal))).toEqual(new Set(['a.service', 'c@1.timer']));
  expect(await systemctl({ exitCode: 1 }).names(['*'], signal)).toEqual([]);
  await expect(systemctl({ exitCode: 1, stderr: 'x' }).names(['*'], signal)).rejects.toMatchObject({
    code: 'unavailable',
  });
});

test('a job that ran and failed is a result; one that was refused is an error', async () => {
  const start = (stderr) => systemctl({ exitCode: 1, stderr }).runJob('a.service', 'start', signal);
  expect(await start('Job for a.service failed because the control process exited with error code.')).toBe(false);
  await expect(start('Failed to start a.service: Unit a.service is masked.')).rejects.toMatchObject({
    code: 'failed_precondition',
  });
  await expect(start('Failed to start a.service: Interactive authentication required.')).rejects.toMatchObject({
    code: 'permission_denied',
    details: { unit_name: 'a.service' },
  });
});

test("enabling passes the manager's flag, and the unit after a --", async () => {
  const run = answering({});
  await createSystemctlManager('user', run).setEnabled('a.service', false, signal);
  expect(run.mock.calls[0][1]).toEqual(['--user', '--no-pager', '--no-ask-password', 'disable', '--', 'a.service']);
  await expect(systemctl({ exitCode: 1 }).setEnabled('a.service', true, signal)).rejects.toThrow('exit code 1');
});

describe('the log', () => {
  const read = (run) => createUnitLog({ manager: 'system', log_lines: 200 }, run)('a.service', signal);
  const entry = (MESSAGE) => JSON.stringify({ __REALTIME_TIMESTAMP: '1000000', MESSAGE });

  test('skips what is malformed, decodes bytes and masks secrets', async () => {
    const stdout = [
      entry('token=abc'),
      '{"cut',
      entry(null),
      entry([...Buffer.from('\x1b[31mred')]),
      entry(['a', [98]]),
    ].join('\n');
    expect((await read(answering({ stdout }))).log_lines).toEqual([
      '1970-01-01T00:00:01.000Z token=***',
      '1970-01-01T00:00:01.000Z red',
      '1970-01-01T00:00:01.000Z a b',
    ]);
  });

  test('is limited in size, and keeps the newest lines', async () => {
    const stdout = [...Array(199).fill(entry('x'.repeat(9000))), entry('last')].join('\n');
    const { log_lines } = await read(answering({ stdout }));
    expect(log_lines.join('').length).toBeLessThan(16_000);
    expect(log_lines.at(-1)).toMatch(/last$/);
  });

  test('says why it cannot be read', async () => {
    const closed = answering({ exitCode: 1, stderr: 'No journal files were opened due to insufficient permissions.' });
    expect((await read(closed)).log_note).toMatch(/systemd-journal/);
    const none = answering({ stderr: 'No journal files were found.\n' });
    expect((await read(none)).log_note).toBe('journalctl said: No journal files were found.');
    const absent = (_, args) => runProgram('/nonexistent/journalctl', args, signal);
    expect((await read(absent)).log_note).toMatch(/could not be run \(ENOENT\)/);
  });
});
