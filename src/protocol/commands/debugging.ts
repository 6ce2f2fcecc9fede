import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { querySchema } from '../selector.ts';
import { stagedSchema, uploadSchema } from './files.ts';

const count = z.number().int().min(0);
const text = z.string().max(2000);

/** Its role, its name and its tag are page text. */
const elementSchema = z.object({ ref: z.string().regex(/^e\d+$/), role: text, name: text, tag: text });
export type NamedElement = z.infer<typeof elementSchema>;

/** Most severe first. */
export const IMPACTS = ['critical', 'serious', 'moderate', 'minor'] as const;

const findingSchema = z.object({
  rule: z.string().regex(/^[\w-]{1,80}$/),
  impact: z.enum(IMPACTS),
  help: text,
  total: count,
  /** The first of them. `problem` is what axe says of that one. */
  elements: z.array(elementSchema.extend({ problem: text })),
});
export type Finding = z.infer<typeof findingSchema>;

export const auditAccessibility = defineCommand({
  name: 'debugging.audit',
  params: z.object({
    target: querySchema.optional(),
    /** Ids of rules, or tags. With none, axe's defaults. */
    rules: z.array(z.string()),
    elementsPerRule: z.number().int(),
    toFile: z.boolean(),
  }),
  result: z.object({
    version: z.string().regex(/^[\w.-]{1,30}$/),
    violations: z.array(findingSchema),
    /** What axe could not decide. */
    undecided: z.array(findingSchema),
    passedRules: count,
    skippedFrames: z.array(elementSchema),
    staged: stagedSchema.optional(),
  }),
});

export const takeHeapSnapshot = defineCommand({
  name: 'debugging.heap',
  params: z.object({}),
  result: z.object({
    staged: stagedSchema,
    objects: count,
    bytes: count,
    detachedNodes: count,
    /** By the size of the objects themselves, without what they retain. */
    largest: z.array(z.object({ name: text, objects: count, bytes: count })).max(20),
    stringsWithheld: z.boolean(),
  }),
});

const sizeSchema = z.object({ width: count, height: count });

export const compareScreenshot = defineCommand({
  name: 'debugging.compare',
  params: z.object({
    baseline: uploadSchema,
    target: querySchema.optional(),
    fullPage: z.boolean().optional(),
    /** The most that an inline image of the differences may take, in base64. Without it there is none. */
    maxBytes: z.number().positive().optional(),
    toFile: z.boolean(),
  }),
  /** Lengths are in pixels of the pictures. */
  result: z.object({
    before: sizeSchema,
    now: sizeSchema,
    changedPixels: count,
    totalRegions: count,
    /** The largest. */
    regions: z.array(sizeSchema.extend({ x: count, y: count, elements: z.array(elementSchema), more: count })).max(20),
    ignoredCaret: z.boolean(),
    image: z.object({ base64: z.string(), format: z.enum(['png', 'jpeg']) }).optional(),
    staged: stagedSchema.optional(),
  }),
  unmasked: true,
});
