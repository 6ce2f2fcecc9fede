import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { loadSettings } from './load.ts';
import { toPattern } from './patterns.ts';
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

test('an empty value counts as unset', () => {
  const empty = { yaml: 'port:\nhost: ""\nlimits:\nbrowser:\n  user_agent: ~\n', env: { WHEELHOUSE_PORT: ' ' } };
  expect(load(empty)).toEqual(load({ yaml: '# nothing yet\n' }));
});

test('an environment variable can hold a list, with commas or as JSON', () => {
  const hosts = (value) => load({ env: { WHEELHOUSE_ALLOWED_HOSTS: value } }).allowed_hosts;
  expect(hosts('a, b:1')).toEqual(['a', 'b:1']);
  expect(hosts('["a", "b:1"]')).toEqual(['a', 'b:1']);
  expect(hosts('[::1]:3000,[::2]')).toEqual(['[::1]:3000', '[::2]']);
});

test('environment variables that are not settings are ignored', () => {
  const env = {
    WHEELHOUSE_URL: 'http://127.0.0.1:1',
    WHEELHOUSE_TOKEN: 'x',
    WHEELHOUSE_PORT: 'tcp://10.0.0.1:8931',
    WHEELHOUSE_SERVICE_HOST: '10.0.0.1',
    WHEELHOUSE_PORT_8931_TCP_ADDR: '10.0.0.1',
  };
  expect(load({ env, dotenv: 'KEY="one\nWHEELHOUSE_PORT=5\nthree"\nnot an assignment\n' })).toEqual(load({}));
});

