import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startOpsHub } from '../../harness/ops-hub.ts';
import { rigRefusal, startSystemdRig } from '../../harness/rigs.ts';

const SLEEP = '[Service]\nExecStart=/bin/sleep 3600\n';
// journald cannot tell whose line it is once the writer is gone, so these wait until their line is in.
const dying = (said) =>
  `ExecStart=/bin/sh -c 'echo ${said}; until journalctl --user-unit=%n | grep -q "${said}"; do sleep 0.02; done; exit 1'\n`;

const UNITS = {
  'shop-web.service': `[Unit]\nDescription=The shop\n${SLEEP}ExecReload=/bin/touch %h/reloaded\n[Install]\nWantedBy=default.target\n`,
  'shop-static.service': SLEEP,
  'shop-instant.service': '[Service]\nExecStart=/bin/false\n',
  'shop-crash.service': `[Service]\n${dying('port in use')}`,
  'shop-migrate.service': `[Service]\nType=oneshot\n${dying('no database')}`,
  'shop-loop.service': '[Unit]\nStartLimitIntervalSec=0\n[Service]\nExecStart=/bin/false\nRestart=always\n',
  'shop-flaky.service': `[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/sh -c 'rm %h/tried || { touch %h/tried; false; }'\n`,
  'shop-masked.service': '',
  'shop-hubonly.service': SLEEP,
  'shop-db.service': SLEEP,
  'wheelhouse.service': `[Unit]\nRequires=shop-db.service\n${SLEEP}`,
  'shop-cache.service': SLEEP,
  'wheelhouse-a\\x2db.service': `[Unit]\nRequires=shop-cache.service\n${SLEEP}`,
  'other.service': SLEEP,
};

