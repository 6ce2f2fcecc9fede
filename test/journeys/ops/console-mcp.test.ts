import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { createConsoleServer } from '../../../src/mcp/console-server.ts';
import { createConsole } from '../../../src/ops/console/console.ts';
import { standaloneSettings } from '../../../src/ops/console/standalone-settings.ts';
import { hangingPids, isRunning } from '../../harness/processes.ts';
import { SYMFONY_CONSOLE } from '../../harness/rigs.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const COMMAND = [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), 'console-mcp'];
const LOCAL = { PATH: process.env.PATH, EXECUTION_MODE: 'local', PATH_CONSOLE: `php "${SYMFONY_CONSOLE}"` };
const toolCall = (command) => ({ name: 'execute_console_command', arguments: { command } });
const flatten = ({ content, isError = false }) => ({ text: content[0].text, isError });

async function connect(env = {}) {
  const log = [];
  const { newServer, killCommands } = createConsoleServer(
    createConsole(standaloneSettings({ ...LOCAL, ...env })),
    (line) => log.push(line),
  );
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await newServer().connect(far);
  await client.connect(near);
  onTestFinished(() => killCommands().then(() => client.close()));
  return { client, log, run: async (command, options) => flatten(await client.callTool(toolCall(command), options)) };
}

describe('the tool', () => {
  test('is the only one, and its pattern refuses what the server refuses', async () => {
    const { tools } = await (await connect()).client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['execute_console_command']);
    const pattern = new RegExp(tools[0].inputSchema.properties.command.pattern);
    expect(['cache:clear --env=prod', 'a; b', 'a\nb'].map((command) => pattern.test(command))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('passes arguments as quoted, expands nothing, and logs without secrets', async () => {
    const { run, log } = await connect();
    expect(await run(`app:echo "a b" 'c"d' * ~ 世界 --password=hunter2`)).toEqual({
      text: '["a b","c\\"d","*","~","世界"]\n\nExit code: 0',
      isError: false,
    });
    expect(log).toEqual([`Executing: app:echo "a b" 'c"d' * ~ 世界 --password=***`]);
  });

  test.each([
    ['app:fail', /^ExecutionError \(500\).*The database is away\.\n\nExit code: 3$/s],
    ['app:warn', /^ExecutionError \(500\)(?=.*Done\.)(?=.*This is deprecated\.).*Exit code: 0/s],
    ['app:ask', /^ExecutionError \(500\).*Nobody answered/s],
    ['app:nothing', /^ExecutionError \(500\).*is not defined/s],
    ['cache:clear && id', /^InvalidCommand \(400\)/],
    [42, /^InvalidCommand \(400\)/],
  ])('%s is an error', async (command, text) => {
    const { run, log } = await connect();
    expect(await run(command)).toEqual({ text: expect.stringMatching(text), isError: true });
    expect(log.at(-1)).toMatch(/^\[MCP Error\] /);
  });

  test('an unknown tool and a missing console are errors', async () => {
    const { client, run } = await connect({ PATH_CONSOLE: '/nonexistent/console' });
    expect(flatten(await client.callTool({ name: 'shell' })).text).toMatch(/^MethodNotFound \(404\)/);
    expect((await run('list')).text).toMatch(/^ExecutionError \(500\).*ENOENT/);
  });

  test('FAIL_ON_STDERR=false lets a warning pass, and the environment is passed on', async () => {
    const { run } = await connect({ FAIL_ON_STDERR: 'false', APP_ENV: 'test' });
    expect((await run('app:warn')).isError).toBe(false);
    expect((await run('app:env APP_ENV')).text).toContain("'test'");
  });

  test('very long output is cut in the middle', async () => {
    const { text } = await (await connect()).run('app:flood');
    expect(text).toMatch(/^firstx+\n\[\d+ characters cut.*\]\nx+last\n\nExit code: 0$/);
    expect(text.length).toBeLessThan(32_000);
  });

  test('ALLOWED_COMMANDS cannot be bypassed by an abbreviation or an alias', async () => {
    const file = join(temporaryFolder(), 'wiped');
    const { run } = await connect({ ALLOWED_COMMANDS: 'app:*, cache:clear' });
    for (const name of ['application:wipe', 'app:wi', 'app:tidy']) {
      expect((await run(`${name} ${file}`)).text).toMatch(/^InvalidCommand \(400\)/);
    }
    expect(existsSync(file)).toBe(false);
    expect((await run('cache:clear')).isError).toBe(false);
    expect((await (await connect({ ALLOWED_COMMANDS: '' })).run('cache:clear')).isError).toBe(true);
    // The abbreviation is a real one.
    await (await connect()).run(`app:wi ${file}`);
    expect(existsSync(file)).toBe(true);
  });

  test('cancelling kills the command and its child', async () => {
    const file = join(temporaryFolder(), 'pids');
    const cancel = new AbortController();
    const call = (await connect()).run(`app:hang ${file}`, { signal: cancel.signal }).catch(() => {});
    const pids = await hangingPids(file);
    expect(pids.map(isRunning)).toEqual([true, true]);
    cancel.abort();
    await call;
    await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  });
});

describe('the command', () => {
  test('serves an older client over stdio, loading no hub and no browser package', async () => {
    const loaded = join(temporaryFolder(), 'loaded');
    const hooks = `import { appendFileSync } from 'node:fs';
      export const load = (url, context, next) => (appendFileSync(${JSON.stringify(loaded)}, url + '\\n'), next(url, context));`;
    const asUrl = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
    const register = `import { register } from 'node:module'; register(${JSON.stringify(asUrl(hooks))});`;
    const args = ['--import', asUrl(register), ...COMMAND];
    const client = new OldClient({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: LOCAL, stderr: 'ignore' }));
    onTestFinished(() => client.close());
    expect(flatten(await client.callTool(toolCall('cache:clear')))).toEqual({
      text: 'Cache cleared.\n\nExit code: 0',
      isError: false,
    });
    const modules = readFileSync(loaded, 'utf8');
    expect(modules).toContain('dist/ops/console/console.js');
    expect(modules).not.toMatch(/dist\/(hub|browsers|runtimes|store|http|tools)\b/);
    expect(modules).not.toMatch(/node_modules\/(playwright|hono|kysely|better-|libsql|dbus-native)/);
  });

  test.each([
    ['SIGINT', 0],
    ['the end of stdin', 0],
    ['SIGKILL', null],
  ])('on %s the running command is killed, and the exit code is %s', async (cause, code) => {
    const file = join(temporaryFolder(), 'pids');
    const server = spawn(process.execPath, COMMAND, { env: LOCAL });
    onTestFinished(() => void server.kill());
    let stderr = '';
    server.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    server.stdout.resume();
    const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    const clientInfo = { name: 'test', version: '1' };
    send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
    send({ method: 'notifications/initialized' });
    send({ id: 2, method: 'tools/call', params: toolCall(`app:hang ${file}`) });
    const pids = await hangingPids(file);
    if (cause.startsWith('SIG')) server.kill(cause);
    else server.stdin.end();
    expect((await once(server, 'close'))[0]).toBe(code);
    expect(stderr).toContain(`Executing: app:hang ${file}`);
    await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  });

  test('names the variable that is missing or wrong', () => {
    const { status, stderr } = spawnSync(process.execPath, COMMAND, { env: {}, encoding: 'utf8' });
    expect([status, stderr]).toEqual([2, expect.stringContaining('CONTAINER_NAME: Required in docker mode')]);
    expect(() => standaloneSettings({ EXECUTION_MODE: 'local' })).toThrow('PATH_CONSOLE: Required');
    expect(() => standaloneSettings({ EXECUTION_MODE: 'ssh' })).toThrow('EXECUTION_MODE');
  });
});
