import { WheelhouseError } from '../../base/errors.ts';
import { type ConsoleSettings, consoleSchema } from '../../config/sections/ops.ts';

/** @public scripts/inspect.js imports it from the built files. */
export const CONSOLE_VARIABLES: Record<string, string> = {
  mode: 'EXECUTION_MODE',
  container_name: 'CONTAINER_NAME',
  path_console: 'PATH_CONSOLE',
  allowed_commands: 'ALLOWED_COMMANDS',
  list_command: 'LIST_COMMAND',
  timeout: 'COMMAND_TIMEOUT',
  max_output: 'MAX_OUTPUT',
  fail_on_stderr: 'FAIL_ON_STDERR',
};

/** The console that `console-mcp` serves. Whoever starts it chose to expose it, so all is allowed unless narrowed. */
export function standaloneSettings(env: NodeJS.ProcessEnv): ConsoleSettings {
  const given = Object.entries(CONSOLE_VARIABLES).flatMap(([key, name]) =>
    env[name]?.trim() ? [[key, env[name]]] : [],
  );
  // An allowlist that is set but empty allows nothing, as everywhere. With none, an abbreviation gets around nothing.
  const unnarrowed = env.ALLOWED_COMMANDS === undefined ? { allowed_commands: ['*'], list_command: 'none' } : {};
  const { data, error } = consoleSchema.safeParse({ ...unnarrowed, ...Object.fromEntries(given) });
  if (!data) {
    const faults = error.issues.map(({ path, message }) => `${CONSOLE_VARIABLES[String(path[0])]}: ${message}.`);
    throw new WheelhouseError('invalid_argument', faults.join('\n'), {
      next: 'For example: EXECUTION_MODE=local PATH_CONSOLE="php bin/console" wheelhouse console-mcp',
    });
  }
  const inherited = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  return data.mode === 'local' ? { ...data, environment: Object.fromEntries(inherited) } : data;
}
