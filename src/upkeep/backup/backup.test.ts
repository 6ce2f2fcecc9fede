import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { createAccounts } from '../../accounts/accounts.ts';
import { createLogger } from '../../base/logger.ts';
import { loadSettings } from '../../config/load.ts';
import { createJournal } from '../../journal/journal.ts';
import { createRunRecords } from '../../routines/run-records.ts';
import { createSavedRoutines } from '../../routines/saved-routines.ts';
import { openStore } from '../../store/open-store.ts';
import { backUp } from './backup.ts';
import { copyProfile } from './profile-copy.ts';
import { restore } from './restore.ts';

const PROFILE = 'browsers/br_1/profile';

function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), content);
  }
}

const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => !fs.lstatSync(join(folder, name)).isDirectory() && !name.startsWith('wheelhouse.db'))
    .sort();

async function open(dataDir) {
  const settings = loadSettings({ dataDir, cwd: dataDir }, {}, {});
  const store = await openStore(settings);
  onTestFinished(() => store.close());
  const journal = createJournal(store);
  const logger = createLogger('silent');
  return {
    store,
    journal,
    accounts: createAccounts({ store, settings, journal, logger, publicUrl: 'http://localhost' }),
  };
}

async function dataFolder(files = {}) {
  const dataDir = temporaryFolder();
  write(dataDir, files);
  const parts = await open(dataDir);
  const source = { store: parts.store, dataDir, settingsFile: join(dataDir, 'wheelhouse.yaml') };
  const file = join(temporaryFolder(), 'backup.tar.gz');
  return { ...parts, dataDir, file, backUp: () => backUp(source, file) };
}

async function archiveOf(entries) {
  const archive = pack();
  for (const [header, content = ''] of entries) archive.entry(header, content);
  archive.finalize();
  const file = join(temporaryFolder(), 'made.tar.gz');
  fs.writeFileSync(file, gzipSync(await buffer(archive)));
  return file;
}

const manifestOf = (store, format = 1) => [
  { name: 'backup.json' },
  JSON.stringify({ format, version: '0', created_at: 1, store }),
];

test('routines and runs are restored, and no row that was still open can run a second time', async () => {
  const source = await dataFolder();
  const caller = await source.accounts.localCaller();
  const definition = { version: 1, name: 'back', params: {}, steps: [{ action: 'back', result: {} }] };
  await createSavedRoutines(source.store).put(caller, definition);
  const records = createRunRecords(source.store, randomBytes(32));
  const by = { account_id: caller.account.id, caller_kind: 'person', credential_id: 'local', started_by: 'owner' };
  const run = { id: 'run_1', routine: 'back', definition, browser_id: 'br_1', seat: 'local', total: 2, ...by };
  await records.insert({ ...run, state: 'running', lease: 'held', renewed_at: 1, created_at: 1 }, [{}, {}]);
  await records.changeRow({ run_id: 'run_1', number: 1 }, ['pending'], { status: 'succeeded' });
  await source.backUp();

  const dataDir = temporaryFolder();
  await restore(source.file, dataDir);
  const { store } = await open(dataDir);
  expect((await createSavedRoutines(store).get(caller.account.id, 'back')).routine).toEqual(definition);
  const restored = createRunRecords(store, randomBytes(32));
  expect(await restored.get('run_1')).toMatchObject({ state: 'failed', lease: null });
  expect((await restored.rows('run_1', { limit: 9 })).items).toMatchObject([
    { status: 'succeeded' },
    { status: 'unknown' },
  ]);
});

test('a restored folder has the same rows, keys, settings, blobs and profiles, and no running state', async () => {
  const kept = {
    '.env': 'WHEELHOUSE_LOG_LEVEL=warn',
    'blobs/files/br_1/big': randomBytes(3_000_000),
    [`${PROFILE}/Default/${'ü'.repeat(90)}`]: 'long name',
    [`${PROFILE}/Default/empty`]: '',
    'wheelhouse.yaml': 'port: 1234',
  };
  const passing = ['blobs/.unfinished/x', 'browsers/br_1/sandbox.json', `${PROFILE}/Default/Cache/x`, 'hub.json'];
  const old = await dataFolder({ ...kept, ...Object.fromEntries(passing.map((name) => [name, 'x'])) });
  const { account } = await old.accounts.localCaller();
  const { token } = await old.accounts.tokens.create({ account, name: 'agent' });
  await old.store.db.transaction().execute(async (db) => {
    const journal = createJournal({ ...old.store, db });
    for (let n = 0; n < 450; n++) await journal.record({ kind: 'call', action: 'a', summary: `${n}'"\n\u2028😀` });
  });

  expect((await old.backUp()).warnings).toEqual([]);
  expect(fs.statSync(old.file).mode & 0o777).toBe(0o600);
  expect(execFileSync('tar', ['-tzf', old.file], { encoding: 'utf8' })).toContain('store/journal.jsonl\n');
  expect(fs.readdirSync(old.dataDir).filter((name) => name.startsWith('.backup'))).toEqual([]);

  const dataDir = join(temporaryFolder(), 'new');
  await restore(old.file, dataDir);
  expect(filesIn(dataDir)).toEqual([...Object.keys(kept), 'secret.key'].sort());
  for (const name of filesIn(dataDir)) {
    expect(fs.readFileSync(join(dataDir, name)).equals(fs.readFileSync(join(old.dataDir, name))), name).toBe(true);
    expect(fs.statSync(join(dataDir, name)).mode & 0o077).toBe(0);
  }
  const restored = await open(dataDir);
  const [newest, ...rest] = (await restored.journal.list({}, { limit: 500 })).items;
  expect(newest.action).toBe('backup.restored');
  expect(rest).toEqual((await old.journal.list({}, { limit: 500 })).items);
  const caller = await restored.accounts.identify(new Headers({ authorization: `Bearer ${token}` }));
  expect(caller.account).toEqual(account);
});

