import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { startOpsHub } from '../../harness/ops-hub.ts';
import { hangingPids, isRunning } from '../../harness/processes.ts';
import { rigRefusal, SYMFONY_CONSOLE, startDockerRig, startPhpContainer } from '../../harness/rigs.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const RUN = 'execute_console_command';
const allowed_commands = ['cache:clear', 'app:*'];
// A console that lists nothing, so that its short timeout never has to cover a listing on a busy machine.
const HASTY = { allowed_commands: ['app:hang'], list_command: 'none', timeout: '1s' };
// Polled for, because on a busy machine the timeout may come before PHP has started.
const KILLED_WHILE_HANGING = /timeout.*was killed.*Output so far:\nHanging\./s;

describe('a local console', () => {
  const local = { mode: 'local', path_console: `php "${SYMFONY_CONSOLE}"`, allowed_commands };
  let ops;
  const run = (command, console = 'shop') => ops.operator.call(RUN, { command, console });

  beforeAll(async () => {
    const broken = { ...local, path_console: 'false' };
    const shop = { ...local, environment: { APP_ENV: 'prod' } };
    ops = await startOpsHub({ tools: { console: { shop, hasty: { ...local, ...HASTY }, broken } } });
  });
  afterAll(() => ops?.close());

  test('lists the allowed commands with their usage, and names a console that cannot list', async () => {
    const { json } = await ops.viewer.call('list_console_commands');
    expect(json.commands).toContainEqual({
      console: 'shop',
      name: 'cache:clear',
      description: 'Clear the cache',
      usage: 'cache:clear [<words>...]',
    });
    expect(json.commands.map(({ name }) => name)).not.toContain('application:wipe');
    expect(json.failures).toMatchObject([{ console: 'broken', error_code: 'failed_precondition' }]);
  });

  test('runs with no ops agent, and is journalled before and after, without its secret', async () => {
    await ops.withoutAgent(async () => {
      expect((await run('app:echo "a b" --password=hunter2')).text).toBe('["a b"]\n\nExit code: 0');
    });
    const entries = await ops.hub.journal({ action: RUN });
    const command = 'app:echo "a b" --password=***';
    expect(entries).toMatchObject([
      { kind: 'attempt', account_name: 'operator', details: { console: 'shop', command } },
      { kind: 'call', outcome: 'ok', details: { target: 'app:echo', command, exit_code: 0 } },
    ]);
    expect(JSON.stringify([entries, ops.hub.log])).not.toContain('hunter2');
  });

  test("gets its own variables, and none of the hub's", async () => {
    vi.stubEnv('CLOUD_SECRET', 'hunter2');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await run('app:env APP_ENV')).text).toMatch(/^'prod'/);
    expect((await run('app:env CLOUD_SECRET')).text).toMatch(/^false/);
  });

  test.each([
    ['app:fail', 'Exit code: 3'],
    ['app:warn', 'wrote to stderr'],
    ['app:ask', 'Nobody answered'],
  ])('%s is an error', async (command, text) => {
    expect(await run(command)).toMatchObject({ isError: true, text: expect.stringContaining(text) });
  });

  test.each([
    ['application:wipe', 'permission_denied'],
    ['app:wi', 'permission_denied'],
    ['app:tidy', 'permission_denied'],
    ['app:mark $HOME', 'invalid_argument'],
    ['cache:clear\napp:mark', 'invalid_argument'],
  ])('%j is refused, journalled, and runs nothing', async (command, code) => {
    const file = join(temporaryFolder(), 'ran');
    expect((await run(`${command} ${file}`)).text).toContain(code);
    expect(existsSync(file)).toBe(false);
    const last = (await ops.hub.journal({ action: RUN })).at(-1);
    expect(last).toMatchObject({ kind: 'call', outcome: code, summary: expect.stringContaining(file) });
  });

  test('must be named when there are several', async () => {
    expect(await ops.operator.fails(RUN, { command: 'cache:clear' })).toContain('Pass console: shop, hasty, broken');
    expect((await run('cache:clear', 'other')).text).toContain('not_found');
  });

  test('a command that outlives its timeout is killed with its child', async () => {
    const file = join(temporaryFolder(), 'pids');
    await expect.poll(async () => (await run(`app:hang ${file}`, 'hasty')).text).toMatch(KILLED_WHILE_HANGING);
    const pids = await hangingPids(file);
    await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  });
});

