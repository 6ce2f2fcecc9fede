import { spawn } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connectSqlite } from '../../src/store/sqlite.ts';
import { temporaryFolder } from '../harness/temporary.ts';

const INSTALLED_DATABASE = '/var/lib/dbconfig-common/sqlite3/redmine/instances/default/redmine_default';

/** Debian's Redmine on a copy of its new database. It is ended when the running test ends. */
export async function startRedmine({ user, password }) {
  const path = join(temporaryFolder(), 'redmine.db');
  copyFileSync(INSTALLED_DATABASE, path);
  const env = {
    PATH: process.env.PATH,
    RAILS_ENV: 'production',
    RAILS_SERVE_STATIC_FILES: '1',
    DATABASE_URL: `sqlite3:${path}?timeout=10000`,
    TEST_USER: user,
    TEST_PASSWORD: password,
  };
  const server = spawn('ruby', [join(import.meta.dirname, 'serve.rb')], { cwd: '/usr/share/redmine', env });
  onTestFinished(() => void server.kill('SIGKILL'));
  let errors = '';
  server.stderr.on('data', (chunk) => {
    errors += chunk;
  });
  const port = await new Promise((resolve, reject) => {
    server.stdout.on('data', (chunk) => resolve(/port (\d+)/.exec(chunk)?.[1]));
    server.on('error', reject).on('exit', () => reject(new Error(`Redmine did not start:\n${errors}`)));
  });
  const database = await connectSqlite(path);
  database.exec('PRAGMA busy_timeout = 10000');
  onTestFinished(() => database.close());

  return {
    host: `127.0.0.1:${port}`,
    url: (address) => `http://127.0.0.1:${port}${address}`,
    issues: () =>
      database
        .prepare(`select issues.id, subject, description, enumerations.name as priority
          from issues join enumerations on enumerations.id = priority_id order by issues.id`)
        .all([]),
  };
}
