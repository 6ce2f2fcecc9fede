import { z } from 'zod';
import { MAX_ROUTINE_STEPS, routineNameSchema, routineSchema, valuesSchema } from '../routine.ts';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

const READER = { role: 'viewer', capability: 'routines' } as const;
const WRITER = { role: 'operator', capability: 'routines' } as const;

const yamlSchema = z.string().min(1).max(2_000_000);
const browserIdSchema = z.string().min(1).max(100);

const routineSummarySchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullable(),
  params: routineSchema.shape.params.unwrap(),
  step_count: z.number(),
  /** Counts its saves, from 1. */
  revision: z.number(),
  /** The browser in which its steps were first done, if it was saved from one. */
  browser_id: z.string().nullable(),
  created_at: z.number(),
  updated_at: z.number(),
});
export type RoutineSummary = z.infer<typeof routineSummarySchema>;

const routineViewSchema = routineSummarySchema.extend({
  routine: routineSchema,
  /** Each step in plain words. */
  sentences: z.array(z.string()),
  yaml: z.string(),
});
export type RoutineView = z.infer<typeof routineViewSchema>;

const recentStepSchema = z.object({
  id: z.number(),
  at: z.number(),
  sentence: z.string(),
  /** The journal entry of its call or takeover. Several steps may share one. */
  entry_id: z.number().nullable(),
  actor_kind: z.enum(['agent', 'person']),
  /** The token's name, or the person's. */
  actor_name: z.string(),
  /** True if it opens an address, and so is a good first step. */
  navigates: z.boolean(),
  /** What it typed, chose or opened, and the words that picked its row: what could become a parameter. */
  values: z.array(z.string()),
});
export type RecentStepView = z.infer<typeof recentStepSchema>;

/**
 * - `queued`: another run is using the tab
 * - `paused`: it waits for a person, and goes on by itself
 * - `stopped`: it cannot go on until it is resumed
 * - `failed`: it has ended, with rows that failed or are unknown
 */
const runStateSchema = z.enum(['queued', 'running', 'paused', 'stopped', 'succeeded', 'failed', 'cancelled']);
export type RunState = z.infer<typeof runStateSchema>;

/** `running` is also the status of the row at which a run has paused or stopped. `unknown` was cut off midway. */
const rowStatusSchema = z.enum(['pending', 'running', 'succeeded', 'failed', 'unknown']);
export type RowStatus = z.infer<typeof rowStatusSchema>;

export const runNoticeSchema = z.object({
  /** An error code. */
  code: z.string(),
  /** For a person. It may quote the page. */
  message: z.string(),
  row: z.number().optional(),
  /** From 1. */
  step: z.number().optional(),
  /** The approval, question or handoff that the run waits for. */
  request_id: z.string().optional(),
});
export type RunNotice = z.infer<typeof runNoticeSchema>;

const runViewSchema = z.object({
  id: z.string(),
  routine: z.string(),
  state: runStateSchema,
  browser_id: z.string(),
  /** The token's name, or the person's. */
  started_by: z.string(),
  /** The name of the rows file, if it has one. */
  rows_file: z.string().nullable(),
  total: z.number(),
  counts: z.record(rowStatusSchema, z.number()),
  step_count: z.number(),
  /** The row and the step that it has reached, from 1. */
  at: z.object({ row: z.number(), step: z.number() }).nullable(),
  /** Why it is paused or has stopped. */
  notice: runNoticeSchema.nullable(),
  /** The results of a run with rows, in the browser's files. It is written whenever the run stops or ends. */
  results_file: z.object({ id: z.string(), name: z.string() }).nullable(),
  /** Its part of the browser's timeline. */
  first_entry_id: z.number().nullable(),
  last_entry_id: z.number().nullable(),
  created_at: z.number(),
  ended_at: z.number().nullable(),
});
export type RunView = z.infer<typeof runViewSchema>;

export const outputSchema = z.object({
  /** Such as `step_5`. */
  name: z.string(),
  /** What the step read. It is the page's text. */
  value: z.unknown().optional(),
  /** What it downloaded or saved: names in the browser's files. */
  files: z.array(z.string()).optional(),
});
export type Output = z.infer<typeof outputSchema>;

const rowViewSchema = z.object({
  /** From 1. */
  number: z.number(),
  status: rowStatusSchema,
  /** Without passwords. */
  params: z.record(z.string(), z.string()),
  outputs: z.array(outputSchema),
  error: runNoticeSchema.nullable(),
  first_entry_id: z.number().nullable(),
  last_entry_id: z.number().nullable(),
  started_at: z.number().nullable(),
  ended_at: z.number().nullable(),
});
export type RowView = z.infer<typeof rowViewSchema>;

export const listRoutines = defineEndpoint({
  method: 'GET',
  path: '/api/routines',
  summary: "List one's routines, newest first",
  access: READER,
  query: pageQuerySchema,
  response: pageSchema(routineSummarySchema),
});

