import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { LINK_VERSION } from '../../src/protocol/worker-link.ts';
import { connectAgent } from '../harness/agent.ts';
import buildFirst from '../harness/build-first.ts';
import { startMembersSite } from '../harness/members-site.ts';
import { startPostgres } from '../harness/postgres-server.ts';
import { serve, servedFolder } from '../harness/served-hub.ts';
import { temporaryFolder } from '../harness/temporary.ts';

/** This build, with the link version before ours in both its hub and its worker. */
function olderRelease() {
  buildFirst();
  const folder = temporaryFolder();
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(PACKAGE_ROOT, part), join(folder, part), { recursive: true });
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(folder, 'node_modules'));
  const bundles = readdirSync(join(folder, 'dist/sandbox')).filter((name) => name.endsWith('.mjs'));
  for (const file of ['protocol/worker-link.js', ...bundles.map((name) => `sandbox/${name}`)]) {
    const path = join(folder, 'dist', file);
    writeFileSync(
      path,
      readFileSync(path, 'utf8').replace(/\bLINK_VERSION = \d+/, `LINK_VERSION = ${LINK_VERSION - 1}`),
    );
  }
  return [process.execPath, join(folder, 'bin/wheelhouse.js')];
}

test("after an upgrade, an older release's worker is restarted with its logins kept", async () => {
  const site = await startMembersSite();
  onTestFinished(() => site.close());
  const command = olderRelease();
  const { dataDir, sandboxes } = servedFolder();
  const older = await serve(dataDir, ['--port', '0', '--allow', site.rules[0]], { command });
  const agent = await connectAgent(older.url, older.token);
  onTestFinished(() => agent.close());
  await site.signIn(agent, 'ada');
  await older.end('SIGTERM');
  expect(await sandboxes()).toMatchObject([{ generation: 1 }]);

  await serve(dataDir, ['--port', older.port, '--allow', site.rules[0]]);
  await expect.poll(sandboxes).toMatchObject([{ generation: 2 }]);
  expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Signed in as ada');
  await agent.ok('browser_wait_for', { text: 'Stored: local-ada, indexed-ada' });
});

test('two releases share a database through an upgrade and a rollback, and each restarts a browser once', async () => {
  const site = await startMembersSite();
  onTestFinished(() => site.close());
  const postgres = await startPostgres();
  onTestFinished(() => postgres.remove());
  const { dataDir, sandboxes } = servedFolder();
  const env = { WHEELHOUSE_DATABASE_URL: postgres.url, WHEELHOUSE_BROWSER_CLEANUP_INTERVAL: '200ms' };
  const flags = ['--port', '0', '--allow', site.rules[0]];
  const older = await serve(dataDir, flags, { env, command: olderRelease() });
  const atOlder = await connectAgent(older.url, older.token);
  onTestFinished(() => atOlder.close());
  await site.signIn(atOlder, 'ada');
  const expectSignedIn = async (agent, generation) => {
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Signed in as ada');
    expect(await sandboxes()).toMatchObject([{ generation }]);
  };

  const newer = await serve(dataDir, flags, { env });
  const atNewer = await connectAgent(newer.url, older.token);
  onTestFinished(() => atNewer.close());
  await expectSignedIn(atOlder, 1);
  await expectSignedIn(atNewer, 2);
  expect(await atOlder.fails('browser_snapshot')).toMatch(/unavailable.*nothing was done.*repeat the call/s);
  await expectSignedIn(atNewer, 2);

  await newer.end('SIGTERM');
  await expect.poll(sandboxes).toMatchObject([{ generation: 3 }]);
  await expectSignedIn(atOlder, 3);
});
