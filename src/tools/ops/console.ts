import { createHash } from 'node:crypto';
import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { printable, shorten } from '../../base/text.ts';
import { COMMAND_HINT, parseCommand } from '../../ops/console/command-line.ts';
import { describeResult } from '../../ops/console/console.ts';
import { createConsoleClient, defaultConsoleName } from '../../ops/consoles.ts';
import { maskText } from '../../ops/mask-secrets.ts';
import type { ConsoleListing } from '../../protocol/ops-replies.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { admitChange, CHANGE_SERVICES } from './change.ts';
import { fitReply } from './fit-reply.ts';

const consoleName = z.string().min(1).max(100).optional();

const shown = (command: string) => printable(maskText(shorten(command, 4000)));

/** What a command printed before it broke off belongs in the prose of the failure too. */
function showOutput(error: unknown): never {
  const output = error instanceof WheelhouseError && error.details.output;
  throw output ? error.withDetails({ notices: [`Output so far:\n${output}`] }) : error;
}

function reach(name: string, context: ToolContext<'ops'>) {
  const { machine, agent } = context.services.ops;
  return createConsoleClient(machine, agent, name, context);
}

export const executeConsoleCommand = defineTool({
  name: 'execute_console_command',
  description:
    "Run an allowed command of an application's console (Symfony, artisan, manage.py). Returns stdout and stderr together, and the exit code.",
  input: {
    command: z.string().describe(COMMAND_HINT),
    console: consoleName.describe('Needed when there are several'),
  },
  access: { effect: 'destroy', services: CHANGE_SERVICES },
  policy: {
    checks: 'target',
    intent: ({ command }) => ({ sentence: shorten(`Run ${shown(command)}`, 1000) }),
    resetTimeoutOnApproval: true,
  },
  audit: {
    // The command may hold a secret, so it is journalled masked.
    arguments: ['console'],
  },
  async run({ command, console: given }, context) {
    const [name] = parseCommand(command);
    const target = reach(given ?? defaultConsoleName(context.services.ops.machine.consoleNames), context);
    await target.check(command).catch(showOutput);
    await admitChange(context, {
      tool: 'execute_console_command',
      intent: {
        sentence: shorten(`Run ${shown(command)} in the console ${target.name}`, 1000),
        target: {
          name: shorten(name, 1000),
          role: 'command',
          fingerprint: createHash('sha256').update(`${target.name} ${command}`).digest('hex'),
        },
      },
      details: { console: target.name, command: shown(command) },
      needsAgent: target.settings.mode === 'docker',
    });
    const result = await target.run(command).catch(showOutput);
    context.note({ exit_code: result.exit_code });
    return describeResult(target.settings, result);
  },
});

export const listConsoleCommands = defineTool({
  name: 'list_console_commands',
  description: 'List the console commands that are allowed, with their usage.',
  input: { console: consoleName.describe('Every console unless given') },
  format: 'json',
  access: { effect: 'read', services: ['ops'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'List console commands' }) },
  audit: { arguments: ['console'] },
  async run({ console: given }, context) {
    const consoles = given ? [given] : context.services.ops.machine.consoleNames;
    const failures: ConsoleListing['failures'] = [];
    const lists = consoles.map(async (name) => {
      try {
        return (await reach(name, context).list()).map((command) => ({ ...command, console: name }));
      } catch (error) {
        // One broken application does not hide the others.
        if (consoles.length === 1 || !(error instanceof WheelhouseError)) throw error;
        failures.push({ console: name, error_code: error.code, message: error.message });
        return [];
      }
    });
    const all = (await Promise.all(lists)).flat();
    const whole = fitReply(all, context).length === all.length;
    // A long list gives up its usage lines before it gives up any name.
    const commands = whole
      ? all
      : fitReply(
          all.map(({ name, console }) => ({ name, console })),
          context,
        );
    const listing: ConsoleListing = { consoles, commands, total_count: all.length };
    if (failures.length > 0) listing.failures = failures;
    if (!whole) listing.note = 'Usage is left out for room. Name one console, or run a command with --help.';
    return { json: { success: true, ...listing } };
  },
});
