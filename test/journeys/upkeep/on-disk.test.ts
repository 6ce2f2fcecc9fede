import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { runCommand } from '../../harness/run-command.ts';
import { startSite } from '../../harness/site.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

const site = await startSite({
  '/sign-in'(_, response) {
    response.setHeader('set-cookie', 'remember_me=cookie-of-ann; HttpOnly; Max-Age=86400');
    return '<input type="file" id="file">';
  },
  '/account'({ headers }, response) {
    response.setHeader('cache-control', 'no-store');
    return `<p>${headers.cookie}</p>`;
  },
});
const settings = { browser: { headless_mode: true } };
const hub = await startHub({ sites: [site], settings });
afterAll(() => Promise.all([hub.close(), site.close()]));

const agent = await hub.connect();
await agent.ok('browser_navigate', { url: site.url('/sign-in') });
const { id } = (await hub.api('GET', '/api/browsers/default')).json;
const profile = join(hub.dataDir, 'browsers', id, 'profile');
const sleep = () => agent.ok('browser_control', { action: 'stop' });

const filesWith = (text, folder = hub.dataDir) =>
  spawnSync('grep', ['-rlaF', text, folder], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);

async function backUp(...more) {
  const file = join(temporaryFolder(), 'backup');
  const env = { WHEELHOUSE_DATABASE_URL: hub.services.settings.database_url };
  expect(await runCommand(['backup', file, '--data-dir', hub.dataDir, ...more], env)).toMatchObject({ code: 0 });
  return file;
}

async function upload(text) {
  const { json: file } = await hub.api('POST', `/api/files?name=${text}.txt`, text);
  await agent.ok('browser_file_upload', { target: '#file', paths: [file.name] });
  expect(filesWith(`"${text}"`, profile)).toHaveLength(1);
  return () => hub.api('DELETE', `/api/files/${file.id}`);
}

test("an upload's staged copy is in no backup, and is removed when its file is deleted or the browser sleeps", async () => {
  const [deleteFirst, deleteSecond] = [await upload('payroll'), await upload('passport')];
  const listing = execFileSync('tar', ['-tzf', await backUp()], { encoding: 'utf8' });
  expect(listing).toContain('profile/Default/Preferences');
  expect(listing).not.toMatch(/payroll|passport/);
  await deleteFirst();
  expect(filesWith('"payroll"')).toEqual([]);
  expect(filesWith('"passport"', profile)).toHaveLength(1);
  await sleep();
  await deleteSecond();
  expect(filesWith('"passport"')).toEqual([]);
});

test("neither a cookie's value nor its name, which Chromium's own database shows, is in the data folder", async () => {
  expect(await agent.ok('browser_navigate', { url: site.url('/account') })).toContain('remember_me=cookie-of-ann');
  await sleep();
  expect([...filesWith('cookie-of-ann'), ...filesWith('remember_me')]).toEqual([]);
});

test("0.1.0's plain cookie copy still signs the browser in, and is then encrypted", async () => {
  const cookie = { name: 'old', value: 'cookie-of-bea', domain: '127.0.0.1', path: '/', session: true, expires: -1 };
  for (const name of ['wheelhouse-cookies.sealed', 'Default/Cookies']) rmSync(join(profile, name));
  const owner = lstatSync(profile);
  for (const [name, text] of [
    ['wheelhouse-cookies.json', JSON.stringify([cookie])],
    ['Default/Cookies', ''],
  ]) {
    writeFileSync(join(profile, name), text);
    execFileSync('chown', [`${owner.uid}:${owner.gid}`, join(profile, name)]);
  }
  expect(await agent.ok('browser_navigate', { url: site.url('/account') })).toContain('old=cookie-of-bea');
  expect(filesWith('cookie-of-bea', profile)).toEqual([]);
  expect(lstatSync(join(profile, 'Default/Cookies')).isSymbolicLink()).toBe(true);
  await sleep();
});

