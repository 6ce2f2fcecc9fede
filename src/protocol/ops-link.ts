import { z } from 'zod';
import { failureSchema } from './failure.ts';

/** Raised whenever a hub and an ops agent of different releases would misunderstand each other. */
export const OPS_LINK_VERSION = 1;

export const MAX_OPS_REQUEST_BYTES = 64 * 1024;
export const MAX_OPS_REPLY_BYTES = 32 * 1024 * 1024;

export const UNIT_ACTIONS = ['start', 'stop', 'restart', 'reload'] as const;
export type UnitAction = (typeof UNIT_ACTIONS)[number];

export const SIGNALS = ['TERM', 'HUP', 'INT', 'QUIT', 'KILL', 'USR1', 'USR2', 'STOP', 'CONT', 'WINCH'] as const;
export type Signal = (typeof SIGNALS)[number];

/** `sigterm`, `SIGTERM` and `TERM` are one signal. */
export function signalName(value: unknown): unknown {
  return typeof value === 'string' ? value.trim().toUpperCase().replace(/^SIG/, '') : value;
}

/** Positive, because 0 and negative numbers signal whole groups. */
export const pidSchema = z
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

const consoleResultSchema = z.object({
  /** stdout and stderr, in the order in which they came. */
  output: z.string(),
  exit_code: z.number(),
  wrote_to_stderr: z.boolean(),
});
export type ConsoleResult = z.infer<typeof consoleResultSchema>;

const consoleCommandSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  usage: z.string().optional(),
});
export type ConsoleCommand = z.infer<typeof consoleCommandSchema>;

/** Everything that the ops agent can be asked. It takes names only; paths and containers come from its own settings. */
export const OPERATIONS = {
  run_job: {
    params: z.strictObject({ unit: z.string(), action: z.enum(UNIT_ACTIONS) }),
    result: z.object({ succeeded: z.boolean() }),
  },
  set_enabled: {
    params: z.strictObject({ unit: z.string(), enabled: z.boolean() }),
    result: z.object({}),
  },
  send_signal: {
    params: z.strictObject({ pid: pidSchema, start_time: z.number(), signal: z.enum(SIGNALS) }),
    result: z.object({}),
  },
  check_console: {
    params: z.strictObject({ console: z.string(), command: z.string() }),
    result: z.object({}),
  },
  run_console: {
    params: z.strictObject({ console: z.string(), command: z.string() }),
    result: consoleResultSchema,
  },
  list_console: {
    params: z.strictObject({ console: z.string() }),
    result: z.object({ commands: z.array(consoleCommandSchema) }),
  },
} as const;

export type Operation = keyof typeof OPERATIONS;
export type OperationParams<Name extends Operation> = z.infer<(typeof OPERATIONS)[Name]['params']>;
export type OperationResult<Name extends Operation> = z.infer<(typeof OPERATIONS)[Name]['result']>;

/** A connection carries one request and its reply. Closing it early cancels the request. */
export const opsRequestSchema = z.object({
  version: z.number(),
  operation: z.string().max(100),
  params: z.unknown(),
  /** Can only add to the processes that the agent protects, so it need not be trusted. */
  hub_pid: pidSchema,
  timeout_ms: z.number().min(0).max(86_400_000),
});
export type OpsRequest = z.infer<typeof opsRequestSchema>;

export const opsReplySchema = z.union([z.object({ failure: failureSchema }), z.object({ result: z.unknown() })]);
export type OpsReply = z.infer<typeof opsReplySchema>;
