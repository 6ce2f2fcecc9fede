import { WheelhouseError } from '../base/errors.ts';
import type { ConsoleSettings } from '../config/sections/ops.ts';
import type { ConsoleCommand, ConsoleResult } from '../protocol/ops-link.ts';
import type { AgentLink } from './agent-link.ts';
import { isListed } from './allowlist.ts';
import { allowCommand } from './console/command-rules.ts';
import { consoleOutOfTime } from './console/console.ts';
import type { Machine } from './machine.ts';
import { type CallBounds, timeForWork, withTimeLimit } from './time-limit.ts';

/** A console as the hub reaches it: by itself when it is local, and through the ops agent when it is in a container. */
export interface ReachedConsole {
  name: string;
  settings: ConsoleSettings;
  list(): Promise<ConsoleCommand[]>;
  check(command: string): Promise<void>;
  run(command: string): Promise<ConsoleResult>;
}

/** The name may be left out when there is just one console. */
export function onlyConsole(names: readonly string[]): string {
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

export function reachConsole(machine: Machine, agent: AgentLink, name: string, bounds: CallBounds): ReachedConsole {
  const own = machine.console(name);
  const { settings } = own;
  if (settings.mode === 'local') {
    const inTime = <T>(work: (signal: AbortSignal) => Promise<T>) =>
      withTimeLimit(bounds.signal, timeForWork(bounds), consoleOutOfTime, work);
    return {
      name,
      settings,
      list: () => inTime(own.list),
      check: (command) => inTime((signal) => own.check(command, signal)),
      run: (command) => inTime((signal) => own.run(command, signal)),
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
      allowCommand(settings, command);
      await agent.ask('check_console', { console: name, command }, bounds);
    },
    run: (command) => agent.ask('run_console', { console: name, command }, bounds),
  };
}
