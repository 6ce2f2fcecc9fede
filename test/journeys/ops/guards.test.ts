import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startOpsHub } from '../../harness/ops-hub.ts';
import { isRunning, OWN_NAME, startProcess } from '../../harness/processes.ts';
import { SYMFONY_CONSOLE } from '../../harness/rigs.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const READS = [
  'list_console_commands',
  'service_list_services',
  'service_get_status',
  'process_list_processes',
  'process_get_process_details',
];
const CHANGES = ['execute_console_command', 'service_control_service', 'process_send_signal'];

const webhooks = [];
const receiver = createServer(async (request, response) => {
  webhooks.push(await json(request));
  response.end();
});
let ops;

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  ops = await startOpsHub({
    tools: {
      console: { shop: { mode: 'local', path_console: `php "${SYMFONY_CONSOLE}"`, allowed_commands: ['app:*'] } },
      process: { allowed_names: [`${OWN_NAME}*`], signals_per_minute: 2 },
      alert_after_failures: 3,
    },
    settings: {
      notify: { webhook_url: `http://127.0.0.1:${receiver.address().port}/` },
      limits: { decision_wait: '50ms' },
      policy: [
        { tool: 'execute_console_command', target: '/^app:mark$/', decision: 'ask' },
        { tool: 'process_send_signal', target: '/-dear$/', decision: 'deny' },
        { tool: 'process_send_signal', target: '/-asked$/', decision: 'ask' },
        { tool: 'service_control_service', decision: 'ask' },
      ],
    },
  });
});
afterAll(async () => {
  await ops?.close();
  receiver.close();
});

async function resetLimits() {
  await sql`delete from rate_windows`.execute(ops.hub.services.store.db);
}

async function approve(hub, tool) {
  const { api } = await hub.signIn();
  const pending = async () =>
    (await api('GET', '/api/requests')).json.items.find((item) => item.tool === tool && item.state === 'pending');
  await expect.poll(pending).toBeDefined();
  await api('POST', `/api/requests/${(await pending()).id}/decision`, { decision: 'approve' });
}

test('each role lists its own tools, and a token has none unless it names the toolset', async () => {
  const names = async (who) => (await who.toolNames()).sort();
  expect(await names(ops.viewer)).toEqual([...READS].sort());
  expect(await names(ops.operator)).toEqual([...READS, ...CHANGES].sort());
  expect(await names(ops.admin)).toEqual([...READS, ...CHANGES, 'service_set_enabled'].sort());
  const plain = await ops.hub.connect({ token: await ops.hub.tokenFor() });
  expect(await plain.fails('process_list_processes')).toContain('permission_denied');
});

test('with no settings, every ops tool is listed and allows nothing', async () => {
  const hub = await startHub({ settings: { ops_agent: { socket: ops.socket } } });
  onTestFinished(() => hub.close());
  const agent = await hub.connect({ tools: 'ops' });
  const { pid } = await startProcess('-a');
  expect(await agent.toolNames()).toHaveLength(9);
  expect((await agent.call('service.list_services')).json.services).toEqual([]);
  expect((await agent.call('process.list_processes')).json.processes).toEqual([]);
  expect((await agent.call('list_console_commands')).json.commands).toEqual([]);
  expect(await agent.fails('service.get_status', { unit_name: 'shop' })).toContain('permission_denied');
  expect(await agent.fails('process.send_signal', { pid })).toContain('permission_denied');
  expect(await agent.fails('execute_console_command', { command: 'list' })).toContain('permission_denied');
});

test('a refusal for the role is journalled with caller, target, arguments and reason', async () => {
  const args = { unit_name: 'shop', action: 'stop', reason: 'Just looking' };
  expect((await ops.viewer.call('service_control_service', args)).json).toMatchObject({
    error_code: 'permission_denied',
    details: { unit_name: 'shop.service' },
  });
  expect((await ops.hub.journal({ action: 'service_control_service' })).at(-1)).toMatchObject({
    account_name: 'viewer',
    outcome: 'permission_denied',
    details: { target: 'shop.service', arguments: args },
  });
});

test('a call with a wrong argument is journalled with what was asked for', async () => {
  const args = { unit_name: 'shop', action: 'kill', reason: 'It is stuck' };
  await ops.operator.fails('service_control_service', { ...args, password: 'hunter2' });
  const { outcome, details } = (await ops.hub.journal({ action: 'service_control_service' })).at(-1);
  expect([outcome, details]).toEqual(['invalid_argument', { arguments: args }]);
});

test('the allowlist is checked before policy, so nobody is asked to approve what cannot be done', async () => {
  const reply = await ops.operator.call('service_control_service', { unit_name: 'shop', action: 'stop' });
  expect(reply.json.error_code).toBe('permission_denied');
  expect((await (await ops.hub.signIn()).api('GET', '/api/requests')).json.items).toEqual([]);
});

