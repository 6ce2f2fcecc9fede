import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

let site, hub;
const wheelhouse = (...args) =>
  runCommand([...args, '--data-dir', hub.dataDir], { WHEELHOUSE_DATABASE_URL: hub.services.settings.database_url });

beforeAll(async () => {
  site = await startSite({
    '/sign-in'(_, response) {
      response.setHeader('set-cookie', ['session=one; HttpOnly', 'remember=two; HttpOnly; Max-Age=86400']);
      return `<h1>Signed in</h1><script>localStorage.key3 = 'three'</script>`;
    },
    '/account': ({ headers }) =>
      `<p>${headers.cookie}</p><script>document.write('stored ' + localStorage.key3)</script>`,
  });
  hub = await startHub({ sites: [site] });
});

afterAll(async () => {
  await hub?.close();
  await site?.close();
});

function storageFolders() {
  const browsers = join(hub.dataDir, 'browsers');
  return readdirSync(browsers).map((id) => join(browsers, id, 'profile/Default/Local Storage'));
}

test('connect prints a set-up whose address and token work', async () => {
  const { stdout, stderr } = await wheelhouse('connect', 'cursor');
  const { url, headers } = JSON.parse(stdout).mcpServers.wheelhouse;
  expect(url).toBe(`${hub.url}/mcp`);
  expect(stderr).toContain('~/.cursor/mcp.json');
  const agent = await hub.connect({ token: headers.Authorization.replace('Bearer ', '') });
  expect(await agent.toolNames()).toContain('browser_navigate');
  expect(await wheelhouse('connect', 'emacs')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('claude-code'),
  });
});

test('a backup of a running hub restores a browser that is still signed in, with its files', async () => {
  const agent = await hub.connect();
  await agent.ok('browser_navigate', { url: site.url('/sign-in') });
  // Chromium writes localStorage to disk a moment after the page does.
  await expect.poll(() => spawnSync('grep', ['-rqa', 'key3', ...storageFolders()]).status).toBe(0);
  const { json: file } = await hub.api('POST', '/api/files?name=notes.json', 'kept');
  const folder = temporaryFolder();
  const [archive, dataDir] = [join(folder, 'a backup.tar.gz'), join(folder, 'restored')];

  expect(await wheelhouse('backup', archive)).toMatchObject({ code: 0 });
  expect(await wheelhouse('restore', archive)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already holds'),
  });
  expect(await runCommand(['restore', archive, '--data-dir', dataDir])).toMatchObject({ code: 0 });

  const restored = await startHub({ sites: [site], dataDir });
  onTestFinished(() => restored.close());
  const returning = await restored.connect({ token: hub.token });
  const page = await returning.ok('browser_navigate', { url: site.url('/account') });
  for (const kept of ['session=one', 'remember=two', 'stored three']) expect(page).toContain(kept);
  expect((await restored.api('GET', `/api/files/${file.id}`)).text).toBe('"kept"');
  // The copy has the same ids, and must not have disturbed the original.
  expect(await agent.ok('browser_snapshot')).toContain('Signed in');
});

test('audit prints the entries that its flags pick, and refuses a folder with no store', async () => {
  await hub.api('POST', '/api/tools/no_such_tool');
  const { stdout } = await wheelhouse('audit', '--since', '1h', '--user', 'owner', '--outcome', 'failed');
  expect(JSON.parse(stdout)).toMatchObject({ action: 'no_such_tool', outcome: 'not_found' });

  const mistyped = join(temporaryFolder(), 'mistyped');
  expect(await runCommand(['audit', '--data-dir', mistyped])).toMatchObject({ code: 1, stdout: '' });
  expect(existsSync(mistyped)).toBe(false);
});

test('doctor passes beside a running hub, having started a real browser', async () => {
  const { code, stdout } = await wheelhouse('doctor', '--json');
  const { checks } = JSON.parse(stdout);
  expect(checks.filter(({ ok }) => !ok)).toEqual([]);
  expect(checks.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['namespaces', 'trial', 'fonts', 'disk', 'store']),
  );
  expect(code).toBe(0);
});

test('doctor fails, with a fix, for wrong settings and for a program that is not a browser', async () => {
  const dataDir = temporaryFolder();
  const doctor = (env) => runCommand(['doctor', '--data-dir', dataDir], { WHEELHOUSE_PORT: '0', ...env });
  expect(await doctor({ WHEELHOUSE_BROWSER_EXECUTABLE_PATH: '/usr/bin/false' })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +trial.*Fix: .*executable_path.*1 of \d+ checks failed/s),
  });
  writeFileSync(join(dataDir, 'wheelhouse.yaml'), 'prot: 1');
  expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL +settings .*line 1: .*port\?/) });
});
