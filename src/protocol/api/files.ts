import { z } from 'zod';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

export const fileViewSchema = z.object({
  id: z.string(),
  browser_id: z.string(),
  name: z.string(),
  size: z.number(),
  sha256: z.string(),
  media_type: z.string(),
  /** `download`: from a page. `upload`: from a client or a person. `saved`: made by a tool, such as a screenshot. */
  source: z.enum(['download', 'upload', 'saved']),
  created_at: z.number(),
});
export type FileView = z.infer<typeof fileViewSchema>;

const savedFileSchema = fileViewSchema.extend({
  earlier_renamed_to: z.string().optional().describe('The new name of the file that had this name before'),
});
export type SavedFile = z.infer<typeof savedFileSchema>;

export const uploadFile = defineEndpoint({
  method: 'POST',
  path: '/api/files',
  summary: "Add a file to a browser's store: the body is its bytes, or a multipart form with one file",
  access: { role: 'operator', capability: 'files' },
  query: z.object({
    browser_id: z.string().min(1).max(100).optional(),
    /** Needed unless a multipart form names the file. A file of the same name is kept, under a numbered name. */
    name: z.string().max(1000).optional(),
  }),
  response: savedFileSchema,
});

export const fetchFile = defineEndpoint({
  method: 'GET',
  path: '/api/files/:id',
  summary: "Fetch a file's bytes, as an attachment",
  access: { role: 'viewer', capability: 'files' },
});

export const deleteFile = defineEndpoint({
  method: 'DELETE',
  path: '/api/files/:id',
  summary: 'Delete a file',
  access: { role: 'operator', capability: 'files' },
  response: doneSchema,
});

export const listFiles = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/files',
  summary: "List a browser's files, newest first",
  access: { role: 'viewer', capability: 'files' },
  query: pageQuerySchema,
  response: pageSchema(fileViewSchema).extend({ used_bytes: z.number(), quota_bytes: z.number() }),
});

export const listOwnFiles = defineEndpoint({
  ...listFiles,
  path: '/api/files',
  summary: "List the files of the browser that `browser_id` names, or else of the caller's default one",
  query: pageQuerySchema.extend({ browser_id: z.string().min(1).max(100).optional() }),
});

export const fetchByLink = defineEndpoint({
  method: 'GET',
  path: '/api/file-links/:ticket',
  summary: 'Fetch the file that a signed link names',
  access: 'public',
});

export const putByLink = defineEndpoint({
  method: 'PUT',
  path: '/api/file-links/:ticket',
  summary: 'Upload the one file that a signed link is for',
  access: 'public',
  response: savedFileSchema,
});

export const postByLink = defineEndpoint({ ...putByLink, method: 'POST' });