test("a proxy's password is encrypted in the store, and so is one that 0.1.0 left there", async () => {
  const dataDir = temporaryFolder();
  const first = await startHub({ sites: [site], dataDir });
  const { accounts, browsers, store } = first.services;
  const proxy = (password) => ({ proxy_server: `http://ann:${password}@127.0.0.1:${site.port}` });
  const create = async (options) =>
    (await browsers.create(await accounts.localCaller(), { persistent: true, options })).id;
  const ids = [await create(proxy('new-password')), await create({})];
  await store.db
    .updateTable('browsers')
    .set({ options: JSON.stringify(proxy('old-password')) })
    .where('id', '=', ids[1])
    .execute();
  expect([filesWith('new-password', dataDir), filesWith('old-password', dataDir).length > 0]).toEqual([[], true]);
  await first.close({ leaveRunning: true });

  const second = await startHub({ dataDir });
  onTestFinished(() => second.close());
  const options = await Promise.all(ids.map(async (each) => (await second.services.browsers.get(each)).options));
  expect(options).toEqual([proxy('new-password'), proxy('old-password')]);
  expect(filesWith('old-password', dataDir)).toEqual([]);
});

test('an encrypted backup is an age file, and restores only whole and with its passphrase', async () => {
  const folder = temporaryFolder();
  const passphraseFile = (name, content) => {
    writeFileSync(join(folder, name), content);
    return ['--passphrase-file', join(folder, name)];
  };
  const file = await backUp(...passphraseFile('plain', 'grüne Tür 7\n'));

  // age reads a passphrase only from a terminal, which `script` gives it.
  const inTerminal = (command) =>
    execFileSync('script', ['-qec', command, '/dev/null'], { input: 'grüne Tür 7\n', cwd: folder });
  inTerminal(`age --decrypt --output opened.tar.gz '${file}'`);
  expect(execFileSync('tar', ['-tzf', join(folder, 'opened.tar.gz')], { encoding: 'utf8' })).toContain('secret.key');

  const dataDir = join(folder, 'restored');
  const restore = (from, ...more) => runCommand(['restore', from, '--data-dir', dataDir, ...more]);
  const notepad = passphraseFile('notepad', '\ufeffgrüne Tür 7\r\n');
  writeFileSync(join(folder, 'cut'), readFileSync(file).subarray(0, -20));
  expect((await restore(file)).stderr).toContain('--passphrase-file');
  expect((await restore(file, ...passphraseFile('wrong', 'guess'))).stderr).toContain('not the passphrase');
  expect((await restore(join(folder, 'cut'), ...notepad)).stderr).toContain('is damaged');
  expect(await restore(file, ...notepad)).toMatchObject({ code: 0 });

  const restored = await startHub({ sites: [site], settings, dataDir });
  onTestFinished(() => restored.close());
  const returning = await restored.connect({ token: hub.token });
  expect(await returning.ok('browser_navigate', { url: site.url('/account') })).toContain('old=cookie-of-bea');
}, 180_000);

test('a key that is moved out of the data folder still opens it and is in no backup, and a wrong key is refused', async () => {
  const [dataDir, elsewhere] = [temporaryFolder(), temporaryFolder()];
  const keyFile = join(elsewhere, 'hub.key');
  const start = (secret_key_file) => startHub({ dataDir, settings: { secret_key_file } });
  const first = await start(undefined);
  const { headers } = await first.signIn();
  await first.close({ leaveRunning: true });

  await expect(start(keyFile)).rejects.toThrow('still holds its key');
  renameSync(join(dataDir, 'secret.key'), keyFile);
  const second = await start(keyFile);
  expect((await fetch(`${second.url}/api/me`, { headers })).status).toBe(200);
  const archive = join(elsewhere, 'backup.tar.gz');
  await runCommand(['backup', archive, '--data-dir', dataDir], { WHEELHOUSE_SECRET_KEY_FILE: keyFile });
  await second.close({ leaveRunning: true });
  const copy = join(elsewhere, 'copy');
  expect((await runCommand(['restore', archive, '--data-dir', copy])).stdout).toContain('key is not in this backup');
  expect(filesWith(readFileSync(keyFile, 'utf8').trim(), copy)).toEqual([]);

  writeFileSync(join(elsewhere, 'other.key'), 'k'.repeat(43));
  await expect(start(join(elsewhere, 'other.key'))).rejects.toThrow('is not the key');
  await expect(start(join(elsewhere, 'unmounted.key'))).rejects.toThrow('does not exist');
  await expect(start(undefined)).rejects.toThrow('does not exist');
  expect(existsSync(join(dataDir, 'secret.key'))).toBe(false);
});
