import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { openStore } from '../store/open-store.ts';
import {
  checkAppArmor,
  checkDataFolder,
  checkDisk,
  checkFonts,
  checkOcr,
  checkPort,
  checkStore,
} from './machine-checks.ts';

const failsWith = (fix) => ({ ok: false, fix: expect.stringMatching(fix) });

test('names the packages of just the fonts and programs that are missing', () => {
  const config = join(temporaryFolder(), 'fonts.conf');
  const cache = `<cachedir>${temporaryFolder()}</cachedir>`;
  writeFileSync(config, `<fontconfig><dir>/usr/share/fonts/truetype/liberation</dir>${cache}</fontconfig>`);
  expect(checkFonts({ ...process.env, FONTCONFIG_FILE: config })).toMatchObject(
    failsWith(/fontconfig fonts-noto-cjk fonts-noto-color-emoji/),
  );
  expect(checkOcr({ PATH: temporaryFolder() })).toMatchObject(failsWith(/tesseract-ocr/));
});

test('checks the data folder and its disk, and creates nothing', async () => {
  const folder = temporaryFolder();
  const unmade = join(folder, 'a/b');
  expect([checkDataFolder(unmade).ok, checkDisk(unmade, 1).ok, (await checkStore({ data_dir: unmade })).ok]).toEqual([
    true,
    true,
    true,
  ]);
  expect(readdirSync(folder)).toEqual([]);
  expect(checkDisk(folder, 2 ** 60)).toMatchObject(failsWith(/Free at least/));
  writeFileSync(join(folder, 'a'), '');
  expect(checkDataFolder(unmade)).toMatchObject(failsWith(/--data-dir/));
  chmodSync(folder, 0o777);
  expect(checkDataFolder(folder)).toMatchObject(failsWith(/chmod 700/));
});

test('tells an intact store from a newer and from a damaged one', async () => {
  const settings = { data_dir: temporaryFolder() };
  const file = join(settings.data_dir, 'wheelhouse.db');
  await (await openStore(settings)).close();
  const whole = readFileSync(file);
  expect(await checkStore(settings)).toMatchObject({ ok: true });

  const store = await openStore(settings);
  await store.db.insertInto('migrations').values({ name: '999-later', applied_at: 1 }).execute();
  await store.close();
  expect(await checkStore(settings)).toMatchObject(failsWith(/Upgrade/));

  settings.data_dir = temporaryFolder();
  writeFileSync(join(settings.data_dir, 'wheelhouse.db'), whole.fill(0xff, 4 * 4096, 5 * 4096));
  expect(await checkStore(settings)).toMatchObject(failsWith(/wheelhouse restore/));
});

test('notices a port in use', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const check = await checkPort({ host: '127.0.0.1', port: server.address().port });
  server.close();
  expect(check).toMatchObject(failsWith(/another port/));
});

test('suggests the script that adds an AppArmor profile only if AppArmor restricts user namespaces', () => {
  const limit = join(temporaryFolder(), 'limit');
  expect(checkAppArmor(limit)).toEqual([]);
  writeFileSync(limit, '1\n');
  expect(checkAppArmor(limit)).toMatchObject([failsWith(/^sudo sh '.*deploy\/allow-user-namespaces.sh'$/)]);
});
