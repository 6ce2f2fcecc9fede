import { z } from 'zod';
import { defineCommand } from '../command.ts';

export const highlight = defineCommand({
  name: 'highlights.show',
  params: z.object({ target: z.string(), style: z.string() }),
  result: z.object({ label: z.string(), styleIgnored: z.boolean() }),
});

/** Without a target, all of the tab's. */
export const hideHighlight = defineCommand({
  name: 'highlights.hide',
  params: z.object({ target: z.string().optional() }),
  result: z.object({ count: z.number() }),
});