test('links, pipes and huge sparse files in a profile are left out', async () => {
  const outside = temporaryFolder();
  write(outside, { secret: 'of the host' });
  const old = await dataFolder({ [`${PROFILE}/plain`]: 'x', [`${PROFILE}/holes`]: '' });
  const profile = join(old.dataDir, PROFILE);
  fs.symlinkSync(outside, join(profile, 'folder'));
  fs.symlinkSync(join(outside, 'secret'), join(profile, 'file'));
  fs.truncateSync(join(profile, 'holes'), 50 * 1024 ** 3);
  execFileSync('mkfifo', [join(profile, 'pipe')]);

  expect((await old.backUp()).warnings).toEqual([expect.stringContaining(`${PROFILE}/holes`)]);
  const listed = execFileSync('tar', ['-tzf', old.file], { encoding: 'utf8' }).split('\n');
  expect(listed.filter((name) => /profile\/./.test(name))).toEqual([`${PROFILE}/plain`]);
});

test('a profile that changes during the copy is copied as it was at one moment', async () => {
  const [source, target] = [temporaryFolder(), join(temporaryFolder(), 'copy')];
  write(source, { a: 'old', gone: 'old', z: 'old' });
  let finished = false;
  const copied = copyProfile(source, target).finally(() => {
    finished = true;
  });
  while (!finished && !fs.existsSync(join(target, 'gone'))) await new Promise(setImmediate);
  write(source, { a: 'newer', z: 'newer' });
  fs.rmSync(join(source, 'gone'));

  expect(await copied).toEqual({ settled: true, skipped: [] });
  expect(filesIn(target).map((name) => fs.readFileSync(join(target, name), 'utf8'))).toEqual(['newer', 'newer']);
});

test('neither backup nor restore overwrites anything', async () => {
  const old = await dataFolder({ 'wheelhouse.yaml': 'port: 1' });
  await old.backUp();
  await expect(old.backUp()).rejects.toThrow(/exists already/);
  await expect(restore(old.file, old.dataDir)).rejects.toThrow(/already holds data: secret.key, wheelhouse.db/);

  const dataDir = temporaryFolder();
  write(dataDir, { 'wheelhouse.yaml': 'port: 2' });
  expect((await restore(old.file, dataDir)).warnings).toEqual([expect.stringContaining('Kept the wheelhouse.yaml')]);
  expect(fs.readFileSync(join(dataDir, 'wheelhouse.yaml'), 'utf8')).toBe('port: 2');
});

test('a backup from before later migrations is loaded and then upgraded', async () => {
  const row = {
    id: 7,
    at: 1,
    kind: 'call',
    action: 'a',
    summary: 's',
    outcome: 'ok',
    actor_kind: 'system',
    details: '{}',
  };
  const file = await archiveOf([
    manifestOf({ migrations: ['002-journal'], tables: [{ name: 'journal', rows: 1 }] }),
    [{ name: 'store/journal.jsonl' }, JSON.stringify(row)],
    [{ name: 'browsers/br_1/sandbox.json' }, '{"pid":1}'],
  ]);
  const dataDir = temporaryFolder();
  await restore(file, dataDir);
  expect(filesIn(dataDir)).toEqual([]);
  const { journal, accounts } = await open(dataDir);
  expect((await journal.list({}, { limit: 5 })).items.map(({ id }) => id)).toEqual([8, 7]);
  expect(await accounts.ensureOwner()).toEqual({ created: true });
});

async function altered(change) {
  const old = await dataFolder({ 'blobs/big': randomBytes(200_000) });
  await old.backUp();
  fs.writeFileSync(old.file, change(fs.readFileSync(old.file)));
  return old.file;
}

test.each([
  ['a cut-off file', () => altered((bytes) => bytes.subarray(0, 100_000)), /damaged.*end of file/],
  ['a changed byte', () => altered((bytes) => bytes.fill(bytes[100_000] ^ 1, 100_000, 100_001)), /damaged/],
  ['text', () => altered(() => 'hello'), /not a Wheelhouse backup/],
  ['another archive', () => archiveOf([[{ name: 'readme' }, 'x']]), /no backup.json/],
  ['a name with ..', () => archiveOf([[{ name: '../../../escaped' }, 'x']]), /leads out/],
  ['an absolute name', (parent) => archiveOf([[{ name: join(parent, 'escaped') }, 'x']]), /leads out/],
  ['a link', (parent) => archiveOf([[{ name: 'blobs', type: 'symlink', linkname: parent }]]), /neither a file/],
  ['a newer format', () => archiveOf([manifestOf({}, 2)]), /newer Wheelhouse/],
  ['a newer store', () => archiveOf([manifestOf({ migrations: ['999-later'], tables: [] })]), /newer Wheelhouse/],
  [
    'missing rows',
    () =>
      archiveOf([
        manifestOf({ migrations: ['002-journal'], tables: [{ name: 'journal', rows: 2 }] }),
        [{ name: 'store/journal.jsonl' }],
      ]),
    /0 of 2 rows/,
  ],
])('restoring %s says why not, and writes nothing', async (_, make, message) => {
  const parent = temporaryFolder();
  await expect(restore(await make(parent), join(parent, 'data'))).rejects.toThrow(message);
  expect(fs.readdirSync(parent, { recursive: true })).toEqual(['data']);
});
