import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stagedSchema } from './files.ts';

/** How many entries each list of a report has at most. */
export const MAX_LISTED = 3;
export const MAX_TEXT = 2000;

const text = z.string().max(2 * MAX_TEXT);
const ms = z.number();
const few = <Item extends z.ZodType>(item: Item) => z.array(item).max(MAX_LISTED);

/** One that has left the page has no ref, and its tag as `role`. `node` is Chromium's id for it. */
const elementSchema = z.object({ role: text, name: text, ref: text.optional(), node: z.number().optional() });
export type MeasuredElement = z.infer<typeof elementSchema>;

/** Lines and columns count from 1. */
const functionSchema = z.object({ name: text, url: text, line: z.number(), column: z.number() });
export type MeasuredFunction = z.infer<typeof functionSchema>;

const loadSchema = z.object({
  url: text,
  /** The page changed its address and content without a new document. */
  inPage: z.boolean(),
  fcpMs: ms.optional(),
  lcp: z
    .object({
      ms,
      element: elementSchema,
      url: text.optional(),
      phases: z
        .object({ firstByteMs: ms, loadDelayMs: ms.optional(), loadMs: ms.optional(), renderDelayMs: ms })
        .optional(),
      lazy: z.boolean(),
      /** The image is not named in the HTML, so the browser found it late. */
      undiscoverable: z.boolean(),
    })
    .optional(),
  blocking: z.object({ count: z.number(), slowest: few(z.object({ url: text, ms, bytes: z.number() })) }),
});

const shiftsSchema = z.object({
  score: z.number(),
  moved: few(z.object({ element: elementSchema, x: z.number(), y: z.number() })),
  causes: few(z.object({ kind: z.enum(['image', 'font', 'iframe', 'animation']), url: text.optional() })),
});

const interactionSchema = z.object({
  kind: z.enum(['pointer', 'key']),
  ms,
  element: elementSchema.optional(),
  inputDelayMs: ms,
  handlersMs: ms,
  paintDelayMs: ms,
});

/** The long tasks that have one cause. */
const longTaskGroupSchema = z.object({
  count: z.number(),
  ms,
  work: z.enum(['script', 'layout', 'parsing', 'painting', 'garbage', 'other']),
  /** The function that took the most time, and the outermost one that led to it. */
  culprit: functionSchema.optional(),
  entry: functionSchema.optional(),
});

const reportSchema = z.object({
  /** The last page that was opened during the recording. */
  load: loadSchema.optional(),
  shifts: shiftsSchema,
  interaction: interactionSchema.optional(),
  longTasks: z.object({ count: z.number(), ms, worst: few(longTaskGroupSchema) }),
  /** Another tab ran in the page's process, so work that could be either's was left out. */
  sharedProcess: z.boolean(),
});
export type PerformanceReport = z.infer<typeof reportSchema>;

const startSchema = {
  params: z.object({ id: z.string(), useCache: z.boolean() }),
  result: z.object({ url: z.string(), isFormAnswer: z.boolean() }),
};
const recording = z.object({ id: z.string() });

/** A caller with no tab of its own gets the one that its next step will use, which differs for a step that opens a page. */
export const startBeforeOpening = defineCommand({ name: 'performance.start_before_opening', ...startSchema });
export const startInPage = defineCommand({ name: 'performance.start_in_page', ...startSchema });

export const awaitQuiet = defineCommand({
  name: 'performance.await_quiet',
  params: recording,
  result: z.object({ quiet: z.boolean() }),
  leavesPagesAlone: true,
});

export const finishRecording = defineCommand({
  name: 'performance.finish',
  params: recording.extend({ compress: z.boolean() }),
  /** `cut`: the trace's buffer filled up before the end. */
  result: z.object({ url: z.string(), report: reportSchema, cut: z.boolean(), trace: stagedSchema }),
});

export const discardRecording = defineCommand({
  name: 'performance.discard',
  params: recording,
  result: z.object({}),
  leavesPagesAlone: true,
});
