import { randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { createSealedFiles } from './sealed-files.ts';

function unlockedFiles(profile, key = randomBytes(32)) {
  const files = createSealedFiles(profile);
  files.unlock(key);
  return files;
}

test('a file opens only with its own key and under its own name', () => {
  const profile = temporaryFolder();
  const key = randomBytes(32);
  unlockedFiles(profile, key).write('cookies', 'session=grüße');
  const path = join(profile, 'wheelhouse-cookies.sealed');
  expect(readFileSync(path, 'utf8')).not.toContain('session');
  expect(unlockedFiles(profile, key).read('cookies')).toBe('session=grüße');
  expect(unlockedFiles(profile, key).read('tabs')).toBeUndefined();
  expect(() => unlockedFiles(profile).read('cookies')).toThrow();
  copyFileSync(path, join(profile, 'wheelhouse-tabs.sealed'));
  expect(() => unlockedFiles(profile, key).read('tabs')).toThrow();
});

test("0.1.0's plain file is read, and the first write removes it", () => {
  const profile = temporaryFolder();
  writeFileSync(join(profile, 'wheelhouse-cookies.json'), '[1]');
  const files = unlockedFiles(profile);
  expect(files.read('cookies')).toBe('[1]');
  files.write('cookies', '[2]');
  expect(readdirSync(profile)).toEqual(['wheelhouse-cookies.sealed']);
  expect(files.read('cookies')).toBe('[2]');
});

test('nothing is written before the key has arrived', () => {
  const profile = temporaryFolder();
  expect(() => createSealedFiles(profile).write('cookies', '[]')).toThrow('key');
  expect(readdirSync(profile)).toEqual([]);
});

test('a version that cannot be written goes to the reserved file, and is read until a later one is written', () => {
  const [profile, key] = [temporaryFolder(), randomBytes(32)];
  const write = (text) => unlockedFiles(profile, key).write('cookies', text, { reserve: true });
  const read = () => unlockedFiles(profile, key).read('cookies');
  write('first');
  const obstacle = join(profile, 'wheelhouse-cookies.sealed.new');
  mkdirSync(obstacle);
  write('a long second');
  write('third');
  expect(() => write('x'.repeat(300_000))).toThrow('EISDIR');
  expect(read()).toBe('third');
  rmdirSync(obstacle);
  write('fourth');
  expect(read()).toBe('fourth');
});