describe('settings files as editors save them', () => {
  const yaml =
    'port: 9000\nlog_level: warn\nbrowser:\n  headless_mode: true\n  idle_timeout: 5m\n  download_path: /é\n';
  const dotenv = 'WHEELHOUSE_BROWSER_WINDOW_WIDTH=900\nWHEELHOUSE_BROWSER_STEALTH_MODE=true\n';
  test.each([
    ['a BOM', (file) => `\ufeff${file}`],
    ['CRLF', (file) => file.replaceAll('\n', '\r\n')],
    ['CR', (file) => file.replaceAll('\n', '\r')],
    ['UTF-16', (file) => Buffer.from(`\ufeff${file}`, 'utf16le')],
    ['big-endian UTF-16', (file) => Buffer.from(`\ufeff${file}`, 'utf16le').swap16()],
    ['quoted values', (file) => file.replaceAll(/(: |=)(.+)/g, '$1"$2"')],
    ['upper case', (file) => file.toUpperCase().replace('É', 'é')],
    ['lower case', (file) => file.toLowerCase()],
    ['trailing spaces', (file) => file.replaceAll('\n', ' \t\n')],
    ['no-break spaces', (file) => file.replaceAll(' ', '\u00a0')],
    ['comments', (file) => file.replaceAll('\n', ' # why\n')],
    ['no last newline', (file) => file.trimEnd()],
  ])('load the same with %s', (_, save) => {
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
])('the error for %j says where the mistake is and how to fix it', (sources, message) => {
  expect(failure(sources)).toMatch(message);
});

const rule = (conditions) => ({ yaml: `policy:\n  - decision: ask\n    ${conditions}\n` });

test.each([
  [rule('target: “/pay/i”'), /line 3: policy\[0\].target is in curly quotes/],
  [rule('host: [‘a.example’, ‘b.example’]'), /host\[1\] is in curly quotes/],
  [{ dotenv: 'WHEELHOUSE_NOTIFY_WEBHOOK_SECRET=„x“' }, /line 1 .* curly quotes/],
  [rule('host: "a.example, b.example"'), /line 3: .* as a list/],
  [rule('host: a.example b.example'), /as a list/],
  [rule('target: /pay/i, /delete/i'), /as a list/],
  [rule('host: .example.com'), /\*\.example\.com/],
  [rule('host: example.com.'), /Give a host/],
  [rule('host: "::1"'), /Give a host/],
  [rule('host: me@example.com'), /Give a host/],
  [rule('host: /https:\\/\\/example/'), /no scheme or path/],
  [rule('host: /Example/'), /lower case/],
  [rule('target: pay|delete'), /between slashes/],
  [rule('target: ^Pay'), /between slashes/],
  [rule('target: /pay'), /ends with a slash/],
  [rule('target: /pay/I'), /lower-case flags/],
  [rule('target: "/\\bpay\\b/i"'), /single quotes/],
  [rule(`target: '"Pay"'`), /quotation mark/],
  [rule('target: #pay'), /target\[0\] is wrong. It is empty/],
  [rule('host: []'), /at least one/],
  [{ dotenv: 'A=1\nset WHEELHOUSE_EGRESS_PUBLIC=false' }, /^.env, line 2: Write NAME=value/],
  [{ dotenv: 'SET "WHEELHOUSE_EGRESS_PUBLIC=false"' }, /Write NAME=value/],
  [{ dotenv: '$env:WHEELHOUSE_EGRESS_PUBLIC = "false"' }, /Write NAME=value/],
  [{ dotenv: 'setenv WHEELHOUSE_EGRESS_PUBLIC false' }, /Write NAME=value/],
  [{ dotenv: '  - WHEELHOUSE_EGRESS_PUBLIC=false' }, /Write NAME=value/],
  [{ dotenv: '\u200bWHEELHOUSE_EGRESS_PUBLIC=false' }, /Write NAME=value/],
  [{ dotenv: 'Environment=WHEELHOUSE_EGRESS_PUBLIC=false' }, /a line of its own/],
  [{ dotenv: 'DOCKER_GID=1WHEELHOUSE_EGRESS_PUBLIC=false' }, /a line of its own/],
  [{ dotenv: 'WHEELHOUSE_OIDC_NAME=a#b' }, /start a comment/],
  [{ dotenv: `WHEELHOUSE_OIDC_NAME=$\{NAME}` }, /not expanded/],
  [{ dotenv: 'WHEELHOUSE_OIDC_NAME="C:\\new"' }, /single quotes/],
  [{ dotenv: 'WHEELHOUSE_OIDC_NAME="a\nWHEELHOUSE_EGRESS_PUBLIC=false\nB=b"' }, /line 1: The quotes/],
  [{ dotenv: Buffer.from('WHEELHOUSE_PORT=1', 'utf16le') }, /^.env is not valid UTF-8/],
  [{ yaml: Buffer.from('oidc:\n  name: é', 'latin1') }, /^wheelhouse.yaml is not valid UTF-8/],
  [{ yaml: 'allowed_hosts: [https://hub.example]' }, /no scheme/],
  [{ yaml: 'allowed_hosts: ["a.example, b.example"]' }, /several values/],
  [{ yaml: 'public_url: https://example.com/wheelhouse' }, /Leave the path out/],
  [{ yaml: 'host: 0.0.0.0:8931' }, /an address alone/],
  [{ yaml: 'oidc: { sign_up_domains: "@example.com" }' }, /domain in full/],
  [{ yaml: 'limits: { call_timeout: 0 }' }, /more than 0/],
  [{ yaml: 'limits: { file_size: 0 }' }, /cannot be switched off/],
  [{ env: { WHEELHOUSE_TOOLS_SERVICE_ALLOWED_UNITS: '"a,b"' } }, /quotation mark/],
  [{ yaml: 'tools: { console: { a: { container_name: a, denied_options: --force --env } } }' }, /commas between/],
  [{ yaml: 'tools: { console: { a: { container_name: a, denied_options: –force } } }' }, /typographic dash/],
  [{ yaml: 'tools: { console: { a: { container_name: a, denied_options: --env=prod } } }' }, /option alone/],
])('a setting that cannot work stops start-up: %j', (sources, message) => {
  expect(failure(sources)).toMatch(message);
});

test.each([
  ['target', 'Yes, delete “Report”', 'yes, delete “report”'],
  ['target', 'Home | Shop', 'Home | Shop'],
  ['target', 'Delete…', 'Delete...'],
  ['target', 'Pay\u00a0 now\u200b', 'Pay now'],
  ['target', '/^delete…$/i', 'Delete...'],
  ['target', '/pay{1,2}\\b/', 'pay now'],
  ['host', '[::1]:*', '[::1]:80'],
  ['host', '/^[^/]+\\.example\\.com$/', 'a.example.com'],
  ['host', '/^\\S+\\.example$/', 'a.example'],
])('the %s %j loads, and matches %j', (key, written, value) => {
  const [loaded] = load(rule(`${key}: '${written}'`)).policy[0][key];
  expect(value).toMatch(toPattern(loaded));
});

test('.env may have export, spaces, multi-line quotes, and variables of other programs', () => {
  const dotenv = [
    '# set WHEELHOUSE_PORT=1',
    'export WHEELHOUSE_PORT = 2 # why',
    'MY_WHEELHOUSE_PORT=3',
    'START="WHEELHOUSE_PORT=4 npm start"',
    "WHEELHOUSE_OIDC_NAME='a#$(b)'",
    `WHEELHOUSE_POLICY='[\n  {"decision": "deny"}\n]'`,
  ].join('\n');
  expect(load({ dotenv })).toMatchObject({ port: 2, oidc: { name: 'a#$(b)' }, policy: [{ decision: 'deny' }] });
  expect(load({ dotenv: Buffer.from('NAME=é', 'latin1') })).toEqual(load({}));
});

test('a settings file under a slightly wrong name stops start-up', () => {
  const dataDir = temporaryFolder();
  writeFileSync(join(dataDir, 'wheelhouse.yml'), 'port: 7');
  expect(() => loadSettings({ dataDir, cwd: dataDir }, {}, {})).toThrow(/wheelhouse.yml is not read. Rename it/);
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
])('the error for %j does not repeat the value', (sources) => {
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

test('a file can be read with another schema, which keeps user-chosen keys and digits as written', () => {
  const path = join(temporaryFolder(), 'agent.yaml');
  const schema = z.strictObject({ apps: z.record(z.string(), z.strictObject({ pin: text, users: listOf(text) })) });
  writeFileSync(path, 'Apps:\n  MyApp: &app { PIN: 007, users: [33] }\n  other: { <<: *app }\n');
  const app = { pin: '007', users: ['33'] };
  expect(readSettingsFile(path, schema)).toEqual({ apps: { MyApp: app, other: app } });
  writeFileSync(path, 'apps:\n  one:\n    users: []\n');
  expect(() => readSettingsFile(path, schema)).toThrow(/line 2: apps.one.pin is wrong. A value is needed/);
});
