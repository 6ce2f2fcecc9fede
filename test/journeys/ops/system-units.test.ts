import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { agentOver } from '../../harness/agent.ts';
import { rigRefusal, startSystemRig } from '../../harness/rigs.ts';

const tools = {
  service: { allowed_units: ['shop-*', 'wheelhouse*'], settle_time: 0 },
  process: { allowed_users: ['www-data'] },
};
const FILES = {
  'wheelhouse/ops-agent.yaml': stringify({ tools, ops_agent: { hub_user: 'wheelhouse' } }),
  'wheelhouse/hub.yaml': stringify({ tools, browser: { warm_spares: 0 }, egress: { public: false } }),
  'systemd/system/shop-web.service': `[Service]\nUser=www-data\nExecStart=/bin/sh -c 'echo Open; exec sleep 3600'\n[Install]\nWantedBy=multi-user.target\n`,
};
const DATA = '/var/lib/wheelhouse';

describe.skipIf(rigRefusal())(`both shipped units, under a system manager (${rigRefusal() ?? 'on its rig'})`, () => {
  let rig;
  let agent;
  const call = async (name, args) => (await agent.call(name, args)).json;
  const control = (action, unit_name = 'shop-web') => call('service_control_service', { unit_name, action });
  const logOf = (unit) => rig.asRoot('journalctl', '--output=cat', `--unit=${unit}`);

  beforeAll(async () => {
    rig = await startSystemRig(FILES);
    const units = ['wheelhouse', 'wheelhouse-ops-agent'];
    await rig.asRoot('install', '-d', '-o', 'wheelhouse', DATA);
    await rig.asRoot('install', '-o', 'wheelhouse', '/etc/wheelhouse/hub.yaml', `${DATA}/wheelhouse.yaml`);
    for (const unit of units)
      await rig.asRoot('install', '-m', '644', `/opt/wheelhouse/deploy/${unit}.service`, '/etc/systemd/system/');
    await rig.asRoot('systemctl', 'enable', '--now', ...units);
    await vi.waitFor(
      async () => expect(await logOf('wheelhouse*')).toMatch(/(?=.*agent is listening)(?=.*:8931)/s),
      60_000,
    );

    const asHub = ['setpriv', '--reuid=wheelhouse', '--regid=wheelhouse', '--clear-groups'];
    const args = [...asHub, 'node', '/opt/wheelhouse/bin/wheelhouse.js', 'stdio', '--tools', 'ops', '--data-dir', DATA];
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command: rig.enter, args, env: rig.env }));
    agent = agentOver(client);
  });
  afterAll(async () => {
    await agent?.close();
    await rig?.stop();
  });

  test("a hub with no privilege starts and enables another user's unit, and reads its log", async () => {
    expect(await control('start')).toMatchObject({ success: true, state: 'active' });
    const status = () => call('service_get_status', { unit_name: 'shop-web' });
    await expect.poll(async () => (await status()).log_lines).toContainEqual(expect.stringMatching(/ Open$/));
    expect(await call('service_set_enabled', { unit_name: 'shop-web', enabled: true })).toMatchObject({
      enabled: true,
    });
    expect(await rig.asRoot('systemctl', 'is-enabled', 'shop-web')).toBe('enabled');
    expect((await control('stop', 'wheelhouse-ops-agent')).error_code).toBe('permission_denied');
  });

  test("it reads a unit's last failure from systemd's own entries, and not from what another program logs", async () => {
    const lastFailure = async () => (await call('service_get_status', { unit_name: 'shop-web' })).last_failure;
    await rig.asRoot('systemctl', 'start', 'shop-web');
    await rig.asRoot('systemctl', 'kill', '--signal=KILL', 'shop-web');
    await expect.poll(() => logOf('shop-web')).toContain('Failed with result');
    await rig.asRoot('systemctl', 'start', 'shop-web');
    const fields =
      'MESSAGE=Imitation MESSAGE_ID=d9b373ed55a64feb8242e02dbe79a49c UNIT=shop-web.service UNIT_RESULT=other';
    await rig.asRoot('sh', '-c', `printf '%s\\n' ${fields} | logger --journald`);
    await expect.poll(() => rig.asRoot('journalctl', '--output=cat')).toContain('Imitation');
    expect(await lastFailure()).toMatchObject({ result: 'signal' });
  });

  test("it signals another user's process", async () => {
    const { pid } = await control('start');
    expect((await call('process_list_processes')).processes).toMatchObject([{ pid, user: 'www-data' }]);
    expect(await call('process_send_signal', { pid })).toMatchObject({ success: true });
    await expect.poll(async () => (await call('process_list_processes')).processes).toEqual([]);
  });

  test('an agent that is killed comes back, and the hub finds it', async () => {
    await rig.asRoot('systemctl', 'kill', '--signal=KILL', 'wheelhouse-ops-agent');
    await expect.poll(() => control('start')).toMatchObject({ success: true, state: 'active' });
  });
});
