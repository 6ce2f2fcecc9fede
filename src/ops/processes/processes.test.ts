import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { fakeMachine, fakeProcess } from '../../../test/harness/fake-machine.ts';
import { damaged, oddText } from '../../../test/harness/generated.ts';
import { fc } from '../../../test/harness/seeded.ts';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { createProcessSource } from './machine-source.ts';
import { createPsSource } from './ps-source.ts';

const { signal } = new AbortController();

function fakeProc(processes) {
  const root = temporaryFolder();
  writeFileSync(join(root, 'stat'), 'cpu 1 2 3\nbtime 1000\n');
  for (const { pid, name = 'php', ...given } of processes) {
    const files = {
      stat: `${pid} (${name}) S 4 0 0 0 -1 0 0 0 0 0 150 50 0 0 20 0 3 0 250 0 0\n`,
      status: `Name:\tx\nTgid:\t${pid}\nUid:\t5\t0\t0\t0\nVmRSS:\t 8 kB\n`,
      cmdline: 'php\0a b\0',
      ...given,
    };
    mkdirSync(join(root, String(pid)));
    for (const [file, text] of Object.entries(files))
      if (text !== null) writeFileSync(join(root, `${pid}`, file), text);
  }
  return { root, source: createProcessSource(root) };
}

describe('/proc', () => {
  test('is read field by field', async () => {
    const { root, source } = fakeProc([{ pid: 7 }]);
    expect(await source.one(7, signal)).toEqual({
      pid: 7,
      ppid: 4,
      uid: 0,
      user: 'root',
      name: 'php',
      argv: ['php', 'a b'],
      state: 'sleeping',
      threads: 3,
      cpuTimes: { total_seconds: 2, user_seconds: 1.5, system_seconds: 0.5 },
      memoryBytes: 8192,
      startTime: 1_002_500,
    });
    expect(await source.openFiles(7)).toBeNull();
    mkdirSync(join(root, '7/fd'));
    symlinkSync('/var/log/app.log', join(root, '7/fd/3'));
    expect(await source.openFiles(7)).toEqual({ count: 1, paths: ['/var/log/app.log'] });
  });

  test.each(['a b', ') R 1 (', '(sd-pam)', 'two\nlines', '', '世界'])(
    'the process name %j does not shift the fields after it',
    async (name) => {
      expect(await fakeProc([{ pid: 7, name }]).source.one(7, signal)).toMatchObject({
        name,
        ppid: 4,
        state: 'sleeping',
      });
    },
  );

  test('no name or argument that a process sets can change another of its fields', () => {
    const { root, source } = fakeProc([{ pid: 7 }]);
    const name = fc.string({ unit: fc.constantFrom(...'() \nSZ019-é'), maxLength: 14 });
    const argument = fc.string({ unit: 'grapheme', minLength: 1 });
    return fc.assert(
      fc.asyncProperty(name, fc.array(argument), fc.nat(), async (comm, argv, ppid) => {
        writeFileSync(join(root, '7/stat'), `7 (${comm}) R ${ppid} 0 0 0 -1 0 0 0 0 0 150 50 0 0 20 0 3 0 250 0 0\n`);
        writeFileSync(join(root, '7/cmdline'), argv.map((word) => `${word}\0`).join(''));
        const facts = { name: comm, argv, ppid, uid: 0, state: 'running', threads: 3, startTime: 1_002_500 };
        expect(await source.one(7, signal)).toMatchObject(facts);
      }),
      { numRuns: 50 },
    );
  });

  test('a damaged file either leaves the process out, or gives valid numbers in every numeric field', () => {
    const { root, source } = fakeProc([{ pid: 7 }]);
    const damage = ['stat', 'status', 'cmdline'].map((file) => {
      const path = join(root, '7', file);
      const whole = readFileSync(path);
      const cutShort = fc.nat(whole.length).map((end) => whole.subarray(0, end));
      return fc.oneof(damaged(fc.constant(whole)), cutShort, oddText).map((bytes) => ({ path, whole, bytes }));
    });
    return fc.assert(
      fc.asyncProperty(fc.oneof(...damage), async ({ path, whole, bytes }) => {
        writeFileSync(path, bytes);
        const facts = await source.one(7, signal);
        writeFileSync(path, whole);
        if (!facts) return;
        const { ppid, uid, threads, memoryBytes, startTime, cpuTimes } = facts;
        const numbers = [ppid, uid, threads, memoryBytes, startTime, ...Object.values(cpuTimes)];
        expect(numbers.filter(Number.isFinite)).toEqual(numbers);
      }),
    );
  });

  test('a name that the kernel truncated is completed', async () => {
    const { source } = fakeProc([{ pid: 7, name: 'messenger-consu', cmdline: '/bin/messenger-consumer\0' }]);
    expect((await source.one(7, signal)).name).toBe('messenger-consumer');
  });

  test('entries that vanish, are malformed or are only threads are left out', async () => {
    const { source } = fakeProc([
      { pid: 1, cmdline: '' },
      { pid: 2, status: null },
      { pid: 3, stat: '' },
      { pid: 4, stat: '4 (php) S 1 2' },
      { pid: 5, status: 'garbage' },
      { pid: 6, status: 'Tgid:\t1\nUid:\t0\t0\n' },
    ]);
    expect(await source.all(signal)).toMatchObject([{ pid: 1, argv: [] }]);
  });
});

