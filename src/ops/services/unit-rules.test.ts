import { expect, test } from 'vitest';
import { checkLoadedUnit, checkUnitName, isUnitAllowed, unitsInCgroup } from './unit-rules.ts';

const allowing = (...allowed_units) => ({ allowed_units });
const denied = (unit_name) => expect.objectContaining({ code: 'permission_denied', details: { unit_name } });

test.each([
  ['myapp-*', 'myapp-web', 'myapp-web.service'],
  ['myapp-*', 'myapp-nightly.timer', 'myapp-nightly.timer'],
  ['nginx', 'nginx.service', 'nginx.service'],
  ['php8.2-fpm', 'php8.2-fpm', 'php8.2-fpm.service'],
  ['worker@*.service', 'worker@1', 'worker@1.service'],
])('the pattern %s allows the unit %s', (pattern, given, unit) => {
  expect(checkUnitName(allowing(pattern), given)).toBe(unit);
});

test('a unit that is not on the allowlist is refused, and the error names it', () => {
  expect(() => checkUnitName(allowing(), 'nginx')).toThrow(denied('nginx.service'));
  expect(() => checkUnitName(allowing('nginx'), 'nginx.socket')).toThrow(denied('nginx.socket'));
  expect(isUnitAllowed(allowing('nginx'), 'nginx.service')).toBe(true);
  expect(isUnitAllowed(allowing('worker@*'), 'worker@.service')).toBe(false);
});

test.each([
  'ssh.service',
  'sshd.service',
  'ssh.socket',
  'sshd@1.service',
  'systemd-journald.service',
  'dbus.socket',
  'user@1000.service',
  'debug-shell.service',
  'poweroff.target',
  'init.scope',
  'home.mount',
  'wheelhouse.service',
  'wheelhouse-ops-agent.service',
])('%s is refused whatever the settings', (unit) => {
  expect(() => checkUnitName(allowing('*', unit), unit)).toThrow(denied(unit));
  expect(isUnitAllowed(allowing('*', unit), unit)).toBe(false);
});

test.each(['', '--all', 'myapp-*', 'myapp-a b', '/tmp/myapp.service', 'myapp-\n', 'a'.repeat(300)])(
  '%j is not a valid unit name',
  (name) => {
    expect(() => checkUnitName(allowing('*'), name)).toThrow(expect.objectContaining({ code: 'invalid_argument' }));
  },
);

const unit = { id: 'myapp.service', names: ['myapp.service'], loadState: 'loaded', dependents: ['multi-user.target'] };

test('an alias of a protected unit, and the unit that the hub runs in, are refused', () => {
  expect(() => checkLoadedUnit(unit, [], 'stop')).not.toThrow();
  expect(() => checkLoadedUnit({ ...unit, names: ['myapp.service', 'ssh.service'] }, [])).toThrow(denied(unit.id));
  expect(() => checkLoadedUnit(unit, ['myapp.service'])).toThrow(denied(unit.id));
});

test('a unit cannot be stopped when that would stop a protected one', () => {
  const needed = { ...unit, dependents: ['wheelhouse.service'] };
  expect(() => checkLoadedUnit(needed, [], 'restart')).toThrow(/wheelhouse.service/);
  expect(() => checkLoadedUnit({ ...unit, dependents: ['hub.service'] }, ['hub.service'], 'stop')).toThrow(
    /hub.service/,
  );
  expect(() => checkLoadedUnit(needed, [], 'start')).not.toThrow();
});

test('a unit that does not exist is not_found', () => {
  expect(() => checkLoadedUnit({ ...unit, loadState: 'not-found' }, [])).toThrow(
    expect.objectContaining({ code: 'not_found' }),
  );
});

test("a process's units are read from its cgroups", () => {
  const cgroups = '4:memory:/other\n0::/user.slice/user@1000.service/app.slice/hub.service\n';
  expect(unitsInCgroup(cgroups)).toEqual(['user@1000.service', 'hub.service']);
});
