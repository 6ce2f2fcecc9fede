import { WheelhouseError } from '../base/errors.ts';
import type { ConsoleSettings } from '../config/sections/ops.ts';
import type { ConsoleCommand, ConsoleResult } from '../protocol/ops-link.ts';
import type { AgentLink } from './agent-link.ts';
import { isListed } from './allowlist.ts';
import { checkCommand } from './console/command-rules.ts';
import { consoleTimeoutError } from './console/console.ts';
import type { Machine } from './machine.ts';
import { type CallDeadline, withTimeLimit, workTimeoutMs } from './time-limit.ts';

/** Runs a local console directly, and one in a container through the ops agent. */
export interface ConsoleClient {
  name: string;
  settings: ConsoleSettings;
  list(): Promise<ConsoleCommand[]>;
  check(command: string): Promise<void>;
  run(command: string): Promise<ConsoleResult>;
}

/** The name may be left out when there is just one console. */
export function defaultConsoleName(names: readonly string[]): string {
  const [name] = names;
  if (name === undefined) {
    throw new WheelhouseError('permission_denied', 'No console is configured, so no command is allowed.', {
      next: 'An admin can add one under tools.console.',
    });
  }
  if (names.length === 1) return name;
  throw new WheelhouseError('invalid_argument', 'There is more than one console.', {
    next: `Pass console: ${names.join(', ')}.`,
  });
}

export function createConsoleClient(
  machine: Machine,
  agent: AgentLink,
  name: string,
  bounds: CallDeadline,
): ConsoleClient {
  const own = machine.console(name);
  const { settings } = own;
  if (settings.mode === 'local') {
    const withDeadline = <T>(work: (signal: AbortSignal) => Promise<T>) =>
      withTimeLimit(bounds.signal, workTimeoutMs(bounds), consoleTimeoutError, work);
    return {
      name,
      settings,
      list: () => withDeadline(own.list),
      check: (command) => withDeadline((signal) => own.check(command, signal)),
      run: (command) => withDeadline((signal) => own.run(command, signal)),
    };
  }

  return {
    name,
    settings,
    async list() {
      const { commands } = await agent.ask('list_console', { console: name }, bounds);
      return commands.filter((command) => isListed(settings.allowed_commands, command.name));
    },
    async check(command) {
      checkCommand(settings, command);
      await agent.ask('check_console', { console: name, command }, bounds);
    },
    run: (command) => agent.ask('run_console', { console: name, command }, bounds),
  };
}
