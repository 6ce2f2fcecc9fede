import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { startHub } from '../../harness/hub.ts';
import { isRunning, OWN_NAME, startProcess } from '../../harness/processes.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const COMMAND = [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), 'ops-agent', '--config'];
const tools = { process: { allowed_names: [`${OWN_NAME}*`] } };

function writeSettings(agentSettings = {}) {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  const ops_agent = { socket: join(folder, 'agent.sock'), ...agentSettings };
  const file = join(folder, 'ops-agent.yaml');
  writeFileSync(file, stringify({ tools, ops_agent }));
  return { file, socket: ops_agent.socket };
}

async function startAgent(file) {
  const agent = spawn(process.execPath, [...COMMAND, file], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void agent.kill('SIGKILL'));
  let log = '';
  agent.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await expect.poll(() => log).toContain('listening');
  return agent;
}

test('the hub finds an agent that was killed and started again, and never signals it', async () => {
  const { file, socket } = writeSettings();
  const hub = await startHub({ settings: { tools, ops_agent: { socket } } });
  onTestFinished(() => hub.close());
  const client = await hub.connect({ tools: 'ops' });
  const signal = async ({ pid }) => (await client.call('process_send_signal', { pid })).json;
  const target = await startProcess('-worker');

  const first = await startAgent(file);
  expect((await signal(first)).message).toBe(`Process ${first.pid} is protected.`);
  first.kill('SIGKILL');
  await once(first, 'exit');
  expect((await signal(target)).error_code).toBe('unavailable');
  expect(isRunning(target.pid)).toBe(true);

  const second = await startAgent(file);
  expect((await signal(target)).success).toBe(true);
  await expect.poll(() => isRunning(target.pid)).toBe(false);
  second.kill('SIGTERM');
  expect(await once(second, 'exit')).toEqual([0, null]);
  expect(existsSync(socket)).toBe(false);
});

test.runIf(process.getuid() === 0)(
  "only the hub's user reaches the socket (needs root, to be other users)",
  async () => {
    const { file, socket } = writeSettings({ hub_user: 61_160 });
    await startAgent(file);
    const dial = `echo @stream_socket_client('unix://' . $argv[1], $number, $fault) ? 'connected' : $fault;`;
    const dialAs = (uid) =>
      spawnSync('php', ['-r', dial, socket], { uid, gid: 61_160, cwd: '/', encoding: 'utf8' }).stdout;
    expect([dialAs(61_160), dialAs(61_161)]).toEqual(['connected', 'Permission denied']);
  },
);

test('a misspelt setting stops the agent, and the error suggests the nearest key', () => {
  const { file } = writeSettings({ hub_usr: 'wheelhouse' });
  const { status, stderr } = spawnSync(process.execPath, [...COMMAND, file], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringContaining('ops_agent.hub_user?')]);
});
