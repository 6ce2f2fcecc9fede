import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';
import type { ConsoleSettings } from '../../config/sections/ops.ts';
import { isListed } from '../allowlist.ts';
import { parseCommand } from './command-line.ts';

const LIST_THEM = 'list_console_commands shows what is allowed.';

/** Parses a command and checks all that the settings alone can tell. Returns its argument vector. */
export function checkCommand(settings: ConsoleSettings, command: string): [string, ...string[]] {
  const argv = parseCommand(command);
  const [name, ...args] = argv;
  const details = { command: shorten(name, 100) };
  // An option in front would hide the real name behind it, from this list and from policy.
  if (name.startsWith('-') && args.length > 0) {
    throw new WheelhouseError('invalid_argument', 'The command starts with an option.', {
      next: "Put the command's name first and its options after it.",
    });
  }
  if (!isListed(settings.allowed_commands, name)) {
    throw new WheelhouseError('permission_denied', `The command ${details.command} is not allowed.`, {
      next: `Use a command's full name. Allowed: ${shorten(settings.allowed_commands.join(', '), 500) || 'none'}.`,
      details,
    });
  }
  const denied = args.map((word) => word.replace(/=.*/s, '')).find((word) => isListed(settings.denied_options, word));
  if (denied !== undefined) {
    throw new WheelhouseError('permission_denied', `The argument ${shorten(denied, 100)} is not allowed.`, {
      next: 'Run the command without it.',
      details,
    });
  }
  return argv;
}

/**
 * A console runs `a:w` as `app:wipe`, and `app:*` lets through `app:w`, which may be short for `application:wipe`.
 * So the name must be one that the console itself lists.
 */
export function requireFullName(name: string, allowedNames: readonly string[]): void {
  if (allowedNames.includes(name)) return;
  const guess = nearest(name, allowedNames);
  throw new WheelhouseError('permission_denied', `${shorten(name, 100)} is not the full name of an allowed command.`, {
    next: `Abbreviations and aliases are refused. ${guess ? `Did you mean ${guess}?` : LIST_THEM}`,
    details: { command: shorten(name, 100) },
  });
}
