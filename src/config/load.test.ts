import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { loadSettings } from './load.ts';
import { readSettingsFile } from './settings-file.ts';
import { listOf, text } from './values.ts';

function load({ yaml, dotenv, env = {}, flags = {} }) {
  const folder = temporaryFolder();
  if (yaml !== undefined) writeFileSync(join(folder, 'wheelhouse.yaml'), yaml);
  if (dotenv !== undefined) writeFileSync(join(folder, '.env'), dotenv);
  const { data_dir: _, ...settings } = loadSettings({ dataDir: folder, cwd: folder }, flags, env);
  return settings;
}

function failure(sources) {
  try {
    load(sources);
  } catch (error) {
    expect(error.code).toBe('invalid_argument');
    return error.message.replaceAll(/\S*wheelhouse-test-\w+\//g, '');
  }
  throw new Error('The settings were accepted.');
}

test('flags beat the environment, which beats .env, which beats the file', () => {
  const settings = load({
    yaml: 'port: 1\nbrowser:\n  window_width: 301\n  window_height: 401\n  max_browsers: 1\n',
    dotenv: 'WHEELHOUSE_PORT=2\nWHEELHOUSE_BROWSER_WINDOW_WIDTH=302\nWHEELHOUSE_BROWSER_WINDOW_HEIGHT=402\n',
    env: { WHEELHOUSE_PORT: '3', WHEELHOUSE_BROWSER_WINDOW_WIDTH: '303' },
    flags: { port: '4', host: undefined, browser: { max_browsers: undefined } },
  });
  expect(settings).toMatchObject({ port: 4, browser: { window_width: 303, window_height: 402, max_browsers: 1 } });
});

test('an empty value is unset', () => {
  const empty = { yaml: 'port:\nhost: ""\nlimits:\nbrowser:\n  user_agent: ~\n', env: { WHEELHOUSE_PORT: ' ' } };
  expect(load(empty)).toEqual(load({ yaml: '# nothing yet\n' }));
});

test('a variable holds a list with commas or as JSON', () => {
  const hosts = (value) => load({ env: { WHEELHOUSE_ALLOWED_HOSTS: value } }).allowed_hosts;
  expect(hosts('a, b:1')).toEqual(['a', 'b:1']);
  expect(hosts('["a", "b:1"]')).toEqual(['a', 'b:1']);
  expect(hosts('[::1]:3000,[::2]')).toEqual(['[::1]:3000', '[::2]']);
});

test('variables that are not settings pass', () => {
  const env = {
    WHEELHOUSE_URL: 'http://127.0.0.1:1',
    WHEELHOUSE_TOKEN: 'x',
    WHEELHOUSE_PORT: 'tcp://10.0.0.1:8931',
    WHEELHOUSE_SERVICE_HOST: '10.0.0.1',
    WHEELHOUSE_PORT_8931_TCP_ADDR: '10.0.0.1',
  };
  expect(load({ env, dotenv: 'KEY="one\nWHEELHOUSE_PORT=5\nthree"\nnot an assignment\n' })).toEqual(load({}));
});

describe('files as people save them', () => {
  const yaml =
    'port: 9000\nlog_level: warn\nbrowser:\n  headless_mode: true\n  idle_timeout: 5m\n  download_path: /é\n';
  const dotenv = 'WHEELHOUSE_BROWSER_WINDOW_WIDTH=900\nWHEELHOUSE_BROWSER_STEALTH_MODE=true\n';
  test.each([
    ['a BOM', (file) => `\ufeff${file}`],
    ['CRLF', (file) => file.replaceAll('\n', '\r\n')],
    ['CR', (file) => file.replaceAll('\n', '\r')],
    ['UTF-16', (file) => Buffer.from(`\ufeff${file}`, 'utf16le')],
    ['big-endian UTF-16', (file) => Buffer.from(`\ufeff${file}`, 'utf16le').swap16()],
    ['UTF-16 with no BOM', (file) => Buffer.from(file, 'utf16le')],
    ['Latin-1', (file) => Buffer.from(file, 'latin1')],
    ['quoted values', (file) => file.replaceAll(/(: |=)(.+)/g, '$1"$2"')],
    ['upper case', (file) => file.toUpperCase().replace('É', 'é')],
    ['lower case', (file) => file.toLowerCase()],
    ['trailing spaces', (file) => file.replaceAll('\n', ' \t\n')],
    ['no-break spaces', (file) => file.replaceAll(' ', '\u00a0')],
    ['comments', (file) => file.replaceAll('\n', ' # why\n')],
    ['no last newline', (file) => file.trimEnd()],
  ])('%s', (_, save) => {
    expect(load({ yaml: save(yaml), dotenv: save(dotenv) })).toMatchObject({
      port: 9000,
      log_level: 'warn',
      browser: {
        headless_mode: true,
        idle_timeout: 300_000,
        download_path: '/é',
        window_width: 900,
        stealth_mode: true,
      },
    });
  });
});

test.each([
  [
    { yaml: 'port: 1\nbrowser:\n  idle_timout:\n' },
    /^wheelhouse.yaml, line 3: browser.idle_timout .* browser.idle_timeout\?/,
  ],
  [{ yaml: 'window_width: 900' }, /line 1: .* browser.window_width\? .* under `browser:`/],
  [{ yaml: '\nport: 70000' }, /line 2: port is wrong. Use a whole number from 0 to 65535/],
  [{ yaml: 'browser: 5' }, /line 1: browser is wrong/],
  [{ yaml: 'port: 1\nPORT: 2' }, /line 2: .* twice/],
  [{ yaml: 'browser:\n\tlocale: de' }, /line 2: .* not tabs/],
  [{ yaml: 'port=1' }, /line 1: .*key: value/],
  [{ yaml: '__proto__:\n  port: 1' }, /__proto__ is not a setting/],
  [{ dotenv: '\n\nWHEELHOUSE_PROT=1' }, /^.env, line 3: WHEELHOUSE_PROT .* WHEELHOUSE_PORT\?/],
  [{ dotenv: 'export WHEELHOUSE_PORT=x' }, /^.env, line 1 \(WHEELHOUSE_PORT\): port is wrong/],
  [{ dotenv: 'WHEELHOUSE_PORT: 1' }, /line 1: Write NAME=value/],
  [{ env: { WHEELHOUSE_WINDOW_WIDTH: '1' } }, /^The environment: .* WHEELHOUSE_BROWSER_WINDOW_WIDTH\?/],
  [{ yaml: 'isolation: none', flags: { isolation: 'x' } }, /^The command line: isolation .* sandbox, none/],
])('names the place and the mend of %j', (sources, message) => {
  expect(failure(sources)).toMatch(message);
});

test.each([
  { yaml: 'public_url: hunter2' },
  { yaml: 'host: "hunter2' },
  { yaml: 'host: *hunter2' },
  { yaml: 'host: !hunter2' },
  { yaml: 'browser: {default_proxy:hunter2}' },
  { yaml: 'password: hunter2' },
  { dotenv: 'WHEELHOUSE_HOST="hunter2' },
  { env: { WHEELHOUSE_PASSWORD: 'hunter2' } },
])('never repeats the value in %j', (sources) => {
  expect(failure(sources)).not.toContain('hunter2');
});

test('finds the data folder and a named file, and creates nothing', () => {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, '.env'));
  writeFileSync(join(cwd, 'other.yaml'), 'port: 7');
  const env = { XDG_DATA_HOME: cwd, HOME: cwd };
  expect(loadSettings({ cwd }, {}, env).data_dir).toBe(join(cwd, 'wheelhouse'));
  expect(existsSync(join(cwd, 'wheelhouse'))).toBe(false);
  expect(
    loadSettings({ cwd }, {}, { ...env, WHEELHOUSE_DATA_DIR: '~/d', WHEELHOUSE_CONFIG: 'other.yaml' }),
  ).toMatchObject({
    data_dir: join(cwd, 'd'),
    port: 7,
  });
  expect(() => loadSettings({ cwd, config: 'absent.yaml' }, {}, env)).toThrow(/no settings file at .*absent.yaml/);
});

test('reads a file of another schema, keeping chosen names and digits as written', () => {
  const path = join(temporaryFolder(), 'agent.yaml');
  const schema = z.strictObject({ apps: z.record(z.string(), z.strictObject({ pin: text, users: listOf(text) })) });
  writeFileSync(path, 'Apps:\n  MyApp: &app { PIN: 007, users: [33] }\n  other: { <<: *app }\n');
  const app = { pin: '007', users: ['33'] };
  expect(readSettingsFile(path, schema)).toEqual({ apps: { MyApp: app, other: app } });
  writeFileSync(path, 'apps:\n  one:\n    users: []\n');
  expect(() => readSettingsFile(path, schema)).toThrow(/line 2: apps.one.pin is wrong. A value is needed/);
});
