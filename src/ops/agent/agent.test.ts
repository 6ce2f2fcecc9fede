import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fakeMachine, fakeProcess, fakeUnit } from '../../../test/harness/fake-machine.ts';
import { fitting, fittingOrSpoiled, orOdd } from '../../../test/harness/generated.ts';
import { fc } from '../../../test/harness/seeded.ts';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { createLogger } from '../../base/logger.ts';
import { untilAborted } from '../../base/waiting.ts';
import { outlineOf } from '../../config/outline.ts';
import { OPERATIONS } from '../../protocol/ops-link.ts';
import { createAgentLink } from '../agent-link.ts';
import { startOpsAgent } from './agent.ts';
import { readAgentSettings } from './agent-settings.ts';

const TOOLS = {
  service: { allowed_units: ['myapp-*', 'ssh'] },
  process: { allowed_users: ['www-data'], deny_pids: [] },
  console: {
    app: { container_name: 'web', allowed_commands: ['cache:clear'], list_command: 'none' },
    here: { mode: 'local', path_console: 'console', allowed_commands: ['*'] },
  },
};

const bounds = (signal = new AbortController().signal, ms = 60_000) => ({ signal, deadline: Date.now() + ms });
const hang = (...args) => untilAborted(new Promise(() => {}), args.at(-1));
const newSocket = () => join(temporaryFolder(), 'agent.sock');

async function start({ socket = newSocket(), hub_user } = {}) {
  const fake = fakeMachine(TOOLS, {
    units: ['myapp-web.service', 'ssh.service', 'other.service'].map((id) => fakeUnit(id)),
    processes: [1, 7, process.pid, 4242]
      .map((pid) => fakeProcess(pid))
      .concat(fakeProcess(8, { name: 'sshd' }), fakeProcess(9, { user: 'root', uid: 0 })),
  });
  const log = [];
  const logger = createLogger('info', { write: (line) => log.push(line) });
  const agent = await startOpsAgent({ ops_agent: { socket, hub_user } }, logger, fake.machine);
  onTestFinished(() => agent.close());
  const link = createAgentLink(socket);
  const changes = () =>
    [fake.kill, fake.runConsole, fake.systemd.runJob, fake.systemd.setEnabled].flatMap((spy) => spy.mock.calls);
  return {
    ...fake,
    agent,
    socket,
    log,
    link,
    changes,
    ask: (operation, params) => link.ask(operation, params, bounds()),
  };
}

function sendRaw(socket, line) {
  const client = connect(socket);
  client.write(line);
  return text(client).catch(() => '');
}

const request = (fields) => `${JSON.stringify({ version: 1, hub_pid: 4242, timeout_ms: 60_000, ...fields })}\n`;

test('carries out each operation, and logs it without secrets', async () => {
  const { ask, systemd, kill, runConsole, log } = await start();
  expect(await ask('run_job', { unit: 'myapp-web', action: 'restart' })).toEqual({ succeeded: true });
  expect(systemd.runJob).toHaveBeenCalledWith('myapp-web.service', 'restart', expect.anything());
  await ask('set_enabled', { unit: 'myapp-web', enabled: true });
  expect(systemd.setEnabled).toHaveBeenCalledWith('myapp-web.service', true, expect.anything());
  await ask('send_signal', { pid: 7, start_time: 1000, signal: 'TERM' });
  expect(kill).toHaveBeenCalledWith(7, 'SIGTERM');
  expect(await ask('list_console', { console: 'app' })).toEqual({ commands: [{ name: 'cache:clear' }] });
  await ask('check_console', { console: 'app', command: 'cache:clear' });
  await ask('run_console', { console: 'app', command: 'cache:clear --token=hunter2' });
  expect(runConsole.mock.calls.map(([argv]) => argv)).toEqual([['/www/bin/console', 'cache:clear', '--token=hunter2']]);
  expect(log.join('')).toContain('cache:clear --token=***');
  expect(log.join('')).not.toContain('hunter2');
});

