import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { locatorSchema } from '../locator.ts';
import { querySchema } from '../selector.ts';
import { stepSchema } from '../step.ts';
import { actionResultSchema } from './actions.ts';
import { stagedSchema } from './files.ts';
import { pageFactsSchema } from './page-facts.ts';

export const IMAGE_FORMATS = ['png', 'jpeg', 'webp'] as const;

export const evaluate = defineCommand({
  name: 'evaluate',
  params: z.object({
    source: z.string(),
    target: querySchema.optional(),
    toFile: z.boolean(),
    snapshot: z.boolean().optional(),
  }),
  result: actionResultSchema.omit({ steps: true }).extend({
    /** The hub adds the script's value to it. */
    step: stepSchema.optional(),
    /** The value as JSON, or its start. Absent if the script was interrupted. */
    value: z.object({ json: z.string(), length: z.number() }).optional(),
    staged: stagedSchema.optional(),
  }),
});

export const screenshot = defineCommand({
  name: 'screenshot',
  params: z.object({
    target: querySchema.optional(),
    format: z.enum(IMAGE_FORMATS),
    fullPage: z.boolean().optional(),
    devicePixels: z.boolean().optional(),
    /** If true, each control in the picture is outlined and labelled with its ref. */
    refs: z.boolean().optional(),
    /** The most that the inline image may take, in base64. */
    maxBytes: z.number().positive(),
    stageOriginal: z.enum(['always', 'if reduced', 'never']),
  }),
  result: z.object({
    tabId: z.string(),
    locator: locatorSchema.optional(),
    description: z.string(),
    notices: z.array(z.string()),
    base64: z.string(),
    /** Of the inline image, which is a JPEG if the format asked for took too much room. */
    format: z.enum(IMAGE_FORMATS),
    staged: stagedSchema.optional(),
  }),
  unmasked: true,
});

/** Turns an image into a JPEG of at most `maxBytes` in base64. */
export const fitImage = defineCommand({
  name: 'image.fit',
  params: z.object({ base64: z.string(), maxBytes: z.number().positive() }),
  result: z.object({ base64: z.string(), scale: z.number() }),
  unmasked: true,
});

const elementSchema = z.object({
  ref: z.string(),
  role: z.string(),
  name: z.string(),
  tag_name: z.string(),
  text: z.string(),
  value: z.string().optional(),
  checked: z.boolean().optional(),
  visible: z.boolean(),
  enabled: z.boolean(),
  attributes: z.record(z.string(), z.string()),
  box: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
});
export type ElementFacts = z.infer<typeof elementSchema>;

export const findElements = defineCommand({
  name: 'find_elements',
  params: z.object({
    query: querySchema,
    /** `any` waits for a match and `visible` for one that is shown; `all` waits only if given `seconds`. */
    want: z.enum(['any', 'visible', 'all']),
    seconds: z.number().optional(),
  }),
  result: z.object({
    elements: z.array(elementSchema),
    total: z.number(),
    /** Says which frames were not searched. */
    note: z.string().optional(),
    steps: z.array(stepSchema).optional(),
  }),
});

export const readElement = defineCommand({
  name: 'read_element',
  /** Without `attribute`, its text. */
  params: z.object({ query: querySchema, attribute: z.string().optional(), seconds: z.number().optional() }),
  result: z.object({ ref: z.string(), value: z.string().nullable(), length: z.number(), steps: z.array(stepSchema) }),
});

export const pageInfo = defineCommand({
  name: 'page_info',
  params: z.object({}),
  result: pageFactsSchema.extend({ loading: z.boolean(), canGoBack: z.boolean(), canGoForward: z.boolean() }),
});

export const pageSource = defineCommand({
  name: 'page_source',
  params: z.object({ offset: z.number().int() }),
  result: pageFactsSchema.extend({ source: z.string(), length: z.number() }),
});
