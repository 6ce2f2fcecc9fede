import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stagedSchema } from './files.ts';

export const SAME_SITE = ['Strict', 'Lax', 'None'] as const;

export const cookieSchema = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  /** Seconds since 1970, or -1 for a cookie that has no expiry. */
  expires: z.number(),
  httpOnly: z.boolean(),
  secure: z.boolean(),
  sameSite: z.enum(SAME_SITE),
  partitionKey: z.string().optional(),
  _crHasCrossSiteAncestor: z.boolean().optional(),
});
export type Cookie = z.infer<typeof cookieSchema>;

const itemSchema = z.object({ name: z.string(), value: z.string() });

export const originStateSchema = z.object({
  origin: z.string(),
  localStorage: z.array(itemSchema),
  /** In Playwright's own format, which only Playwright reads. */
  indexedDB: z.array(z.unknown()).optional(),
});

const storageStateSchema = z.object({ cookies: z.array(cookieSchema), origins: z.array(originStateSchema) });
export type StorageState = z.infer<typeof storageStateSchema>;

const cookieFilterSchema = cookieSchema.pick({ name: true, domain: true, path: true }).partial();

export const listCookies = defineCommand({
  name: 'storage.cookies',
  params: cookieFilterSchema,
  result: z.object({ cookies: z.array(cookieSchema) }),
});

export const setCookie = defineCommand({
  name: 'storage.set_cookie',
  params: cookieSchema.partial().required({ name: true, value: true }),
  result: z.object({ domain: z.string() }),
});

export const deleteCookies = defineCommand({
  name: 'storage.delete_cookies',
  params: cookieFilterSchema,
  result: z.object({ deleted: z.number() }),
});

export const useWebStorage = defineCommand({
  name: 'storage.web',
  params: z.object({
    area: z.enum(['localStorage', 'sessionStorage']),
    action: z.enum(['list', 'get', 'set', 'delete', 'clear']),
    key: z.string().default(''),
    value: z.string().default(''),
  }),
  /** The items that were read, written or removed; only `get` gives a long value whole. */
  result: z.object({ origin: z.string(), items: z.array(itemSchema.extend({ length: z.number() })) }),
});

const countsSchema = z.object({ cookies: z.number(), origins: z.number(), caveat: z.string().optional() });

export const exportStorageState = defineCommand({
  name: 'storage.export',
  params: z.object({}),
  result: countsSchema.extend(stagedSchema.shape),
});

export const describeImport = (replace: boolean | undefined) =>
  replace ? "Replace every site's cookies and storage" : "Replace the cookies and storage of a file's sites";

export const importStorageState = defineCommand({
  name: 'storage.import',
  /** If `replace` is true, every site is cleared first. */
  params: storageStateSchema.extend({ replace: z.boolean().optional() }),
  result: countsSchema,
});
