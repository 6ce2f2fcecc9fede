import type { Command } from 'commander';
import { printable } from '../base/text.ts';

export interface CommonOptions {
  dataDir?: string;
  config?: string;
  json?: boolean;
}

interface CommandDefinition {
  /** The name with its arguments, such as `add <name>`. */
  usage: string;
  description: string;
  /** What follows `wheelhouse` on a command line that works. */
  example: string;
  /** The command prints data, and so takes `--json`. */
  json?: boolean;
}

/** Adds a command with the options and help that every command has. */
export function addCommand(parent: Command, { usage, description, example, json }: CommandDefinition): Command {
  const command = parent
    .command(usage)
    .description(description)
    .option('--data-dir <folder>', 'where the store, profiles and files live')
    .option('--config <file>', 'the settings file (default: wheelhouse.yaml in the data folder)')
    .addHelpText('after', `\nExample:\n  wheelhouse ${example}`);
  return json ? command.option('--json', 'print JSON') : command;
}

/** Prints `data` as JSON when asked, and otherwise the lines for a person, with control characters made harmless. */
export function print(options: CommonOptions, data: unknown, lines: string[]): void {
  console.log((options.json ? [JSON.stringify(data)] : lines).map(printable).join('\n'));
}

export function table(header: string[], rows: string[][]): string[] {
  const all = [header, ...rows.map((row) => row.map(printable))];
  const widths = header.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0)));
  return all.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
