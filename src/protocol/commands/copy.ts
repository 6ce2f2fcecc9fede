import { z } from 'zod';
import { defineCommand } from '../command.ts';

const count = z.number().int().nonnegative();
const originSchema = z.url({ protocol: /^https?$/ }).max(300);
const transferSchema = z.object({ id: z.uuid() });

/** What one worker read and another stores. The hub passes it on, and keeps none of it. */
const partSchema = z.discriminatedUnion('kind', [
  // An origin's parts follow each other, and only together are its storage.
  z.object({ kind: z.literal('storage'), origin: originSchema, text: z.string() }),
  z.object({ kind: z.literal('cookies'), json: z.string() }),
  z.object({ kind: z.literal('secrets'), json: z.string() }),
]);
export type CopyPart = z.infer<typeof partSchema>;

/** It holds no text of a page's, so it is safe for the journal. */
const omissionSchema = z.object({
  origin: originSchema,
  cause: z.enum(['crypto_key', 'value', 'database', 'origin']),
  count,
});
export type Omission = z.infer<typeof omissionSchema>;

/** `sites` are hosts, each with its subdomains and maybe with a port. */
export const beginReading = defineCommand({
  name: 'copy.begin_reading',
  params: transferSchema.extend({ sites: z.array(z.string()).optional() }),
  result: z.object({}),
  leavesPagesAlone: true,
});

export const readParts = defineCommand({
  name: 'copy.read',
  params: transferSchema,
  result: z.object({
    parts: z.array(partSchema),
    omissions: z.array(omissionSchema).max(10_000),
    /** Comes with the last parts: the indexes of the `sites` that had nothing. */
    end: z.object({ emptySites: z.array(count).max(10_000) }).optional(),
  }),
  unmasked: true,
});

export const beginWriting = defineCommand({
  name: 'copy.begin_writing',
  params: transferSchema,
  result: z.object({}),
  leavesPagesAlone: true,
});

/** The counts are of all parts so far. */
export const writeParts = defineCommand({
  name: 'copy.write',
  params: transferSchema.extend({ parts: z.array(partSchema) }),
  result: z.object({ cookies: count, refusedCookies: count, origins: count }),
});

export const endTransfer = defineCommand({
  name: 'copy.end',
  params: transferSchema,
  result: z.object({}),
  leavesPagesAlone: true,
});
