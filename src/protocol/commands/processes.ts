import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';

export const PARTS = ['display', 'window_manager', 'chromium', 'worker'] as const;
export const processNameSchema = z.enum(PARTS);
export type ProcessName = z.infer<typeof processNameSchema>;

export const sandboxProcessSchema = z.object({
  name: processNameSchema,
  /**
   * `stopped` was asked for; `restarting` follows a failure; `missing` is a process that should run and was not found.
   */
  state: z.enum(['starting', 'running', 'restarting', 'stopped', 'missing']),
  /** This and the two measures are filled in for admins only. The pid is the host's, where the runtime can tell. */
  pid: z.number().int().nullable(),
  restarts: z.number().int(),
  memory_bytes: z.number().nullable(),
  cpu_percent: z.number().nullable(),
  last_failure: z.string().max(2000).nullable(),
});
export type Part = z.infer<typeof sandboxProcessSchema>;

/** Resolves once Chromium can take calls, or says why it cannot. */
export const awaitReady = defineCommand({
  name: 'await_ready',
  /** The key to the profile's sealed files. It comes this way because a worker's spec lies on disk. */
  params: z.object({ profileKey: z.base64() }),
  result: z.object({}),
});

export const listSandboxProcesses = defineCommand({
  name: 'list_parts',
  /** Measuring memory and CPU takes a moment. */
  params: z.object({ measure: z.boolean() }),
  result: z.array(sandboxProcessSchema).max(PARTS.length),
  unmasked: true,
});

export const controlProcess = defineCommand({
  name: 'control_part',
  params: z.object({ part: processNameSchema.exclude(['worker']), action: z.enum(['stop', 'restart']) }),
  result: z.object({}),
});

/** Saves tabs and cookies and closes Chromium gracefully. The hub stops the sandbox afterwards. */
export const shutDown = defineCommand({ name: 'shut_down', params: z.object({}), result: z.object({}) });

export const processFailed = defineEvent({
  name: 'part_failed',
  data: z.object({ part: processNameSchema, reason: z.string().max(2000) }),
});
