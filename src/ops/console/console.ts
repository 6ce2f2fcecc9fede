import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { ConsoleSettings } from '../../config/sections/ops.ts';
import type { ConsoleCommand, ConsoleResult } from '../../protocol/ops-link.ts';
import { isListed } from '../allowlist.ts';
import { withTimeLimit } from '../time-limit.ts';
import { splitWords } from './command-line.ts';
import { parseCommandList } from './command-list.ts';
import { checkCommand, requireFullName } from './command-rules.ts';
import { createDockerRunner } from './docker-runner.ts';
import { createLocalRunner } from './local-runner.ts';
import { createOutput } from './output.ts';
import type { Runner } from './runner.ts';

export interface AppConsole {
  settings: ConsoleSettings;
  /** The allowed commands. */
  list(signal: AbortSignal): Promise<ConsoleCommand[]>;
  /** Throws unless the command may run. */
  check(command: string, signal: AbortSignal): Promise<void>;
  /** Checks the command, and runs it. */
  run(command: string, signal: AbortSignal): Promise<ConsoleResult>;
}

const LIST_LIFETIME_MS = 60_000;
const MAX_LIST_CHARACTERS = 16 * 1024 * 1024;

export function consoleTimeoutError(): WheelhouseError {
  return new WheelhouseError('timeout', "The call's time ran out, and the command was killed.", {
    next: 'Give it less to do, or raise limits.call_timeout.',
  });
}

function runnerFor(settings: ConsoleSettings): Runner {
  return settings.mode === 'docker' ? createDockerRunner(settings) : createLocalRunner(settings);
}

/** Throws unless `name` may run. While the application is too broken to list its commands, exact entries still run. */
async function checkName(
  settings: ConsoleSettings,
  name: string,
  list: () => Promise<ConsoleCommand[]>,
): Promise<void> {
  const exact = settings.allowed_commands.includes(name);
  if (settings.list_command === 'none' || (exact && name.startsWith('-'))) return;
  const commands = await list().catch((error) => {
    if (exact && error instanceof WheelhouseError && error.code === 'failed_precondition') return [{ name }];
    throw error;
  });
  requireFullName(
    name,
    commands.map((command) => command.name),
  );
}

export function createConsole(settings: ConsoleSettings, runner: Runner = runnerFor(settings)): AppConsole {
  let remembered: { commands: ConsoleCommand[]; until: number } | undefined;

  function start(args: string[], onOutput: Parameters<Runner>[1], outer: AbortSignal): Promise<number> {
    const timeoutError = () =>
      new WheelhouseError('timeout', `The command ran past its ${settings.timeout / 1000} s, and was killed.`, {
        next: "Give it less to do, or raise the console's timeout.",
        details: { limit_ms: settings.timeout },
      });
    const argv = [...splitWords(settings.path_console), ...args];
    return withTimeLimit(outer, settings.timeout, timeoutError, (signal) => runner(argv, onOutput, signal));
  }

  async function list(signal: AbortSignal): Promise<ConsoleCommand[]> {
    if (settings.list_command === 'none') return settings.allowed_commands.map((name) => ({ name }));
    const streams = { stdout: createOutput(MAX_LIST_CHARACTERS), stderr: createOutput(1000) };
    const code = await start(
      splitWords(settings.list_command),
      (name, chunk) => streams[name].add(name, chunk),
      signal,
    );
    const all = code === 0 ? parseCommandList(streams.stdout.text()) : undefined;
    if (!all) {
      throw new WheelhouseError('failed_precondition', `The console did not list its commands (exit code ${code}).`, {
        next: 'Fix the application, or set list_command. Commands that are allowed by their exact name still run.',
        details: { output: shorten((streams.stderr.text() || streams.stdout.text()).trim(), 1000) },
      });
    }
    const commands = all.filter(({ name }) => isListed(settings.allowed_commands, name));
    remembered = { commands, until: Date.now() + LIST_LIFETIME_MS };
    return commands;
  }

  async function check(command: string, signal: AbortSignal): Promise<void> {
    const [name] = checkCommand(settings, command);
    // Listing boots the application. A name that is not remembered may be new, and so is looked up afresh.
    if (remembered && remembered.until > Date.now() && remembered.commands.some((known) => known.name === name)) return;
    await checkName(settings, name, () => list(signal));
  }

  async function run(command: string, signal: AbortSignal): Promise<ConsoleResult> {
    await check(command, signal);
    const output = createOutput(settings.max_output);
    try {
      const exit_code = await start(checkCommand(settings, command), output.add, signal);
      return { output: output.text(), exit_code, wrote_to_stderr: output.wroteToStderr() };
    } catch (error) {
      const sofar = output.text();
      throw error instanceof WheelhouseError && sofar ? error.withDetails({ output: sofar }) : error;
    }
  }

  return { settings, list, check, run };
}

/** The text of a reply, and whether the command failed. */
export function describeResult(settings: ConsoleSettings, result: ConsoleResult): { text: string; failed: boolean } {
  const complained = result.exit_code === 0 && settings.fail_on_stderr && result.wrote_to_stderr;
  const ending = `Exit code: ${result.exit_code}${complained ? ' (the command wrote to stderr)' : ''}`;
  return {
    text: `${result.output.trimEnd() || '(no output)'}\n\n${ending}`,
    failed: result.exit_code !== 0 || complained,
  };
}
