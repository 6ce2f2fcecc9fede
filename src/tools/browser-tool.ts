import { z } from 'zod';
import type { Tool } from './tool.ts';

const whereShape = {
  browser_id: z.string().min(1).max(100).optional(),
  tab_id: z.string().min(1).max(100).optional(),
};

type BrowserToolDefinition<Shape extends z.ZodRawShape> = Omit<
  Tool<z.ZodObject<Shape & typeof whereShape>>,
  'input' | 'leastRole' | 'replies'
> & { input: Shape; leastRole?: Tool['leastRole']; replies?: Tool['replies'] };

/**
 * A tool that works on a browser. It gains `browser_id` and `tab_id`, a viewer has it only if it just reads, and its
 * worker command clears the intent. One that sends no tab command must say `resolvesIntent: false`.
 */
export function defineBrowserTool<Shape extends z.ZodRawShape>(
  definition: BrowserToolDefinition<Shape>,
): Tool<z.ZodObject<Shape & typeof whereShape>> {
  return {
    leastRole: definition.effect === 'read' ? 'viewer' : 'operator',
    replies: 'text',
    resolvesIntent: true,
    ...definition,
    input: z.object({ ...definition.input, ...whereShape }) as z.ZodObject<Shape & typeof whereShape>,
  };
}
