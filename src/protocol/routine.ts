import { z } from 'zod';
import { stepResultSchema, stepSchema } from './step.ts';

export const ROUTINE_VERSION = 1;
export const MAX_ROUTINE_STEPS = 500;
export const MAX_ROWS = 10_000;
export const MAX_VALUE_CHARACTERS = 100_000;

/** It becomes part of a tool's name, and of file names. */
export const routineNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,47}$/, 'Use up to 48 letters, digits, _ and -, such as file_ticket');

/** The arguments that each `routine_NAME` tool has besides its parameters. */
const RESERVED = ['run_id', 'browser_id', 'tab_id'];

const paramNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, 'Name a parameter with a letter and then letters, digits, _ and -, such as due_date')
  .refine((name) => !RESERVED.includes(name) && !(name in {}), 'That name is reserved: give the parameter another');

const paramSchema = z
  .strictObject({
    description: z.string().max(500),
    /** The value that it had when the routine was saved. A parameter without one is required. */
    default: z.string().max(MAX_VALUE_CHARACTERS),
    /** If true, its value is never shown, and is kept only while a run needs it. */
    password: z.boolean(),
  })
  .partial()
  .refine((param) => !param.password || param.default === undefined, 'A password cannot have a default');

/**
 * A step whose texts may hold `{{parameter}}`. `tab` is a label: absent for the tab in which the routine starts, and
 * otherwise one that an earlier step opened or named in `result.newTabs`. `result` is what a run expects to follow.
 */
const routineStepSchema = z.strictObject({
  ...stepSchema.shape,
  result: z.strictObject(stepResultSchema.shape).prefault({}),
});

export const routineSchema = z.strictObject({
  version: z.literal(ROUTINE_VERSION),
  name: routineNameSchema,
  description: z.string().max(1000).optional(),
  params: z.record(paramNameSchema, paramSchema).prefault({}),
  steps: z.array(routineStepSchema).min(1).max(MAX_ROUTINE_STEPS),
});
export type Routine = z.infer<typeof routineSchema>;

/** Values by parameter. Numbers and booleans count as their text. */
export const valuesSchema = z.record(
  z.string().max(100),
  z.union([z.string().max(MAX_VALUE_CHARACTERS), z.number(), z.boolean()]),
);

export type TemplatePart = string | { param: string; encoded: boolean };

const PARAMETER = /\{\{([A-Za-z][\w-]*)(\|url)?\}\}/g;

/**
 * Splits a text at `{{name}}`, and at `{{name|url}}`, which stands for the percent-encoded value. Braces around any
 * other word than one of `names` are text.
 */
export function splitTemplate(text: string, names: readonly string[]): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let end = 0;
  for (const { 0: whole, 1: param = '', 2: filter, index } of text.matchAll(PARAMETER)) {
    if (!names.includes(param)) continue;
    parts.push(text.slice(end, index), { param, encoded: filter !== undefined });
    end = index + whole.length;
  }
  return [...parts, text.slice(end)].filter((part) => part !== '');
}