test.each([
  ['run_job', { unit: 'other', action: 'stop' }, 'permission_denied'],
  ['run_job', { unit: 'ssh', action: 'stop' }, 'permission_denied'],
  ['run_job', { unit: 'myapp-none', action: 'start' }, 'not_found'],
  ['run_job', { unit: 'myapp-web', action: 'isolate' }, 'invalid_argument'],
  ['set_enabled', { unit: 'other', enabled: false }, 'permission_denied'],
  ['send_signal', { pid: 1, start_time: 1000, signal: 'TERM' }, 'permission_denied'],
  ['send_signal', { pid: 8, start_time: 1000, signal: 'TERM' }, 'permission_denied'],
  ['send_signal', { pid: 9, start_time: 1000, signal: 'TERM' }, 'permission_denied'],
  ['send_signal', { pid: 7, start_time: 1000, signal: 'KILL' }, 'permission_denied'],
  ['send_signal', { pid: 7, start_time: 990, signal: 'TERM' }, 'not_found'],
  ['send_signal', { pid: -1, start_time: 1000, signal: 'TERM' }, 'invalid_argument'],
  ['run_console', { console: 'app', command: 'db:drop' }, 'permission_denied'],
  ['run_console', { console: 'app', command: 'cache:clear; db:drop' }, 'invalid_argument'],
  ['run_console', { console: 'app', command: 'cache:clear', container_name: 'db' }, 'invalid_argument'],
  ['run_console', { console: 'here', command: 'cache:clear' }, 'permission_denied'],
  ['run_console', { console: 'constructor', command: 'cache:clear' }, 'not_found'],
  ['reboot', {}, 'invalid_argument'],
  ['constructor', {}, 'invalid_argument'],
])('refuses %s %j under its own rules', async (operation, params, code) => {
  const { ask, changes } = await start();
  await expect(ask(operation, params)).rejects.toMatchObject({ code });
  expect(changes()).toEqual([]);
});

test("any request gets a clear answer, and changes only what the agent's rules allow", async () => {
  const { ask, kill, runConsole, systemd } = await start();
  const names = {
    unit: orOdd('myapp-web', 'myapp-*', 'ssh', 'other', 'myapp-web other'),
    console: orOdd('app', 'here'),
    command: orOdd('cache:clear', 'c:c', 'db:drop', '-v cache:clear'),
    pid: fc.constantFrom(0, 1, 7, 8, 9, 10),
    start_time: fc.constantFrom(1000, 1000, 0),
  };
  const requests = Object.entries(OPERATIONS).map(([operation, { params }]) =>
    fc.tuple(fc.constant(operation), fittingOrSpoiled(fitting(outlineOf(params), names))),
  );
  await fc.assert(
    fc.asyncProperty(fc.oneof(...requests), async (asked) => {
      const code = await ask(...asked).then(
        () => 'ok',
        (error) => error.code,
      );
      expect(['ok', 'invalid_argument', 'permission_denied', 'not_found', 'failed_precondition']).toContain(code);
    }),
    { numRuns: 200 },
  );
  for (const [pid] of kill.mock.calls) expect(pid).toBe(7);
  for (const [[, name]] of runConsole.mock.calls) expect(name).toBe('cache:clear');
  for (const [unit] of systemd.setEnabled.mock.calls) expect(unit).toBe('myapp-web.service');
  for (const [unit] of systemd.runJob.mock.calls) expect(unit).toBe('myapp-web.service');
});

test('refuses to act on itself or on the hub that asks', async () => {
  const { socket, changes } = await start();
  for (const pid of [process.pid, 4242]) {
    const params = { pid, start_time: 1000, signal: 'TERM' };
    expect(await sendRaw(socket, request({ operation: 'send_signal', params }))).toContain('is protected');
  }
  expect(changes()).toEqual([]);
});

test.each([
  ['ESRCH', 'not_found'],
  ['EPERM', 'permission_denied'],
])('the system error %s becomes %s', async (systemCode, code) => {
  const { ask, kill } = await start();
  kill.mockImplementation(() => {
    throw Object.assign(new Error('kill'), { code: systemCode });
  });
  const sent = ask('send_signal', { pid: 7, start_time: 1000, signal: 'TERM' });
  await expect(sent).rejects.toMatchObject({ code, details: { pid: 7 } });
});

