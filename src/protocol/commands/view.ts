import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { locatorSchema } from '../locator.ts';
import { stagedSchema } from './files.ts';
import { pageFactsSchema } from './page-facts.ts';

const target = z.string().optional();
/** Leave nothing out, and stage the text as a file. */
const toFile = z.boolean();

/** `text` is ready for the reply, with all of the page's own words fenced. */
const pageReadSchema = z.object({ facts: pageFactsSchema, text: z.string(), staged: stagedSchema.optional() });
export type Sight = z.infer<typeof pageReadSchema>;

export const takeSnapshot = defineCommand({
  name: 'view.snapshot',
  params: z.object({ target, depth: z.number().optional(), boxes: z.boolean().optional(), toFile }),
  result: pageReadSchema,
});

export const findInPage = defineCommand({
  name: 'view.find',
  params: z.object({
    pattern: z.union([z.object({ text: z.string() }), z.object({ source: z.string(), flags: z.string() })]),
    maxResults: z.number().optional(),
    toFile,
  }),
  result: pageReadSchema,
});

export const readPage = defineCommand({
  name: 'view.read',
  params: z.object({ target, page: z.number(), scroll: z.boolean(), toFile }),
  result: pageReadSchema.extend({ isPdf: z.boolean().optional(), locator: locatorSchema.optional() }),
});

/** Every row has a cell for each column. */
export const tableDataSchema = z.object({ header: z.array(z.string()).optional(), rows: z.array(z.array(z.string())) });
export type TableData = z.infer<typeof tableDataSchema>;

/** Stages one table as JSON, because it can be larger than a message may be. `note` says what it lacks. */
export const readTable = defineCommand({
  name: 'view.readTable',
  params: z.object({ target, scroll: z.boolean(), append: z.boolean() }),
  result: z.object({
    facts: pageFactsSchema,
    note: z.string().optional(),
    staged: stagedSchema,
    locator: locatorSchema.optional(),
  }),
});