describe('ps', () => {
  test('is used when /proc is missing, and gives the same results', async () => {
    const [byPs, byProc] = await Promise.all(
      [temporaryFolder(), undefined].map((root) => createProcessSource(root).one(process.pid, signal)),
    );
    expect(byPs).toMatchObject({
      pid: process.pid,
      ppid: process.ppid,
      user: byProc.user,
      name: byProc.name,
      threads: null,
    });
    expect(Math.abs(byPs.startTime - byProc.startTime)).toBeLessThan(2000);
    expect(await createProcessSource(temporaryFolder()).one(2 ** 31 - 1, signal)).toBeUndefined();
  });

  test('skips malformed rows, and a process that went between the two listings', async () => {
    const row = (pid) => ` ${pid} 1 0 2.5 8 1-02:03:04 Ss Fri Jan  2 03:04:05 2026 my app --flag`;
    const source = createPsSource(async (_, args) => ({
      exitCode: 0,
      stdout: args.includes('comm=') ? '7 my app\n9 x\n' : [row(7), row(8), '9 garbage', ''].join('\n'),
    }));
    expect(await source.all(signal)).toMatchObject([
      {
        pid: 7,
        name: 'my app',
        cpuPercent: 2.5,
        cpuTimes: { total_seconds: 93_784 },
        startTime: Date.UTC(2026, 0, 2, 3, 4, 5),
      },
    ]);
  });

  test('failing gives unavailable, not an empty list', async () => {
    const source = createPsSource(async () => ({ exitCode: 1, stdout: '', stderr: 'unknown option' }));
    await expect(source.all(signal)).rejects.toMatchObject({ code: 'unavailable' });
  });
});

describe('listing', () => {
  const processes = [
    fakeProcess(30, { name: 'php-fpm', argv: ['php-fpm', '--token=abc'] }),
    fakeProcess(10),
    fakeProcess(20, { user: 'redis', uid: 99, name: 'redis-server', argv: [] }),
    fakeProcess(40, { user: 'root', uid: 0, name: 'cron' }),
  ];
  const tools = { process: { allowed_users: ['www-data'], allowed_names: ['redis-*'] } };
  const { machine } = fakeMachine(tools, { processes });

  test.each([
    [{}, [10, 20, 30]],
    [{ name: 'php' }, [10]],
    [{ name: 'php*' }, [10, 30]],
    [{ user: '99' }, [20]],
    [{ user: 'root' }, []],
    [{ pids: [30, 40] }, [30]],
    [{ pid_min: 20, pid_max: 29 }, [20]],
  ])('the filter %j gives the pids %j', async (filter, pids) => {
    expect((await machine.processes.list(filter, signal)).map(({ pid }) => pid)).toEqual(pids);
  });

  test('details are masked, and given only for allowed processes', async () => {
    expect((await machine.processes.details(30, signal)).command_line).toBe('php-fpm --token=***');
    expect((await machine.processes.details(20, signal)).command).toBe('[redis-server]');
    await expect(machine.processes.details(40, signal)).rejects.toMatchObject({ code: 'permission_denied' });
    await expect(machine.processes.details(41, signal)).rejects.toMatchObject({ code: 'not_found' });
  });

  test('CPU use is measured at the time of the call, and a process that ends meanwhile is left out', async () => {
    const at = (pid, total_seconds) => fakeProcess(pid, { cpuPercent: undefined, cpuTimes: { total_seconds } });
    const { machine, processSource } = fakeMachine(tools, { processes: [at(1, 900), at(2, 50)] });
    vi.spyOn(processSource, 'all').mockResolvedValueOnce([at(1, 900), at(2, 1), at(3, 1)]);
    const listed = await machine.processes.list({}, signal);
    expect(listed.map(({ cpu_percent }) => cpu_percent > 0)).toEqual([false, true]);
  });
});