describe('the link to the ops agent', () => {
  test('closes on a malformed or oversized line, reports a version mismatch, and serves one request', async () => {
    const { socket, changes } = await start();
    const job = { operation: 'run_job', params: { unit: 'myapp-web', action: 'stop' } };
    expect(await sendRaw(socket, 'not json\n')).toBe('');
    expect(await sendRaw(socket, 'x'.repeat(70_000))).toBe('');
    expect(await sendRaw(socket, request({ ...job, version: 2 }))).toContain('different releases');
    expect(changes()).toEqual([]);
    await sendRaw(socket, request(job) + request(job));
    expect(changes()).toHaveLength(1);
  });

  test('is unavailable while the agent is down, and works as soon as it is back', async () => {
    const { agent, socket, link, ask } = await start();
    const job = { unit: 'myapp-web', action: 'start' };
    await agent.close();
    expect(existsSync(socket)).toBe(false);
    await expect(link.probe()).rejects.toMatchObject({ code: 'unavailable' });
    await expect(ask('run_job', job)).rejects.toMatchObject({ code: 'unavailable' });
    await start({ socket });
    await link.probe();
    expect(await ask('run_job', job)).toEqual({ succeeded: true });
  });

  test('an agent that dies in mid-request leaves the outcome unknown', async () => {
    const socket = newSocket();
    const server = createServer((client) => client.once('data', () => client.destroy())).listen(socket);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    await expect(createAgentLink(socket).ask('run_job', {}, bounds())).rejects.toMatchObject({
      code: 'outcome_unknown',
    });
  });

  test.each(['the hub cancels', 'the agent stops'])('a command is killed when %s', async (cause) => {
    const { link, agent, runConsole } = await start();
    runConsole.mockImplementation(hang);
    const cancel = new AbortController();
    const asked = link.ask('run_console', { console: 'app', command: 'cache:clear' }, bounds(cancel.signal));
    const ended = asked.catch((error) => error.code);
    await vi.waitFor(() => expect(runConsole).toHaveBeenCalled(), 20_000);
    if (cause === 'the agent stops') await agent.close();
    else cancel.abort({ code: 'cancelled' });
    expect(await ended).toBe(cause === 'the agent stops' ? 'outcome_unknown' : 'cancelled');
    await vi.waitFor(() => expect(runConsole.mock.calls[0][2].aborted).toBe(true), 20_000);
  });

  test('the error for work that outlasts the call says whether the work continues', async () => {
    const { link, systemd, runConsole } = await start();
    systemd.runJob.mockImplementation(hang);
    runConsole.mockImplementation(hang);
    const briefly = (operation, params) => link.ask(operation, params, bounds(undefined, 20));
    await expect(briefly('run_job', { unit: 'myapp-web', action: 'stop' })).rejects.toThrow('may still go on');
    await expect(briefly('run_console', { console: 'app', command: 'cache:clear' })).rejects.toThrow('was killed');
  });
});

describe('the socket', () => {
  test('is accessible only to its owner', async () => {
    const { socket } = await start({ hub_user: String(process.getuid()) });
    expect(statSync(socket).mode & 0o777).toBe(0o600);
  });

  test('is replaced if a killed agent left it, but not if it is in use or is another kind of file', async () => {
    const socket = newSocket();
    const script = "require('net').createServer().listen(process.argv[1], () => process.kill(process.pid, 'SIGKILL'))";
    spawnSync(process.execPath, ['-e', script, socket]);
    expect(statSync(socket).isSocket()).toBe(true);
    await start({ socket });
    await expect(start({ socket })).rejects.toThrow('Another process listens');
    const file = newSocket();
    writeFileSync(file, 'precious');
    await expect(start({ socket: file })).rejects.toThrow('is not a socket');
    expect(readFileSync(file, 'utf8')).toBe('precious');
  });

  test('is not created in a folder open to others, at too long a path or for an unknown user', async () => {
    const socket = newSocket();
    chmodSync(dirname(socket), 0o777);
    await expect(start({ socket })).rejects.toThrow('Anyone can replace');
    await expect(start({ socket: newSocket() + 'x'.repeat(100) })).rejects.toThrow('longer than 107');
    await expect(start({ hub_user: 'no-such-user' })).rejects.toThrow('not in /etc/passwd');
  });
});

test('settings come from the file alone, with a warning if others can write it', () => {
  const path = join(temporaryFolder(), 'agent.yaml');
  writeFileSync(path, 'tools:\n  service: { allowed_units: [a] }\n', { mode: 0o600 });
  vi.stubEnv('WHEELHOUSE_TOOLS_SERVICE_ALLOWED_UNITS', '*');
  onTestFinished(() => void vi.unstubAllEnvs());
  const logger = { warn: vi.fn() };
  expect(readAgentSettings(path, logger).tools.service.allowed_units).toEqual(['a']);
  expect(logger.warn).not.toHaveBeenCalled();
  chmodSync(path, 0o666);
  readAgentSettings(path, logger);
  expect(logger.warn).toHaveBeenCalledOnce();
});
