import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DATA_FOLDERS = 'attic cache index locks log media media_attic media_meta meta pages tmp'.split(' ');

/** Debian's DokuWiki on loopback, for members only, with its settings and data in a folder of its own. */
export async function startDokuWiki({ user, password }) {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  for (const name of DATA_FOLDERS) mkdirSync(join(folder, 'data', name), { recursive: true });
  const settings = { title: 'Team wiki', savedir: join(folder, 'data'), useacl: 1, updatecheck: 0, dnslookups: 0 };
  const files = {
    'prepend.php': `<?php define('DOKU_CONF', '${folder}/');`,
    'local.php': `<?php ${Object.entries(settings)
      .map(([key, value]) => `$conf['${key}'] = '${value}';`)
      .join(' ')}`,
    'acl.auth.php': '* @ALL 0\n* @user 8\n',
    'users.auth.php': `${user}:${createHash('sha1').update(password).digest('hex')}:Wiki Tester:tester@example.com:user\n`,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);

  const ini = [`auto_prepend_file=${folder}/prepend.php`, `session.save_path=${folder}`, 'opcache.enable_cli=1'];
  const server = spawn(
    'php',
    [...ini.flatMap((line) => ['-d', line]), '-S', '127.0.0.1:0', '-t', '/usr/share/dokuwiki'],
    {
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const port = await new Promise((resolve, reject) => {
    server.stderr.on('data', (chunk) => {
      const [, found] = /127\.0\.0\.1:(\d+)\) started/.exec(chunk) ?? [];
      if (found) resolve(found);
    });
    server.on('error', reject).on('exit', () => reject(new Error('DokuWiki did not start. Run npm run setup.')));
  });

  return {
    url: (path) => `http://127.0.0.1:${port}${path}`,
    rules: [`127.0.0.1:${port}`],
    dataFolder: join(folder, 'data'),
    async close() {
      server.kill();
      await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
