import { describe, expect, test } from 'vitest';
import { readFrames } from '../../base/docker-engine.ts';
import { untilAborted } from '../../base/waiting.ts';
import { consoleSchema } from '../../config/sections/ops.ts';
import { parseCommandList } from './command-list.ts';
import { createConsole, describeResult } from './console.ts';
import { createOutput } from './output.ts';

const { signal } = new AbortController();

function fakeConsole(overrides = {}) {
  const app = { names: ['cache:clear', 'app:greet', 'app:hang', 'application:wipe'], broken: false, ran: [], lists: 0 };
  const settings = consoleSchema.parse({
    mode: 'local',
    path_console: 'php "my app/console"',
    allowed_commands: ['cache:clear', 'app:*'],
    ...overrides,
  });
  const console = createConsole(settings, async (argv, onOutput, signal) => {
    if (argv[2] === 'list') {
      app.lists++;
      if (app.broken) onOutput('stderr', Buffer.from('The container cannot be compiled'));
      else onOutput('stdout', Buffer.from(JSON.stringify({ commands: app.names.map((name) => ({ name })) })));
      return app.broken ? 255 : 0;
    }
    app.ran.push(argv);
    onOutput('stdout', Buffer.from('working'));
    return argv[2] === 'app:hang' ? untilAborted(new Promise(() => {}), signal) : 0;
  });
  return { app, console };
}

test('runs an allowed command as an argument vector, and fetches the list of commands only once', async () => {
  const { app, console } = fakeConsole();
  await console.run('cache:clear', signal);
  expect(await console.run('app:greet "A B"', signal)).toEqual({
    output: 'working',
    exit_code: 0,
    wrote_to_stderr: false,
  });
  expect(app.ran[1]).toEqual(['php', 'my app/console', 'app:greet', 'A B']);
  expect(app.lists).toBe(1);
});

test.each([
  ['application:wipe', 'permission_denied'],
  ['c:c', 'permission_denied'],
  ['app:w', 'permission_denied'],
  ['app:gree', 'permission_denied'],
  ['cache:clear --force', 'permission_denied'],
  ['cache:clear --env=prod', 'permission_denied'],
  ['--env=app:x application:wipe', 'invalid_argument'],
  ['cache:clear; application:wipe', 'invalid_argument'],
])('%s is refused and nothing runs', async (command, code) => {
  const { app, console } = fakeConsole({ denied_options: ['--force', '--env'] });
  await expect(console.run(command, signal)).rejects.toMatchObject({ code });
  expect(app.ran).toEqual([]);
});

test('an empty allowlist allows nothing', async () => {
  const { console } = fakeConsole({ allowed_commands: [] });
  await expect(console.run('cache:clear', signal)).rejects.toMatchObject({ next: expect.stringContaining('none') });
  expect(await console.list(signal)).toEqual([]);
});

test('a command that was deployed after the last listing runs', async () => {
  const { app, console } = fakeConsole();
  await console.list(signal);
  app.names.push('app:new');
  expect((await console.run('app:new', signal)).exit_code).toBe(0);
});

test('when the application cannot list its commands, exact allowlist entries run and globs do not', async () => {
  const { app, console } = fakeConsole();
  app.broken = true;
  await expect(console.run('app:greet', signal)).rejects.toMatchObject({
    code: 'failed_precondition',
    details: { output: 'The container cannot be compiled' },
  });
  await console.run('cache:clear', signal);
  expect(app.ran).toHaveLength(1);
});

test('a console that has no list command is checked against the allowlist alone', async () => {
  const { app, console } = fakeConsole({ list_command: 'none' });
  await console.run('app:anything', signal);
  expect(await console.list(signal)).toEqual([{ name: 'cache:clear' }, { name: 'app:*' }]);
  expect(app.lists).toBe(0);
});

test('a timeout keeps the output so far', async () => {
  const { console } = fakeConsole({ timeout: '20ms' });
  await expect(console.run('app:hang', signal)).rejects.toMatchObject({
    code: 'timeout',
    details: { output: 'working' },
  });
});

test.each([
  [0, false, true, false],
  [1, false, true, true],
  [0, true, true, true],
  [0, true, false, false],
  [2, true, false, true],
])('exit %i, stderr %s, fail_on_stderr %s: failed is %s', (exit_code, wrote_to_stderr, fail_on_stderr, failed) => {
  expect(describeResult({ fail_on_stderr }, { output: '', exit_code, wrote_to_stderr }).failed).toBe(failed);
});

describe('command lists', () => {
  test('are parsed from JSON surrounded by warnings, and from plain names', () => {
    const json = JSON.stringify({ commands: [{ name: 'a', description: 'A', usage: ['a <x>', 'alias'] }] });
    expect(parseCommandList(`Deprecated: x\n${json}\n`)).toEqual([{ name: 'a', description: 'A', usage: 'a <x>' }]);
    expect(parseCommandList('check\r\nmigrate\n')).toEqual([{ name: 'check' }, { name: 'migrate' }]);
  });

  test.each(['', '{"commands": [', '{"commands": 3}', 'Unknown command: list'])(
    '%j is not accepted as a list',
    (stdout) => {
      expect(parseCommandList(stdout)).toBeUndefined();
    },
  );
});

describe('output', () => {
  test('when too long, keeps its start and end, and says how much was cut', () => {
    const output = createOutput(10);
    for (const chunk of ['abc', 'defg', 'x'.repeat(100), 'vwxyz']) output.add('stdout', Buffer.from(chunk));
    expect(output.text()).toMatch(/^abcde\n\[102 characters cut.*\]\nvwxyz$/);
  });

  test('is decoded wherever its frames are split, and loses its colour codes', async () => {
    const frame = (stream, bytes) => Buffer.concat([Buffer.from([stream, 0, 0, 0, 0, 0, 0, bytes.length]), bytes]);
    const accent = Buffer.from('é');
    const wire = Buffer.concat([
      frame(1, accent.subarray(0, 1)),
      frame(2, Buffer.from('\x1b[31moops\x1b[0m ')),
      frame(1, accent.subarray(1)),
    ]);
    const output = createOutput(100);
    await readFrames(
      Array.from(wire, (byte) => Buffer.from([byte])),
      output.add,
    );
    expect([output.text(), output.wroteToStderr()]).toEqual(['oops é', true]);
  });
});
