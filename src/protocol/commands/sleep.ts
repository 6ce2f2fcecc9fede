import { z } from 'zod';
import { defineCommand } from '../command.ts';

// What the hub asks before it puts an idle browser to sleep.

/** Whether a download is under way that has received bytes within `stalledMs`, or waits to be stored. */
export const isDownloading = defineCommand({
  name: 'is_downloading',
  params: z.object({ stalledMs: z.number() }),
  result: z.boolean(),
});

/** Whether a page that someone has worked in has a `beforeunload` guard. */
export const hasUnsavedWork = defineCommand({ name: 'has_unsaved_work', params: z.object({}), result: z.boolean() });
