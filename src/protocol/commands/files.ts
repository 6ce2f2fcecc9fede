import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';

export const stagedIdSchema = z.string().regex(/^[\w-]{1,64}$/);

/** Bytes that wait in a sandbox for the hub to fetch them. */
export const stagedSchema = z.object({ stagedId: stagedIdSchema });
export type Staged = z.infer<typeof stagedSchema>;

/** A stored file that the hub has copied into a sandbox, for a page to be given. */
export const uploadSchema = z.object({
  stagedId: stagedIdSchema,
  name: z.string(),
  mediaType: z.string(),
  size: z.number(),
});
export type Upload = z.infer<typeof uploadSchema>;

export const downloadSchema = z.object({
  stagedId: stagedIdSchema,
  name: z.string().max(1000),
  url: z.string().max(2000),
  /** Why the download failed. */
  failure: z.string().max(500).optional(),
});
export type Download = z.infer<typeof downloadSchema>;

export const downloadEnded = defineEvent({ name: 'files.download', data: downloadSchema });

/** Only the hub knows the name that a download got, and whether there was room for it. */
export const announceDownload = defineCommand({
  name: 'files.announce_download',
  params: stagedSchema.extend({ notice: z.string(), file: z.object({ id: z.string(), name: z.string() }).optional() }),
  result: z.object({}),
});

export const savePage = defineCommand({
  name: 'files.save_page',
  /** With `any`, a PDF in a frame is saved rather than the page around it. */
  params: z.object({ wanted: z.enum(['pdf', 'page', 'any']) }),
  result: stagedSchema.extend({ name: z.string().max(1000) }),
});

export const printPdf = defineCommand({ name: 'files.print_pdf', params: z.object({}), result: stagedSchema });