describe.skipIf(rigRefusal())(`a console in a container (${rigRefusal() ?? 'on the Docker rig'})`, () => {
  let rig;
  let ops;
  const run = (command, console = 'shop', options = undefined) => ops.operator.call(RUN, { command, console }, options);
  const hanging = async () => (await rig.docker('top', 'web')).match(/app:hang/g)?.length ?? 0;

  beforeAll(async () => {
    rig = await startDockerRig();
    await startPhpContainer(rig, 'web');
    await rig.docker('create', '--name', 'stopped', 'rig/busybox:1', 'true');
    const shop = { container_name: 'web', container_user: 33, docker_host: rig.host, allowed_commands };
    const console = {
      shop,
      hasty: { ...shop, ...HASTY },
      stopped: { ...shop, container_name: 'stopped' },
      absent: { ...shop, container_name: 'absent' },
      misplaced: { ...shop, path_console: '/srv/console' },
      engineless: { ...shop, docker_host: `${rig.host}.none` },
    };
    // The hub's copy allows everything, and names an engine that is not there: only the agent's counts.
    const trusting = { ...shop, allowed_commands: ['*'], docker_host: `${rig.host}.none` };
    ops = await startOpsHub({ tools: { console: { ...console, shop: trusting } }, agentTools: { console } });
  });
  afterAll(async () => {
    await ops?.close();
    await rig?.stop();
  });

  test('runs there as the given user, with both streams and the exit code', async () => {
    expect((await run('app:echo "a b" 世界')).text).toBe('["a b","世界"]\n\nExit code: 0');
    await run('app:mark /tmp/marked');
    expect(await rig.docker('exec', 'web', 'stat', '-c', '%u', '/tmp/marked')).toBe('33');
    expect((await run('app:warn')).text).toMatch(/(?=.*Done\.)(?=.*deprecated).*wrote to stderr/s);
    expect((await run('app:fail')).text).toContain('Exit code: 3');
    expect((await run('app:ask')).text).toContain('Nobody answered');
    expect((await run('app:flood')).text).toMatch(/^firstx+\n\[\d+ characters cut.*\nx+last\n/);
  });

  test("the agent's own allowlist applies even if the hub allows more", async () => {
    expect((await run('application:wipe /tmp/wiped')).text).toContain('permission_denied');
    expect((await run('app:wi /tmp/wiped')).text).toContain('permission_denied');
    expect(await rig.docker('exec', 'web', 'ls', '/tmp')).not.toContain('wiped');
    const { json } = await ops.viewer.call('list_console_commands', { console: 'shop' });
    expect(json.commands.map(({ name }) => name)).toContain('cache:clear');
    expect(json.commands.map(({ name }) => name)).not.toContain('application:wipe');
  });

  test('a timeout kills the command inside the container, and leaves another running', async () => {
    const cancel = new AbortController();
    const other = run('app:hang /tmp/other', 'shop', { signal: cancel.signal }).catch(() => {});
    await expect.poll(hanging).toBe(2);
    await expect.poll(async () => (await run('app:hang /tmp/hasty', 'hasty')).text).toMatch(KILLED_WHILE_HANGING);
    expect(await hanging()).toBe(2);

    cancel.abort();
    await other;
    await expect.poll(hanging).toBe(0);
  });

  test.each([
    ['stopped', 'The container stopped is not running'],
    ['absent', 'The container absent does not exist'],
    ['engineless', 'The Docker engine did not answer'],
  ])('%s is unavailable, with the reason', async (console, reason) => {
    expect((await run('cache:clear', console)).text).toContain(`unavailable: ${reason}`);
  });

  test('a wrong path is named', async () => {
    expect((await run('app:echo', 'misplaced')).text).toMatch(/did not list.*\/srv\/console.*no such file/s);
  });

  test('needs the ops agent', async () => {
    await ops.withoutAgent(async () => expect((await run('cache:clear')).text).toContain('unavailable: The ops agent'));
    expect((await run('cache:clear')).isError).toBe(false);
  });

  test('is the default of console-mcp, and a command does not outlive a server that is killed', async () => {
    const args = [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), 'console-mcp'];
    const env = { CONTAINER_NAME: 'web', DOCKER_HOST: rig.host };
    const server = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' });
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(server);
    onTestFinished(() => client.close());
    const call = (command) => client.callTool({ name: RUN, arguments: { command } });
    const lifelines = async () => (await rig.docker('top', 'web')).match(/read -r/g)?.length ?? 0;
    expect((await call('cache:clear')).content[0].text).toBe('Cache cleared.\n\nExit code: 0');
    await expect.poll(lifelines).toBe(0);

    call('app:hang /tmp/orphan').catch(() => {});
    await expect.poll(async () => [await hanging(), await lifelines()]).toEqual([2, 1]);
    process.kill(server.pid, 'SIGKILL');
    await expect.poll(async () => [await hanging(), await lifelines()]).toEqual([0, 0]);
  });
});
