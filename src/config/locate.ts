// Every shell command loads this, so neither it nor what it imports may load zod or yaml.
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { fileVariables } from './env-file.ts';
import { processVariables, type Variable } from './variables.ts';

export const SETTINGS_FILE = 'wheelhouse.yaml';

export interface Locations {
  dataDir?: string;
  config?: string;
  /** The folder whose `.env` is read, and that relative paths start from. The working folder unless given. */
  cwd?: string;
}

function defaultDataDir(env: NodeJS.ProcessEnv): string {
  if (env.XDG_DATA_HOME && isAbsolute(env.XDG_DATA_HOME)) return join(env.XDG_DATA_HOME, 'wheelhouse');
  if (process.getuid?.() === 0) return '/var/lib/wheelhouse';
  return join(env.HOME || homedir(), '.local/share/wheelhouse');
}

/** Where the data folder and the settings file are, with the variables that apply, weakest first. */
export function locate({ dataDir, config, cwd = '.' }: Locations, env: NodeJS.ProcessEnv = process.env) {
  // No shell expands a `~` that comes from a file or from an MCP client's arguments.
  const absolute = (path: string) =>
    resolve(
      cwd,
      path.trim().replace(/^~(?=\/|$)/, () => env.HOME || homedir()),
    );
  const lookUp = (among: Variable[], name: string) => among.findLast((variable) => variable.name === name)?.value;

  const nearby = [...fileVariables(resolve(cwd, '.env')), ...processVariables(env)];
  const folder = absolute(dataDir || lookUp(nearby, 'WHEELHOUSE_DATA_DIR') || defaultDataDir(env));
  const variables = folder === resolve(cwd) ? nearby : [...fileVariables(join(folder, '.env')), ...nearby];
  const named = config || lookUp(variables, 'WHEELHOUSE_CONFIG');
  return {
    dataDir: folder,
    settingsFile: named ? absolute(named) : join(folder, SETTINGS_FILE),
    settingsFileIsNamed: Boolean(named),
    variables,
  };
}
