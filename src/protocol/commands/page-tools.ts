import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { isNestedWithin, MAX_INPUT_LEVELS } from '../page-tool-input.ts';
import { stepSchema } from '../step.ts';
import { actionResultSchema } from './actions.ts';
import { pageFactsSchema } from './page-facts.ts';

const MAX_INPUT_CHARACTERS = 100_000;

export const pageToolInputSchema = z
  .record(z.string(), z.unknown())
  .refine(
    (input) => isNestedWithin(input, MAX_INPUT_LEVELS) && JSON.stringify(input).length <= MAX_INPUT_CHARACTERS,
    `Give at most ${MAX_INPUT_CHARACTERS} characters, nested at most ${MAX_INPUT_LEVELS} deep`,
  );

const listedToolSchema = z.object({
  /** As a caller names it: with `@HOST` in another site's frame, and `#2` if the name is taken. */
  name: z.string(),
  description: z.string(),
  /** As JSON. Absent if there was no room for it. */
  inputSchema: z.string().optional(),
  hints: z.array(z.enum(['read_only', 'consequential', 'submits_form', 'fills_form'])),
});
export type ListedPageTool = z.infer<typeof listedToolSchema>;

export const listPageTools = defineCommand({
  name: 'page_tools.list',
  params: z.object({}),
  result: pageFactsSchema.extend({ tools: z.array(listedToolSchema), stealth: z.boolean() }),
});

export const callPageTool = defineCommand({
  name: 'page_tools.call',
  params: z.object({ name: z.string(), input: pageToolInputSchema, snapshot: z.boolean().optional() }),
  result: actionResultSchema.omit({ steps: true }).extend({
    step: stepSchema.optional(),
    /** `length` is that of the whole text. */
    output: z.object({ text: z.string(), length: z.number() }).optional(),
  }),
});