export const getRoutine = defineEndpoint({
  method: 'GET',
  path: '/api/routines/:name',
  summary: 'Show a routine as data, in plain words and as YAML',
  access: READER,
  response: routineViewSchema,
});

export const exportPlaywrightTest = defineEndpoint({
  method: 'GET',
  path: '/api/routines/:name/playwright-test',
  summary: 'Write a routine as a .spec.ts file for @playwright/test',
  access: READER,
  response: z.object({ source: z.string() }),
});

export const putRoutine = defineEndpoint({
  method: 'PUT',
  path: '/api/routines/:name',
  summary: 'Add or replace a routine from its YAML. The name in the path goes before the one in the file',
  access: WRITER,
  body: z.strictObject({
    yaml: yamlSchema,
    /** The revision that was edited, or 0 for a new routine. If the stored one is another, nothing is replaced. */
    revision: z.number().int().min(0).optional(),
  }),
  response: routineViewSchema,
});

export const deleteRoutine = defineEndpoint({
  method: 'DELETE',
  path: '/api/routines/:name',
  summary: 'Delete a routine. Its past runs stay',
  access: WRITER,
  response: doneSchema,
});

export const listRecentSteps = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/steps',
  summary: "List a browser's recent steps, by agents and people, oldest first",
  access: { role: 'operator', person: true },
  response: z.object({ items: z.array(recentStepSchema) }),
});

export const saveRoutine = defineEndpoint({
  method: 'POST',
  path: '/api/routines',
  summary: "Save some of a browser's recent steps as a new routine",
  access: { role: 'operator', person: true },
  body: z.strictObject({
    name: routineNameSchema,
    description: z.string().max(1000).optional(),
    browser_id: browserIdSchema,
    step_ids: z.array(z.number().int()).min(1).max(MAX_ROUTINE_STEPS),
    /** Each parameter, with the value that it had in those steps. */
    params: valuesSchema.optional(),
    /** If true, a routine of that name is replaced. */
    replace: z.boolean().optional(),
  }),
  response: routineViewSchema,
});

export const startRun = defineEndpoint({
  method: 'POST',
  path: '/api/routine-runs',
  summary: 'Start a run, and answer at once',
  access: WRITER,
  body: z.strictObject({
    /** A saved routine. Or give `yaml`, to run one without saving it. */
    name: z.string().min(1).max(100).optional(),
    yaml: yamlSchema.optional(),
    browser_id: browserIdSchema.optional(),
    /** With `rows`, the values that all rows share. */
    params: valuesSchema.optional(),
    /** The name of a CSV or JSON file: one in the browser's files, unless `rows_base64` has its bytes. */
    rows: z.string().min(1).max(1000).optional(),
    rows_base64: z.base64().optional(),
    /** For a file that is not UTF-8 and has no byte-order mark. */
    encoding: z.string().max(40).optional(),
  }),
  response: runViewSchema,
});

export const listRuns = defineEndpoint({
  method: 'GET',
  path: '/api/routine-runs',
  summary: "List one's runs, newest first",
  access: READER,
  query: pageQuerySchema.extend({ routine: z.string().max(100).optional() }),
  response: pageSchema(runViewSchema),
});

export const getRun = defineEndpoint({
  method: 'GET',
  path: '/api/routine-runs/:id',
  summary: "Show a run's state and progress",
  access: READER,
  response: runViewSchema,
});

export const listRunRows = defineEndpoint({
  method: 'GET',
  path: '/api/routine-runs/:id/rows',
  summary: "List a run's rows in order, each with its status and outputs",
  access: READER,
  query: pageQuerySchema.extend({ status: rowStatusSchema.optional() }),
  response: pageSchema(rowViewSchema),
});

export const cancelRun = defineEndpoint({
  method: 'POST',
  path: '/api/routine-runs/:id/cancel',
  summary: 'Cancel a run before its next step. It can be resumed',
  access: WRITER,
  response: runViewSchema,
});

export const resumeRun = defineEndpoint({
  method: 'POST',
  path: '/api/routine-runs/:id/resume',
  summary: 'Go on with a run that has stopped or was cancelled, and answer at once',
  access: WRITER,
  body: z.strictObject({
    /** The step to go on from. By default that is told from what was done by hand since the stop. */
    from: z.number().int().min(1).optional(),
    /** If true, what was done by hand goes into the routine. */
    keep: z.boolean().optional(),
    /** If true, the row at which the run stopped counts as failed, and the run goes on with the next. */
    skip: z.boolean().optional(),
    /** Passwords, if the run no longer has them. */
    params: valuesSchema.optional(),
  }),
  response: runViewSchema,
});

export const judgeRow = defineEndpoint({
  method: 'POST',
  path: '/api/routine-runs/:id/rows/:number/verdict',
  summary: 'Say what became of a row that is unknown or has failed. With `pending`, a resume runs it again',
  access: { role: 'operator', person: true },
  body: z.strictObject({ status: z.enum(['succeeded', 'failed', 'pending']) }),
  response: runViewSchema,
});
