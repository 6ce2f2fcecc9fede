import { expect, test } from 'vitest';
import { fakeProcess } from '../../../test/harness/fake-machine.ts';
import { toolsSection } from '../../config/sections/ops.ts';
import { checkSignal, isProcessAllowed } from './process-rules.ts';

const settingsOf = (process) => toolsSection.parse({ process }).process;
const everything = { allowed_users: ['*'], allowed_names: ['*'], deny_pids: [], allowed_signals: ['TERM', 'KILL'] };
const OWN_PIDS = [500, 501];

const attempt =
  (process, facts, request = {}) =>
  () =>
    checkSignal(settingsOf(process), { pid: facts?.pid ?? 9, signal: 'TERM', ...request }, facts, OWN_PIDS);
const error = (code, pid) => expect.objectContaining({ code, details: expect.objectContaining({ pid }) });

test.each([
  [{}, false],
  [{ allowed_users: ['www-data'] }, true],
  [{ allowed_users: [33] }, true],
  [{ allowed_users: ['root'], allowed_names: ['ph*'] }, true],
  [{ allowed_users: ['root', '3?'], allowed_names: ['worker.php'] }, false],
])('the settings %j allow a php process of www-data: %s', (process, expected) => {
  expect(isProcessAllowed(settingsOf(process), fakeProcess(9))).toBe(expected);
});

test.each([
  fakeProcess(1, { name: 'tini' }),
  fakeProcess(20, { name: 'sshd' }),
  fakeProcess(21, { name: 'sshd-session' }),
  fakeProcess(22, { name: 'systemd' }),
  fakeProcess(23, { argv: ['node', '/opt/wheelhouse/bin/wheelhouse.js', 'serve', '--port', '1'] }),
  fakeProcess(24, { argv: ['node', '/usr/local/bin/wheelhouse', 'ops-agent'] }),
  fakeProcess(500),
  fakeProcess(501),
])('$pid ($name) is protected whatever the settings', (facts) => {
  expect(attempt(everything, facts)).toThrow(error('permission_denied', facts.pid));
});

test('a process is not protected merely because its folder is named wheelhouse', () => {
  const facts = fakeProcess(9, { argv: ['node', '/srv/wheelhouse/app.js', 'serve'] });
  expect(attempt(everything, facts)()).toBe(facts);
});

test("a signal is refused unless the settings allow the pid, the signal and the process's owner", () => {
  const denied = error('permission_denied', 9);
  expect(attempt({ ...everything, deny_pids: [9] }, fakeProcess(9))).toThrow(denied);
  expect(attempt({ allowed_users: ['*'] }, fakeProcess(9), { signal: 'KILL' })).toThrow(denied);
  expect(attempt({ allowed_users: ['bob'] }, fakeProcess(9))).toThrow(denied);
  expect(attempt({ allowed_users: ['*'], allowed_signals: 'sighup' }, fakeProcess(9), { signal: 'HUP' })).not.toThrow();
});

test('a process that is gone, dead or replaced is not_found', () => {
  expect(attempt(everything, undefined)).toThrow(error('not_found', 9));
  expect(attempt(everything, fakeProcess(9, { state: 'zombie' }))).toThrow(error('not_found', 9));
  expect(attempt(everything, fakeProcess(9), { start_time: 990 })).toThrow(error('not_found', 9));
  expect(attempt(everything, fakeProcess(9), { start_time: 1000 })).not.toThrow();
});
