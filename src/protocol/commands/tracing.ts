import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stagedSchema } from './files.ts';

export const TRACE_LIMITS = { bytes: 100 * 1024 ** 2, minutes: 60, requests: 5000, messages: 10_000 };

export const TRACE_ENDINGS = ['stopped', 'size', 'time', 'disk'] as const;
export type TraceEnding = (typeof TRACE_ENDINGS)[number];

export const startTracing = defineCommand({
  name: 'tracing.start',
  params: z.object({}),
  result: z.object({}),
  leavesPagesAlone: true,
});

/** Ends the recording and stages it. It is kept until `discardTrace`, so a save that fails can be tried again. */
export const stopTracing = defineCommand({
  name: 'tracing.stop',
  params: z.object({}),
  result: stagedSchema.extend({
    ending: z.enum(TRACE_ENDINGS),
    actions: z.number(),
    requests: z.number(),
    messages: z.number(),
    /** Some of it was of sites that policy does not let the caller read. */
    withheld: z.boolean(),
    /** Requests or console messages came faster or in greater numbers than a trace takes. */
    dropped: z.boolean(),
  }),
  leavesPagesAlone: true,
});

export const discardTrace = defineCommand({
  name: 'tracing.discard',
  params: z.object({}),
  result: z.object({}),
  leavesPagesAlone: true,
});
