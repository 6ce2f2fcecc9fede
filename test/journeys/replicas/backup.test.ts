import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { backUp } from '../../../src/upkeep/backup/backup.ts';
import { restore } from '../../../src/upkeep/backup/restore.ts';
import { checkStore } from '../../../src/upkeep/machine-checks.ts';
import { startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryDatabase, temporaryFolder } from '../../harness/temporary.ts';

test('a backup carries a signed-in browser from SQLite to PostgreSQL, and the store back again', async () => {
  const site = await startSite({
    '/sign-in'(_, response) {
      response.setHeader('set-cookie', 'session=one; HttpOnly');
      return '<h1>Signed in</h1>';
    },
    '/account': ({ headers }) => `<p>${headers.cookie}</p>`,
  });
  onTestFinished(() => site.close());
  async function hubOn(dataDir, database_url) {
    const hub = await startHub({ sites: [site], dataDir, settings: { database_url } });
    onTestFinished(() => hub.close());
    return hub;
  }
  const folder = temporaryFolder();
  const [there, back] = ['there.tar.gz', 'back.tar.gz'].map((name) => join(folder, name));

  const first = await hubOn(temporaryFolder());
  await (await first.connect()).ok('browser_navigate', { url: site.url('/sign-in') });
  const rule = { name: 'Payments', decision: 'ask', scope: 'account', action: 'browser_click', words: ['Pay'] };
  const { json: added } = await (await first.signIn()).api('POST', '/api/rules', rule);
  const { store } = first.services;
  await backUp({ store, dataDir: first.dataDir, settingsFile: join(first.dataDir, 'wheelhouse.yaml') }, there);

  const [dataDir, database_url] = [temporaryFolder(), await temporaryDatabase()];
  expect(await checkStore({ data_dir: dataDir, database_url })).toMatchObject({ ok: true });
  expect(await checkStore({ data_dir: dataDir, database_url: database_url.replace('/test_', '/no_') })).toMatchObject({
    ok: false,
  });
  writeFileSync(join(dataDir, 'wheelhouse.yaml'), `database_url: ${database_url}\nlog_level: warn\n`);
  expect(await runCommand(['restore', there, '--data-dir', dataDir])).toMatchObject({ code: 0 });
  await expect(restore(there, temporaryFolder(), database_url)).rejects.toThrow(/already has tables/);

  const second = await hubOn(dataDir, database_url);
  const agent = await second.connect({ token: first.token });
  expect(await agent.ok('browser_navigate', { url: site.url('/account') })).toContain('session=one');
  expect((await (await second.signIn()).api('GET', '/api/rules')).json.items).toEqual([added]);
  const calls = await second.journal({ kind: 'call' });
  expect(calls).toHaveLength(2);

  await backUp({ store: second.services.store, dataDir, settingsFile: join(dataDir, 'wheelhouse.yaml') }, back);
  const home = temporaryFolder();
  await restore(back, home);
  expect(readFileSync(join(home, 'wheelhouse.yaml'), 'utf8')).toMatch(/^# database_url: .*\nlog_level: warn/);
  expect(await (await hubOn(home)).journal({ kind: 'call' })).toEqual(calls);
});
