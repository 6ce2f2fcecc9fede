import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fakeMachine, fakeProcess, fakeUnit } from '../../../test/harness/fake-machine.ts';
import { readHealth } from './health.ts';
import { createUnits } from './units.ts';

const { signal } = new AbortController();
const service = { allowed_units: ['myapp-*'], settle_time: '1m' };

test('lists allowed units once each, by state and pattern', async () => {
  const { machine } = fakeMachine(
    { service },
    {
      units: [
        fakeUnit('myapp-web.service', { names: ['myapp-web.service', 'myapp-www.service'], fileState: 'enabled' }),
        fakeUnit('myapp-queue.service', { state: 'failed', subState: 'failed' }),
        fakeUnit('ssh.service', { names: ['ssh.service', 'myapp-door.service'] }),
        fakeUnit('postgresql.service'),
      ],
    },
  );
  const names = async (filter) => (await machine.units.list(filter, signal)).map((unit) => unit.unit_name);
  expect(await names({})).toEqual(['myapp-queue.service', 'myapp-web.service']);
  expect(await names({ state: 'running' })).toEqual(['myapp-web.service']);
  expect(await names({ state: 'failed' })).toEqual(['myapp-queue.service']);
  expect(await names({ pattern: '*-queue' })).toEqual(['myapp-queue.service']);
  expect(await names({ pattern: 'postgres*' })).toEqual([]);
});

test('with an empty allowlist systemd is not even asked', async () => {
  const { machine, systemd } = fakeMachine({}, { units: [fakeUnit('a.service')] });
  expect(await machine.units.list({}, signal)).toEqual([]);
  await expect(machine.units.resolve('a', signal)).rejects.toMatchObject({ code: 'permission_denied' });
  expect(systemd.show).not.toHaveBeenCalled();
});

test.each([
  [{ canReload: false }, /no way to reload/],
  [{ canReload: true, state: 'inactive' }, /is inactive/],
])('a reload of %j is refused with the reason', async (state, message) => {
  const { machine } = fakeMachine({ service }, { units: [fakeUnit('myapp-a.service', state)] });
  await expect(machine.units.resolve('myapp-a', signal, { action: 'reload' })).rejects.toThrow(message);
});

describe('waiting for a unit to settle', () => {
  test.each([
    ['fails', { state: 'failed', result: 'exit-code' }, true],
    ['waits to be restarted', { state: 'activating', subState: 'auto-restart', result: 'exit-code' }, true],
    ['has already been restarted', { autoRestarts: 1 }, true],
    ['ends well', { state: 'inactive' }, false],
  ])('reports whether a unit died, when it looks fine at first and then %s', async (_, later, died) => {
    const { machine, systemd } = fakeMachine({ service }, { units: [fakeUnit('myapp-a.service', later)] });
    systemd.show.mockResolvedValueOnce([fakeUnit('myapp-a.service')]);
    expect(await machine.units.settle('myapp-a.service', signal)).toMatchObject({ died, unit: later });
  });
});

test("without accounting, a unit's memory and CPU are those of its main process", async () => {
  const { processSource } = fakeMachine({}, { processes: [fakeProcess(7)] });
  const health = (unit) => readHealth(fakeUnit('a.service', unit), processSource, signal);
  expect(await health({ pid: 7 })).toMatchObject({ unit_memory_bytes: 4096, unit_cpu_seconds: 1 });
  expect(await health({ pid: 7, memoryBytes: 9, cpuSeconds: 2 })).toMatchObject({
    unit_memory_bytes: 9,
    unit_cpu_seconds: 2,
  });
  expect(await health({})).toMatchObject({ unit_memory_bytes: null, unit_cpu_seconds: null });
});

test('the status of a unit that has just failed waits for the journal to catch up', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const readLog = vi
    .fn(async () => ({ log_lines: ['port in use'], last_failure: { at: Date.now() } }))
    .mockResolvedValueOnce({ log_lines: [], last_failure: null });
  const unit = fakeUnit('a.service', { result: 'exit-code', exitedAt: Date.now() });
  expect((await createUnits({}, {}, readLog).status(unit, signal)).log_lines).toEqual(['port in use']);
});
