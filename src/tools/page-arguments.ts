import { z } from 'zod';
import { MAX_TARGET_LENGTH } from '../protocol/selector.ts';

/** A ref, a selector or a locator. */
export const targetSchema = z.string().min(1).max(MAX_TARGET_LENGTH);

export const urlSchema = z.string().min(1).max(2_000_000);

/** Accepted, but left out of the listed schema to save tokens. */
export const unlisted = <Schema extends z.ZodType>(schema: Schema) => schema.meta({ unlisted: true });

/** Every tool that works on a browser takes these. */
export const TAB_ARGUMENTS = {
  browser_id: z.string().min(1).max(100).optional(),
  tab_id: z.string().min(1).max(100).optional(),
};

/** For a tool that replies with what changed. With `snapshot: false`, the changes are kept for the next reply. */
export const ACTION_ARGUMENTS = { snapshot: unlisted(z.boolean().optional()), ...TAB_ARGUMENTS };
