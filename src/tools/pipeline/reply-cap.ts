import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { closeFence, FENCE_END_LENGTH } from '../../base/untrusted.ts';
import { failureJson } from '../failure-reply.ts';
import { withNotice } from '../notices.ts';
import type { ToolResult } from '../tool.ts';

/**
 * All of a reply's images, in base64. Claude Desktop refuses a result over 1 MB, and the default amount of text takes
 * up to 192 kB as JSON.
 */
export const MAX_IMAGE_BYTES = 750_000;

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

function cutTo<Value>(value: Value, room: number): Value {
  let fitted = value;
  while (sizeOf(fitted) > room) fitted = shrink(fitted, sizeOf(fitted) - room) as Value;
  return fitted;
}

/** The final size limit on a reply, for whatever a tool's own budget missed. JSON stays valid. */
export function capReply(result: ToolResult, maxCharacters: number): ToolResult {
  const notice = `Cut at limits.reply_characters (${maxCharacters}). Ask for less, or save the result with \`filename\`.`;
  if ('text' in result) {
    if (result.text.length <= maxCharacters) return result;
    const ending = `\n[${notice}]`;
    const kept = shorten(result.text, maxCharacters - ending.length - FENCE_END_LENGTH);
    return { ...result, text: closeFence(kept) + ending };
  }
  if (sizeOf(result.json) <= maxCharacters) return result;
  const json = cutTo(result.json, maxCharacters - notice.length - 20);
  return { ...result, json: { ...json, truncated: notice } };
}

/** The final size limit on images, for a tool that exceeded `imageBytes`. */
export function capImages(result: ToolResult, maxBytes: number): ToolResult {
  const { images = [] } = result;
  let room = maxBytes;
  const kept = images.filter(({ base64 }) => {
    const fits = base64.length <= room;
    if (fits) room -= base64.length;
    return fits;
  });
  if (kept.length === images.length) return result;
  const notice = `Left out ${counted(images.length - kept.length, 'image')}, to keep the reply under 1 MB.`;
  return withNotice({ ...result, images: kept }, 'images_left_out', notice, 'after');
}

/**
 * The size limit on an error, which may quote an argument or a page. It is measured as JSON, the longer of its two
 * forms.
 */
export function capError(error: WheelhouseError, maxCharacters: number): WheelhouseError {
  if (sizeOf(failureJson(error)) <= maxCharacters) return error;
  // Cutting the page's text would cost it its fence.
  const { dom_snapshot: _, ...details } = error.details;
  const share = Math.floor(maxCharacters / 4);
  const kept = cutTo(error.message, share);
  const message = kept === error.message ? kept : `${closeFence(kept)}\n[Cut at limits.reply_characters.]`;
  return new WheelhouseError(error.code, message, {
    next: error.next && cutTo(error.next, share),
    details: cutTo(details, share),
    cause: error.cause,
  });
}
