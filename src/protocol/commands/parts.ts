import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';

export const PARTS = ['display', 'window_manager', 'chromium', 'worker'] as const;
export const partNameSchema = z.enum(PARTS);
export type PartName = z.infer<typeof partNameSchema>;

export const partSchema = z.object({
  name: partNameSchema,
  /** `stopped` was asked for; `restarting` follows a failure; `missing` is a part that ought to run and is not seen. */
  state: z.enum(['starting', 'running', 'restarting', 'stopped', 'missing']),
  /** This and the two measures are filled in for admins only. The pid is the host's, where the runtime can tell. */
  pid: z.number().int().nullable(),
  restarts: z.number().int(),
  memory_bytes: z.number().nullable(),
  cpu_percent: z.number().nullable(),
  last_failure: z.string().max(2000).nullable(),
});
export type Part = z.infer<typeof partSchema>;

/** Resolves once Chromium can take calls, or says why it cannot. */
export const awaitReady = defineCommand({
  name: 'await_ready',
  /** The key to the profile's sealed files. It comes this way because a worker's spec lies on disk. */
  params: z.object({ profileKey: z.base64() }),
  result: z.object({}),
});

export const listParts = defineCommand({
  name: 'list_parts',
  /** Measuring memory and CPU takes a moment. */
  params: z.object({ measure: z.boolean() }),
  result: z.array(partSchema).max(PARTS.length),
  unmasked: true,
});

export const controlPart = defineCommand({
  name: 'control_part',
  params: z.object({ part: partNameSchema.exclude(['worker']), action: z.enum(['stop', 'restart']) }),
  result: z.object({}),
});

/** Saves tabs and cookies and closes Chromium in order. The hub ends the sandbox afterwards. */
export const shutDown = defineCommand({ name: 'shut_down', params: z.object({}), result: z.object({}) });

export const partFailed = defineEvent({
  name: 'part_failed',
  data: z.object({ part: partNameSchema, reason: z.string().max(2000) }),
});
