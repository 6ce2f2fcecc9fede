import { resolve } from 'node:path';
import type { Command } from 'commander';
import { addCommand, type CommonOptions, print } from './command.ts';

export function addBackup(program: Command): void {
  addCommand(program, {
    usage: 'backup <file>',
    description: 'write the store, keys, settings, files and profiles as one archive, also while the hub runs',
    example: 'backup wheelhouse-backup.tar.gz',
    json: true,
  }).action(async (name: string, options: CommonOptions) => {
    const { loadSettings, locate } = await import('../config/load.ts');
    const { backUp } = await import('../upkeep/backup/backup.ts');
    const { withExistingStore } = await import('./existing-store.ts');
    const file = resolve(name);
    const { bytes, warnings } = await withExistingStore(options, (store) =>
      backUp({ store, ...locate(options) }, file),
    );
    const { runtime } = loadSettings(options);
    if (runtime !== 'local') {
      warnings.push(
        `Profiles are not in this backup: the ${runtime} runtime keeps them in volumes. They hold the logins, so back them up too.`,
      );
    }
    print(options, { file, bytes, warnings }, [
      ...warnings,
      `Wrote ${file} (${(bytes / 1024 ** 2).toFixed(1)} MB).`,
      `It holds ${runtime === 'local' ? "every browser's logins and " : ''}the key to every stored secret. Keep it as you would a password.`,
    ]);
  });

  addCommand(program, {
    usage: 'restore <file>',
    description: 'fill a new data folder from a backup; one that holds data is refused',
    example: 'restore wheelhouse-backup.tar.gz --data-dir /srv/wheelhouse',
    json: true,
  }).action(async (name: string, options: CommonOptions) => {
    const { loadSettings } = await import('../config/load.ts');
    const { restore } = await import('../upkeep/backup/restore.ts');
    const { data_dir: dataDir, database_url } = loadSettings(options);
    const { createdAt, warnings } = await restore(resolve(name), dataDir, database_url);
    print(options, { data_dir: dataDir, created_at: createdAt, warnings }, [
      ...warnings,
      `Restored the backup of ${new Date(createdAt).toISOString()} into ${dataDir}${database_url ? ' and PostgreSQL' : ''}.`,
      'Tokens and accounts are as they were then: revoke again any that you have revoked since.',
    ]);
  });
}
