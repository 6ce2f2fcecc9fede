import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { systemCodeOf } from '../base/errors.ts';
import { addCommand, type CommonOptions } from './command.ts';

interface AuditOptions extends CommonOptions {
  kind?: string;
  action?: string;
  outcome?: string;
  user?: string;
  browser?: string;
  since?: string;
  until?: string;
  limit?: string;
  format: 'jsonl' | 'csv';
}

export function addAudit(program: Command): void {
  addCommand(program, {
    usage: 'audit',
    description: 'print the journal as JSON lines, newest first',
    example: 'audit --since 24h --outcome failed',
    json: true,
  })
    .option('--kind <kind>', 'one kind of entry, such as call, browser, blocked or account')
    .option('--action <name>', 'one tool or event, such as browser_click or token.revoked, or a word such as click')
    .option('--outcome <outcome>', 'an error code, ok, or failed for all but ok')
    .option('--user <name>', "one account's entries")
    .option('--browser <name>', "one browser's entries")
    .option('--since <time>', 'from this long ago, such as 24h, or from a date or time in ISO 8601')
    .option('--until <time>', 'up to then')
    .option('--limit <count>', 'at most this many')
    .addOption(
      new Option('--format <format>', 'what to print').choices(['jsonl', 'csv']).default('jsonl').conflicts('json'),
    )
    .action(async (options: AuditOptions) => {
      const { parseAuditFlags } = await import('../upkeep/audit-flags.ts');
      const { exportAuditLog } = await import('../upkeep/audit-export.ts');
      const { createJournal } = await import('../journal/journal.ts');
      const { withExistingStore } = await import('./existing-store.ts');
      const { limit, ...filter } = parseAuditFlags(options);
      await withExistingStore(options, (store) =>
        pipeline(exportAuditLog(createJournal(store), filter, options.format, limit), process.stdout, { end: false }),
      ).catch((error) => {
        // The reader, such as `head`, has had enough.
        if (systemCodeOf(error) !== 'EPIPE') throw error;
      });
    });
}
