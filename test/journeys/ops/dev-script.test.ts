import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { isRunning } from '../../harness/processes.ts';
import { temporaryFolder } from '../../harness/temporary.ts';

// A project of one file, whose build copies it and whose command records what was built.
const PROJECT = {
  'package.json': '{ "type": "module" }',
  'src/part/a.ts': 'first',
  'scripts/setup.js': "import './build.js';",
  'scripts/build.js': "import { cpSync } from 'node:fs'; cpSync('src/part/a.ts', 'built');",
  'bin/wheelhouse.js': `import { readFileSync, writeFileSync } from 'node:fs';
    writeFileSync('running', [process.argv[2], readFileSync('built'), process.pid].join(' '));
    setTimeout(() => {}, 150_000);`,
};

test('npm run dev rebuilds and restarts on each save, including a save by rename', async () => {
  const cwd = temporaryFolder();
  for (const [path, text] of Object.entries(PROJECT)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  cpSync(join(PACKAGE_ROOT, 'scripts/dev.js'), join(cwd, 'scripts/dev.js'));
  const dev = spawn(process.execPath, ['scripts/dev.js', 'serve'], { cwd, stdio: 'ignore' });
  onTestFinished(() => void dev.kill());

  const record = join(cwd, 'running');
  async function pidRunning(text) {
    await expect.poll(() => existsSync(record) && readFileSync(record, 'utf8')).toMatch(`serve ${text} `);
    return Number(readFileSync(record, 'utf8').split(' ')[2]);
  }
  const pids = [await pidRunning('first')];
  for (const text of ['second', 'third']) {
    writeFileSync(join(cwd, 'draft'), text);
    renameSync(join(cwd, 'draft'), join(cwd, 'src/part/a.ts'));
    pids.push(await pidRunning(text));
  }
  expect(pids.slice(0, 2).map(isRunning)).toEqual([false, false]);
  dev.kill();
  await expect.poll(() => isRunning(pids[2])).toBe(false);
});