test('a command that needs an approval runs once, and the approval covers no other', async () => {
  const [file, other] = ['asked', 'other'].map((name) => join(temporaryFolder(), name));
  const run = (path) => ops.operator.call('execute_console_command', { command: `app:mark ${path}` });
  expect((await run(file)).text).toContain('approval_pending');
  expect(existsSync(file)).toBe(false);

  const { api } = await ops.hub.signIn();
  const [request] = (await api('GET', '/api/requests')).json.items;
  expect(request.summary).toBe(`Run app:mark ${file} in the console shop`);
  await api('POST', `/api/requests/${request.id}/decision`, { decision: 'approve' });

  expect((await run(other)).text).toContain('approval_pending');
  for (const _ of ['retry', 'again']) expect((await run(file)).isError).toBe(false);
  expect([readFileSync(file, 'utf8'), existsSync(other)]).toEqual(['ran\n', false]);
});

test('the retry of an approved signal gets the stored result, though the process has gone', async () => {
  const { pid } = await startProcess('-asked');
  const signal = async () => (await ops.operator.call('process_send_signal', { pid })).json;
  expect((await signal()).error_code).toBe('approval_pending');
  await approve(ops.hub, 'process_send_signal');
  const sent = await signal();
  expect(sent.success).toBe(true);
  await expect.poll(() => existsSync(`/proc/${pid}`)).toBe(false);
  expect(await signal()).toEqual({ ...sent, replayed: expect.stringContaining('already run') });
});

test('a command that is approved late keeps running after its call returns, and the retry gets its result', async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'migrate'), 'echo ran >>runs; until [ -e go ]; do sleep 0.05; done; echo Migrated.');
  const shop = { mode: 'local', path_console: 'sh', working_directory: folder, allowed_commands: ['migrate'] };
  const hub = await startHub({
    settings: {
      // Always SQLite: the leaps of the clock below would time out a connection to PostgreSQL.
      database_url: undefined,
      tools: { console: { shop: { ...shop, list_command: 'none' } } },
      policy: [{ tool: 'execute_console_command', decision: 'ask' }],
    },
  });
  onTestFinished(() => hub.close());
  const agent = await hub.connect({ tools: 'ops' });
  const run = () => agent.call('execute_console_command', { command: 'migrate' });
  // The clock is moved by hand, and only ever on from where the real one stands.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());

  const first = run();
  await expect.poll(() => hub.journal({ action: 'request.opened' })).toHaveLength(1);
  vi.advanceTimersByTime(15_000);
  await approve(hub, 'execute_console_command');
  await expect.poll(() => existsSync(join(folder, 'runs'))).toBe(true);
  vi.advanceTimersByTime(30_000);
  expect((await first).text).toContain('approval_pending: This was approved, and has not ended yet');

  writeFileSync(join(folder, 'go'), '');
  expect((await run()).text).toMatch(/already run.*\nMigrated\.\n\nExit code: 0$/);
  expect(readFileSync(join(folder, 'runs'), 'utf8')).toBe('ran\n');
});

test('signals are rate limited, and one that policy denies is not counted', async () => {
  await resetLimits();
  const [dear, ...others] = await Promise.all(['-dear', '-a', '-b', '-c'].map((name) => startProcess(name)));
  const replies = [];
  for (const { pid } of [dear, ...others]) replies.push((await ops.operator.call('process_send_signal', { pid })).json);
  expect(replies.map((reply) => reply.error_code)).toEqual([
    'permission_denied',
    undefined,
    undefined,
    'resource_exhausted',
  ]);
  expect(replies[3].details).toMatchObject({ pid: others[2].pid, limit: 'tools.process.signals_per_minute' });
  expect(replies[3].details.retry_after_seconds).toBeGreaterThan(0);
  expect([dear.pid, others[2].pid].map(isRunning)).toEqual([true, true]);
});

test('a change whose journal row cannot be written does not run', async () => {
  await resetLimits();
  const { pid } = await startProcess('-a');
  const { db } = ops.hub.services.store;
  await db.schema.alterTable('journal').renameTo('journal_away').execute();
  onTestFinished(() => db.schema.alterTable('journal_away').renameTo('journal').execute());
  expect(await ops.operator.fails('process_send_signal', { pid })).toContain('the journal could not record it');
  expect(await ops.operator.fails('execute_console_command', { command: 'app:echo' })).toContain('could not record it');
  expect(isRunning(pid)).toBe(true);
});

test('repeated failures raise the log level, and fire the webhook once', async () => {
  const clumsy = await ops.connectAs('clumsy', 'viewer');
  const levels = () =>
    ops.hub.log
      .map((line) => JSON.parse(line))
      .filter((line) => line.account_name === 'clumsy' && line.tool)
      .map((line) => line.level);
  const alerts = () => webhooks.filter(({ data }) => data.account_name === 'clumsy');
  await clumsy.ok('service_list_services');
  for (let tries = 0; tries < 5; tries++)
    await clumsy.fails('service_control_service', { unit_name: 'shop', action: 'stop' });

  await expect.poll(levels).toEqual(['warn', 'warn', 'error', 'error', 'error']);
  await expect
    .poll(async () => (await sql`select id from webhook_outbox`.execute(ops.hub.services.store.db)).rows)
    .toEqual([]);
  expect(alerts()).toMatchObject([
    { event: 'ops.repeated_failures', text: expect.stringContaining('Stop shop.service (permission_denied)') },
  ]);
});
