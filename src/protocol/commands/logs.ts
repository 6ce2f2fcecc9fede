import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stagedSchema } from './files.ts';

/** Most severe first. */
export const CONSOLE_LEVELS = ['error', 'warning', 'info', 'debug'] as const;
export const REQUEST_PARTS = ['request-headers', 'request-body', 'response-headers', 'response-body'] as const;

/** `summary` is our own text. `text` is page text, cut to fit a reply; with `toFile`, all of it is staged instead. */
const excerptSchema = z.object({ summary: z.string(), text: z.string(), staged: stagedSchema.optional() });
export type Excerpt = z.infer<typeof excerptSchema>;

export const readConsole = defineCommand({
  name: 'logs.console',
  params: z.object({ level: z.enum(CONSOLE_LEVELS), all: z.boolean(), toFile: z.boolean() }),
  result: excerptSchema,
});

export const listRequests = defineCommand({
  name: 'logs.requests',
  params: z.object({ static: z.boolean(), filter: z.string().optional(), all: z.boolean(), toFile: z.boolean() }),
  result: excerptSchema,
});

export const readRequest = defineCommand({
  name: 'logs.request',
  params: z.object({ index: z.number().int(), part: z.enum(REQUEST_PARTS).optional(), toFile: z.boolean() }),
  result: excerptSchema,
});

export const exportHar = defineCommand({
  name: 'logs.har',
  params: z.object({ filter: z.string().optional(), bodies: z.boolean(), version: z.string() }),
  result: stagedSchema.extend({ count: z.number(), note: z.string() }),
});