describe.skipIf(rigRefusal()).each(['D-Bus', 'systemctl'])(
  `units by %s (${rigRefusal() ?? 'on the systemd rig'})`,
  (way) => {
    let rig;
    let ops;
    const control = (unit_name, action, more) =>
      ops.operator.call('service_control_service', { unit_name, action, ...more });
    const status = async (unit_name) => (await ops.viewer.call('service_get_status', { unit_name })).json;
    const mainPid = async (unit) => Number(await rig.systemctl('show', '--value', '--property=MainPID', unit));

    /** The watch ends as soon as a unit dies, so a long one costs nothing and holds on a busy machine. */
    function watchPatiently() {
      const { service } = ops.hub.services.settings.tools;
      service.settle_time = 30_000;
      onTestFinished(() => {
        service.settle_time = 0;
      });
    }

    beforeAll(async () => {
      rig = await startSystemdRig(UNITS);
      const bus = rig.env.DBUS_SESSION_BUS_ADDRESS;
      vi.stubEnv('PATH', rig.env.PATH);
      vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', way === 'D-Bus' ? bus : `${bus}.none`);
      const service = { manager: 'user', allowed_units: ['shop-*', 'dbus', 'wheelhouse'], settle_time: 0 };
      const known = Object.keys(UNITS).filter((unit) => /^shop-(?!hubonly)/.test(unit));
      ops = await startOpsHub({ tools: { service }, agentTools: { service: { ...service, allowed_units: known } } });
    });
    afterAll(async () => {
      await ops?.close();
      await rig?.stop();
      vi.unstubAllEnvs();
    });

    test('lists the allowed units, also those that are not loaded', async () => {
      const list = async (filter) => (await ops.viewer.call('service_list_services', filter)).json.services;
      expect((await list()).map((unit) => unit.unit_name)).toEqual(
        Object.keys(UNITS)
          .filter((unit) => unit.startsWith('shop-'))
          .sort(),
      );
      expect(await list({ pattern: '*-web' })).toEqual([
        {
          unit_name: 'shop-web.service',
          description: 'The shop',
          state: 'inactive',
          sub_state: 'dead',
          enabled: false,
        },
      ]);
      expect(await list({ state: 'active' })).toEqual([]);
      expect(rig.systemctlCalls() === '').toBe(way === 'D-Bus');
    });

    test('starts, reloads, restarts and stops, and repeating does no harm', async () => {
      const before = Date.now() - 1000;
      const started = (await control('shop-web', 'start')).json;
      expect(started).toMatchObject({ success: true, state: 'active', sub_state: 'running', last_failure: null });
      expect(started.pid).toBe(await mainPid('shop-web'));
      expect(started.last_start).toBeGreaterThanOrEqual(before);
      expect(started.last_start).toBeLessThanOrEqual(Date.now());
      expect((await control('shop-web', 'start')).json).toMatchObject({ success: true, pid: started.pid });

      expect((await control('shop-web', 'reload')).json).toMatchObject({ success: true, pid: started.pid });
      expect(existsSync(join(rig.home, 'reloaded'))).toBe(true);

      const restarted = (await control('shop-web.service', 'restart', { reason: 'New release' })).json;
      expect(restarted.pid).not.toBe(started.pid);
      expect(restarted.health.load_average).toHaveLength(3);
      expect(restarted.health.memory_available_bytes).toBeGreaterThan(0);
      expect(restarted.health.unit_memory_bytes).toBeGreaterThan(0);
      expect((await ops.hub.journal({ action: 'service_control_service' })).slice(-2)).toMatchObject([
        { kind: 'attempt', summary: 'Restart shop-web.service', details: { reason: 'New release' } },
        { kind: 'call', outcome: 'ok', account_name: 'operator', details: { arguments: { reason: 'New release' } } },
      ]);

      const again = (await control('shop-web', 'restart')).json;
      expect(again).toMatchObject({ error_code: 'resource_exhausted', details: { unit_name: 'shop-web.service' } });
      expect(await mainPid('shop-web')).toBe(restarted.pid);

      for (const _ of ['once', 'again']) {
        expect((await control('shop-web', 'stop')).json).toMatchObject({ success: true, state: 'inactive', pid: null });
      }
      expect((await control('shop-web', 'reload')).json.error_code).toBe('failed_precondition');
    });

    test.each([
      ['shop-instant', 'status=1/FAILURE'],
      ['shop-crash', 'port in use'],
      ['shop-migrate', 'no database'],
    ])('%s dies at once, and is reported as failed with its log', async (unit, line) => {
      watchPatiently();
      const { isError, json } = await control(unit, 'start');
      expect(isError).toBe(true);
      expect(json).toMatchObject({
        success: false,
        state: 'failed',
        last_failure: { result: 'exit-code', exit_status: 1 },
      });
      expect(json.log_lines.join('\n')).toContain(line);
    });

    test('a unit that systemd keeps restarting is reported as failed', async () => {
      watchPatiently();
      onTestFinished(() => rig.systemctl('stop', 'shop-loop'));
      expect((await control('shop-loop', 'start')).json.success).toBe(false);
    });

    test('the last failure is remembered after a good start', async () => {
      expect((await control('shop-flaky', 'start')).json.success).toBe(false);
      expect((await control('shop-flaky', 'start')).json.success).toBe(true);
      await expect
        .poll(() => status('shop-flaky'))
        .toMatchObject({ state: 'active', last_failure: { result: 'exit-code' } });
    });

    test('an admin enables and disables; a unit that cannot be enabled says so', async () => {
      const set = async (unit_name, enabled, who = ops.admin) =>
        (await who.call('service_set_enabled', { unit_name, enabled })).json;
      expect(await set('shop-web', true, ops.operator)).toMatchObject({
        error_code: 'permission_denied',
        details: { unit_name: 'shop-web.service' },
      });
      for (const enabled of [true, true, false]) {
        expect(await set('shop-web', enabled)).toMatchObject({ success: true, enabled, state: 'inactive' });
        expect(existsSync(join(rig.home, '.config/systemd/user/default.target.wants/shop-web.service'))).toBe(enabled);
      }
      expect(await set('shop-static', true)).toMatchObject({
        success: false,
        message: 'shop-static.service is still static.',
      });
    });

    test.each([
      ['other', 'start', 'permission_denied'],
      ['shop-hubonly', 'start', 'permission_denied'],
      ['dbus', 'stop', 'permission_denied'],
      ['wheelhouse', 'start', 'permission_denied'],
      ['shop-none', 'start', 'not_found'],
      ['shop-masked', 'start', 'failed_precondition'],
    ])('for %s, the action %s fails with %s', async (unit, action, error_code) => {
      const pid = await mainPid(unit);
      expect((await control(unit, action)).json).toMatchObject({
        error_code,
        details: { unit_name: `${unit}.service` },
      });
      expect(await mainPid(unit)).toBe(pid);
    });

    test('a unit that the hub requires is not stopped', async () => {
      await rig.systemctl('start', 'wheelhouse');
      expect((await control('shop-db', 'stop')).json.message).toContain('take the protected wheelhouse.service down');
      expect(await rig.systemctl('is-active', 'wheelhouse')).toBe('active');
    });

    test('a protected unit is also recognized by a name that systemctl quotes', async () => {
      await rig.systemctl('start', 'wheelhouse-a\\x2db');
      expect((await control('shop-cache', 'stop')).json.message).toContain('protected wheelhouse-a\\x2db.service');
    });

    test('with the agent down reads work, and a refused restart is not counted', async () => {
      await ops.withoutAgent(async () => {
        expect((await status('shop-static')).state).toBe('inactive');
        expect((await control('shop-static', 'restart')).json.error_code).toBe('unavailable');
      });
      expect((await control('shop-static', 'restart')).json.state).toBe('active');
      expect(rig.systemctlCalls() === '').toBe(way === 'D-Bus');
    });
  },
);
