import { Command, CommanderError } from 'commander';
import { messageOf, WheelhouseError } from '../base/errors.ts';
import { VERSION } from '../base/installation.ts';
import { printable } from '../base/text.ts';

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const known = error instanceof WheelhouseError ? error : undefined;
  const lines = [...messageOf(error).split('\n'), ...(known?.next?.split('\n') ?? [])];
  console.error(lines.map(printable).join('\n'));
  return known?.code === 'invalid_argument' ? 2 : 1;
}

/** Runs the command line, with the commands that these functions add. */
export async function runProgram(commands: ((program: Command) => void)[]): Promise<void> {
  const program = new Command('wheelhouse')
    .description('Real, isolated browsers for AI agents over MCP, with a person able to watch and take the wheel')
    .version(VERSION)
    .showHelpAfterError('Add --help to see how this command is used.')
    .exitOverride();
  for (const add of commands) add(program);
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
}
