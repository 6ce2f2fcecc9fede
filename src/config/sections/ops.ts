import { z } from 'zod';
import { SIGNALS, signalName } from '../../protocol/ops-link.ts';
import {
  duration,
  flag,
  listedName,
  listedWord,
  listOf,
  oneOf,
  refusing,
  size,
  text,
  timeout,
  whole,
} from '../values.ts';

const nameOrId = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), listedWord);
const deniedOption = refusing(listedWord, [[/=/, 'Name the option alone: what follows `=` is not compared']]);

export const consoleSchema = z
  .strictObject({
    mode: oneOf(['docker', 'local']).prefault('docker').describe('In a container, or beside the hub as its user'),
    container_name: text
      .regex(/^\w[\w.-]*$/, "Use a container's name or id")
      .optional()
      .describe('The container; required for `docker`'),
    path_console: text
      .optional()
      .describe('The program, such as `php bin/console`; required for `local`, else `/www/bin/console`'),
    allowed_commands: listOf(listedWord).prefault([]).describe('Full command names, or globs such as `debug:*`'),
    denied_options: listOf(deniedOption).prefault([]).describe('Arguments to refuse, such as `--force` or `--env*`'),
    list_command: text
      .prefault('list --format=json')
      .describe("Prints the console's commands, as Symfony's JSON or one name a line; `none` if nothing does"),
    working_directory: text.optional().describe('Where commands run'),
    container_user: nameOrId.optional().describe("The user inside the container, in place of the image's"),
    docker_host: text.optional().describe("The engine's `unix://` address, in place of `DOCKER_HOST`"),
    environment: z.record(z.string(), z.coerce.string()).prefault({}).describe('Variables that commands get'),
    timeout: timeout.prefault('40s').describe('A command that runs longer is killed'),
    max_output: size.prefault('24KB').describe('Output kept from one command: its start and its end'),
    fail_on_stderr: flag.prefault(true).describe('Anything on stderr marks the result as an error'),
  })
  .superRefine((target, context) => {
    const required = target.mode === 'docker' ? 'container_name' : 'path_console';
    if (target[required]) return;
    context.addIssue({ code: 'custom', path: [required], message: `Required in ${target.mode} mode` });
  })
  .transform((target) => ({ ...target, path_console: target.path_console ?? '/www/bin/console' }));

const serviceSchema = z.strictObject({
  manager: oneOf(['system', 'user']).prefault('system').describe("The system's systemd, or the user's own"),
  allowed_units: listOf(listedWord).prefault([]).describe('Unit names, or globs such as `myapp-*`'),
  restarts_per_minute: whole(1, 10_000).prefault(1).describe('Restarts of one unit'),
  settle_time: duration.prefault('1s').describe('How long a started unit must stay up to count as started'),
  log_lines: whole(0, 200).prefault(20).describe('Log lines in a status'),
});

const processSchema = z.strictObject({
  allowed_users: listOf(nameOrId).prefault([]).describe('Users, by name or id, whose processes are in reach'),
  allowed_names: listOf(listedName)
    .prefault([])
    .describe('Process names or globs that are in reach, whoever runs them'),
  deny_pids: listOf(whole(1, 2 ** 31))
    .prefault([1])
    .describe('Processes that are never signalled'),
  allowed_signals: listOf(z.preprocess(signalName, z.enum(SIGNALS)))
    .prefault(['TERM'])
    .describe('Signals that may be sent'),
  signals_per_minute: whole(1, 10_000).prefault(10).describe('Signals, from all callers together'),
});

export const toolsSection = z.strictObject({
  console: z
    .record(z.string().regex(/^[\w-]{1,100}$/, 'Use letters, digits, - and _'), consoleSchema)
    .prefault({})
    .describe('Consoles, by name'),
  service: serviceSchema.prefault({}),
  process: processSchema.prefault({}),
  alert_after_failures: whole(2, 10_000).prefault(5).describe("One account's failed ops calls that raise an alert"),
  alert_window: timeout.prefault('5m').describe('The time in which those failures count, and between alerts'),
});

export const opsAgentSection = z.strictObject({
  socket: text.prefault('/run/wheelhouse-ops/agent.sock').describe('Where the ops agent listens'),
  hub_user: nameOrId.optional().describe("Who may reach the socket, by name or id; the agent's own user if empty"),
});

export type ToolsSettings = z.output<typeof toolsSection>;
export type ConsoleSettings = z.output<typeof consoleSchema>;
export type ServiceSettings = ToolsSettings['service'];
export type ProcessSettings = ToolsSettings['process'];

/** All that the ops agent reads. */
export interface OpsSettings {
  tools: ToolsSettings;
  ops_agent: z.output<typeof opsAgentSection>;
}
