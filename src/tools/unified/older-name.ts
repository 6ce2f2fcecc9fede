import { z } from 'zod';
import type { Tool } from '../tool.ts';

/** The same tool under an unlisted name, for which `action` need not be given. */
export function olderName(name: string, tool: Tool, action: string, others: readonly string[] = []): Tool {
  const input = tool.input.extend({ action: z.enum([action, ...others]).default(action) });
  return { ...tool, name, standsFor: tool.name, input, toolsets: ['unified'], unlisted: true, replies: 'json' };
}
