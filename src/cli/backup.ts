import { resolve } from 'node:path';
import type { Command } from 'commander';
import { addCommand, type CommonOptions, print } from './command.ts';

interface BackupOptions extends CommonOptions {
  encrypt?: boolean;
  passphraseFile?: string;
}

export function addBackup(program: Command): void {
  addCommand(program, {
    usage: 'backup <file>',
    description: 'write the store, keys, settings, files and profiles as one archive, also while the hub runs',
    example: 'backup wheelhouse-backup.tar.gz',
    json: true,
  })
    .option('--encrypt', 'encrypt it with a passphrase, in the age format; a name that ends in .age does so too')
    .option('--passphrase-file <file>', 'encrypt it with the first line of this file, and do not ask')
    .action(async (name: string, options: BackupOptions) => {
      const { loadSettings } = await import('../config/load.ts');
      const { locate } = await import('../config/locate.ts');
      const { backUp } = await import('../upkeep/backup/backup.ts');
      const { withExistingStore } = await import('./existing-store.ts');
      const { readPassphrase } = await import('./passphrase.ts');
      const file = resolve(name);
      const encrypted = Boolean(options.encrypt) || options.passphraseFile !== undefined || /\.age$/i.test(file);
      const passphrase = encrypted ? await readPassphrase(options.passphraseFile, { confirm: true }) : undefined;
      const { bytes, warnings } = await withExistingStore(options, (store) =>
        backUp({ store, ...locate(options) }, file, passphrase),
      );
      const { runtime, secret_key_file } = loadSettings(options);
      if (runtime !== 'local') {
        warnings.push(
          `Profiles are not in this backup: the ${runtime} runtime keeps them in volumes. They hold the logins, so back them up too.`,
        );
      }
      if (secret_key_file) {
        warnings.push(`A restore also needs the key in ${secret_key_file}, so keep a copy of that apart.`);
      }
      print(options, { file, bytes, encrypted, warnings }, [
        ...warnings,
        `Wrote ${file} (${(bytes / 1024 ** 2).toFixed(1)} MB).`,
        encrypted
          ? 'It is encrypted. Without its passphrase, nobody can restore it.'
          : 'It is not encrypted, and holds logins and secrets. Keep it as you would a password, or use --encrypt.',
      ]);
    });

  addCommand(program, {
    usage: 'restore <file>',
    description: 'fill a new data folder from a backup; one that holds data is refused',
    example: 'restore wheelhouse-backup.tar.gz --data-dir /srv/wheelhouse',
    json: true,
  })
    .option('--passphrase-file <file>', 'open an encrypted backup with the first line of this file, and do not ask')
    .action(async (name: string, options: BackupOptions) => {
      const { loadSettings } = await import('../config/load.ts');
      const { restore } = await import('../upkeep/backup/restore.ts');
      const { data_dir: dataDir, database_url } = loadSettings(options);
      const { readPassphrase } = await import('./passphrase.ts');
      const askPassphrase = () => readPassphrase(options.passphraseFile, { confirm: false });
      const { createdAt, warnings } = await restore(resolve(name), dataDir, database_url, askPassphrase);
      print(options, { data_dir: dataDir, created_at: createdAt, warnings }, [
        ...warnings,
        `Restored the backup of ${new Date(createdAt).toISOString()} into ${dataDir}${database_url ? ' and PostgreSQL' : ''}.`,
        'Tokens and accounts are as they were then: revoke again any that you have revoked since.',
      ]);
    });
}
