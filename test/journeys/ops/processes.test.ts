import { once } from 'node:events';
import { userInfo } from 'node:os';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startOpsHub } from '../../harness/ops-hub.ts';
import { isRunning, OWN_NAME, startProcess } from '../../harness/processes.ts';

let ops;
const list = async (filter) => (await ops.viewer.call('process_list_processes', filter)).json;
const signal = async (args) => (await ops.operator.call('process_send_signal', args)).json;

beforeAll(async () => {
  ops = await startOpsHub({
    tools: { process: { allowed_names: [`${OWN_NAME}*`], allowed_signals: ['TERM', 'CONT'] } },
  });
});
afterAll(() => ops?.close());

test('lists only what is allowed, with filters and pages', async () => {
  const names = ['-a', '-b', ') R (1'];
  const children = await Promise.all(names.map((name) => startProcess(name)));
  const pids = children.map(({ pid }) => pid).sort((a, b) => a - b);
  const first = await list({ limit: 2 });
  expect(first).toMatchObject({ total_count: 3, next_offset: 2, processes: [{ pid: pids[0] }, { pid: pids[1] }] });
  const second = await list({ limit: 2, offset: 2 });
  expect([second.processes.map(({ pid }) => pid), second.next_offset]).toEqual([[pids[2]], undefined]);

  const [odd, ...others] = (await list({ name: '*) R*' })).processes;
  expect(others).toEqual([]);
  expect(odd).toMatchObject({
    pid: children[2].pid,
    ppid: process.pid,
    user: userInfo().username,
    name: `${OWN_NAME}) R (1`,
  });
  expect(odd.memory_bytes).toBeGreaterThan(100_000);
  expect(Math.abs(odd.start_time - Date.now())).toBeLessThan(600_000);
  expect((await list({ pids: [process.pid] })).total_count).toBe(0);
});

test('the busiest process is listed first', async () => {
  await startProcess('-idle');
  const busy = await startProcess('-busy', { script: 'while :; do :; done' });
  await expect
    .poll(async () =>
      (await list({ sort: 'cpu' })).processes.map(({ pid, cpu_percent }) => [pid === busy.pid, cpu_percent > 0]),
    )
    .toEqual([
      [true, true],
      [false, false],
    ]);
});

test('details mask secrets and never hold the environment', async () => {
  const { pid } = await startProcess('-app', {
    args: ['--password', 'hunter2', 'mysql://shop:hunter2@db/shop'],
    env: { MARKER: 'from-the-environment' },
  });
  const { text, json } = await ops.viewer.call('process_get_process_details', { pid });
  expect(json.command_line).toMatch(/--password \*\*\* mysql:\/\/shop:\*\*\*@db\/shop$/);
  expect(json).toMatchObject({ pid, threads: 1, cpu_times: { user_seconds: expect.any(Number) } });
  expect(json.open_files.paths).toContain('/dev/null');
  expect(text + JSON.stringify(await list())).not.toMatch(/hunter2|from-the-environment/);
});

test('TERM ends a process, which is then not_found', async () => {
  const child = await startProcess('-worker');
  const ended = once(child, 'exit');
  expect(await signal({ pid: child.pid, reason: 'It is stuck' })).toMatchObject({ success: true, signal: 'TERM' });
  expect(await ended).toEqual([null, 'SIGTERM']);
  expect(await signal({ pid: child.pid })).toMatchObject({ error_code: 'not_found', details: { pid: child.pid } });
  expect((await ops.hub.journal({ action: 'process_send_signal' })).slice(0, 3)).toMatchObject([
    { kind: 'attempt', details: { pid: child.pid, signal: 'TERM', reason: 'It is stuck' } },
    { kind: 'call', outcome: 'ok', details: { target: `${OWN_NAME}-worker` } },
    { kind: 'call', outcome: 'not_found' },
  ]);
});

test('a process that survives a signal is not reported as ended', async () => {
  const { pid } = await startProcess('-worker');
  expect(await signal({ pid, signal: 'sigcont' })).toMatchObject({ success: true, exited: false });
});

test('refusals name the pid, and send nothing', async () => {
  const { pid } = await startProcess('-worker');
  const [{ start_time }] = (await list({ pids: [pid] })).processes;
  expect(await signal({ pid, signal: 'KILL' })).toMatchObject({ error_code: 'permission_denied', details: { pid } });
  expect(await signal({ pid, start_time: start_time - 10 })).toMatchObject({ error_code: 'not_found' });
  expect((await ops.viewer.call('process_send_signal', { pid })).json).toMatchObject({
    error_code: 'permission_denied',
    details: { pid, required_role: 'operator' },
  });
  expect(await signal({ pid: process.pid, signal: 'CONT' })).toMatchObject({
    message: `Process ${process.pid} is protected.`,
  });
  expect(isRunning(pid)).toBe(true);
  expect((await signal({ pid, start_time })).success).toBe(true);
});

test('a page that is too long for a reply ends early, and the next one carries on', async () => {
  const children = await Promise.all([1, 2, 3, 4].map(() => startProcess('-long', { args: ['x'.repeat(300)] })));
  const { limits } = ops.hub.services.settings;
  const usual = limits.reply_characters;
  limits.reply_characters = 1500;
  onTestFinished(() => {
    limits.reply_characters = usual;
  });
  const first = await list({ name: '*-long' });
  const second = await list({ name: '*-long', offset: first.next_offset });
  expect([first.next_offset, second.next_offset]).toEqual([2, undefined]);
  const listed = [...first.processes, ...second.processes];
  expect(new Set(listed.map(({ pid }) => pid))).toEqual(new Set(children.map(({ pid }) => pid)));
});
