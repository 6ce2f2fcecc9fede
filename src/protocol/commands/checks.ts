import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stepSchema } from '../step.ts';
import { pageFactsSchema } from './page-facts.ts';

/** A check that does not hold is an error, so this is always one that held. */
const passedCheckSchema = pageFactsSchema.extend({ message: z.string(), step: stepSchema });
export type PassedCheck = z.infer<typeof passedCheckSchema>;

const defineCheck = <Shape extends z.ZodRawShape>(name: string, sentence: string, shape: Shape) => ({
  ...defineCommand({ name: `check.${name}`, params: z.object(shape), result: passedCheckSchema }),
  /** For the timeline. What a check looks for may have been typed a moment ago, so it is not named. */
  sentence,
});

export const checkElement = defineCheck('element', 'Check that an element is visible', {
  role: z.string(),
  name: z.string(),
});
export const checkText = defineCheck('text', 'Check that a text is visible', { text: z.string() });
export const checkList = defineCheck('list', "Check a list's items", {
  target: z.string(),
  items: z.array(z.string()),
});
export const checkValue = defineCheck('value', "Check a field's value", { target: z.string(), value: z.string() });
export const checkUrl = defineCheck('url', "Check the tab's address", { pattern: z.string() });
export const checkCount = defineCheck('count', 'Check a count of elements', {
  count: z.number().int(),
  role: z.string().optional(),
  selector: z.string().optional(),
  text: z.string().optional(),
  target: z.string().optional(),
});
export const checkConsole = defineCheck('console', 'Check the console', {
  level: z.enum(['error', 'warning']),
  ignore: z.array(z.string()),
});

export const generateLocator = defineCommand({
  name: 'check.generate_locator',
  params: z.object({ target: z.string() }),
  result: z.object({ locator: z.string() }),
});
