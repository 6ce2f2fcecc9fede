import { z } from 'zod';
import { defineCommand } from '../command.ts';

/** Chrome DevTools' presets, in milliseconds and bytes a second. */
export const NETWORK_PRESETS = {
  'Slow 3G': { latency: 2000, downloadThroughput: 50_000, uploadThroughput: 50_000 },
  'Slow 4G': { latency: 562.5, downloadThroughput: 180_000, uploadThroughput: 84_375 },
  'Fast 4G': { latency: 165, downloadThroughput: 1_012_500, uploadThroughput: 168_750 },
};

/** What one tab, and the popups that it opens, run under. */
export const tabConditionsShape = {
  network: z.enum(['Slow 3G', 'Slow 4G', 'Fast 4G', 'none']).optional(),
  cpuSlowdown: z.number().min(1).max(20).optional(),
  bypassServiceWorkers: z.boolean().optional(),
};

export const locationSchema = z.object({
  latitude: z.number().min(-90).max(90),
  longitude: z.number().min(-180).max(180),
  accuracy: z.number().min(0),
});

export const PERMISSIONS = [
  'geolocation',
  'notifications',
  'clipboard-read',
  'clipboard-write',
  'camera',
  'microphone',
  'midi',
  'persistent-storage',
  'background-sync',
  'idle-detection',
  'screen-wake-lock',
  'local-fonts',
  'window-management',
  'accelerometer',
  'gyroscope',
  'magnetometer',
] as const;

export const permissionSchema = z.object({
  origin: z.string().max(300),
  name: z.enum(PERMISSIONS),
  state: z.enum(['granted', 'denied']),
});

export const MAX_INIT_SCRIPT_CHARACTERS = 100_000;

const initScriptSchema = z.object({
  id: z.number().int(),
  origin: z.string().max(300),
  characters: z.number(),
  /** Why it does not run at present. */
  suspended: z.enum(['secret', 'rules', 'takeover']).optional(),
});
export type InitScriptView = z.infer<typeof initScriptSchema>;

const conditionsSchema = z.object({
  device: z.string().max(100).optional(),
  viewport: z.object({ width: z.number(), height: z.number() }).optional(),
  media: z.record(z.string(), z.string().nullable().optional()).optional(),
  ...tabConditionsShape,
  location: locationSchema.optional(),
  permissions: z.array(permissionSchema),
});
export type Conditions = z.infer<typeof conditionsSchema>;

export const readConditions = defineCommand({ name: 'emulation.read', params: z.object({}), result: conditionsSchema });

export const setConditions = defineCommand({
  name: 'emulation.set',
  params: z.object({ ...tabConditionsShape, location: locationSchema.nullable().optional() }),
  result: conditionsSchema,
});

/** Without `origin`, for the tab's. Without `names`, `default` is for all of them. */
export const setPermissions = defineCommand({
  name: 'emulation.set_permissions',
  params: z.object({
    origin: z.string().optional(),
    names: z.array(z.enum(PERMISSIONS)).optional(),
    state: z.enum(['granted', 'denied', 'default']),
  }),
  result: z.object({ origin: z.string().max(300), permissions: z.array(permissionSchema) }),
});

export const addInitScript = defineCommand({
  name: 'init_scripts.add',
  params: z.object({ origin: z.string().optional(), source: z.string().max(MAX_INIT_SCRIPT_CHARACTERS) }),
  result: initScriptSchema,
});

export const listInitScripts = defineCommand({
  name: 'init_scripts.list',
  params: z.object({}),
  result: z.array(initScriptSchema),
});

export const removeInitScripts = defineCommand({
  name: 'init_scripts.remove',
  params: z.object({ id: z.number().optional() }),
  result: z.object({ removed: z.number() }),
});
