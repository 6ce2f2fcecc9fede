import { shorten } from '../base/text.ts';
import type { ToolResult } from './tool.ts';

const sizeOf = (value: unknown) => JSON.stringify(value)?.length ?? 0;

/** Takes at least `excess` characters out of the largest part of `value`, or as many as that part has. */
function shrink(value: unknown, excess: number): unknown {
  if (typeof value === 'string') {
    const kept = Math.floor(value.length * (1 - excess / sizeOf(value)));
    return kept > 1 ? shorten(value, Math.min(kept, value.length - 1)) : '';
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  const sizes = entries.map(([, inner]) => sizeOf(inner));
  const largest = sizes.reduce((best, size, index) => (size > (sizes[best] ?? 0) ? index : best), 0);
  // One dominant part is cut inside; many small ones are dropped from the end.
  const dominant = (sizes[largest] ?? 0) > Math.max(200, sizeOf(value) / 4);
  let kept = entries;
  if (dominant) kept = entries.map(([key, inner], index) => [key, index === largest ? shrink(inner, excess) : inner]);
  else kept = entries.slice(0, Math.max(0, Math.floor(entries.length * (1 - excess / sizeOf(value))) - 1));
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

/** The last bound on a reply, for whatever a tool's own budget did not catch. JSON stays JSON. */
export function capReply(result: ToolResult, maxCharacters: number): ToolResult {
  const notice = `Cut at limits.reply_characters (${maxCharacters}). Ask for less, or save the result with \`filename\`.`;
  if ('text' in result) {
    if (result.text.length <= maxCharacters) return result;
    // The last line may close a fence around page text.
    const lastLine = /\n<\/[^\n]{1,60}$/.exec(result.text)?.[0] ?? '';
    const ending = `${lastLine}\n[${notice}]`;
    return { ...result, text: shorten(result.text, maxCharacters - ending.length) + ending };
  }
  let json = result.json;
  if (sizeOf(json) <= maxCharacters) return result;
  const room = maxCharacters - notice.length - 20;
  while (sizeOf(json) > room) json = shrink(json, sizeOf(json) - room) as Record<string, unknown>;
  return { ...result, json: { ...json, truncated: notice } };
}
