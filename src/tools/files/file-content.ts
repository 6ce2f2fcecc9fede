import { buffer } from 'node:stream/consumers';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { fence } from '../../base/untrusted.ts';
import type { FileView } from '../../protocol/api/files.ts';
import { fitImage } from '../../protocol/commands/inspection.ts';
import { describeFile } from '../../protocol/file-name.ts';
import type { Image, ToolContext, ToolResult } from '../tool.ts';
import { textOf } from './text-encoding.ts';

/** Of a longer text file, only this much can be paged through. */
const MAX_TEXT_BYTES = 16 * 1024 ** 2;
const MAX_IMAGE_BYTES = 16 * 1024 ** 2;
const HEAD_BYTES = 1024;

const IMAGE_MARKS: [RegExp, Image['mimeType']][] = [
  [/^89504e47/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^52494646.{8}57454250/, 'image/webp'],
];

const FETCH_IT = '`link` gives an address to fetch it from';

function looksLikeText(head: Buffer): boolean {
  if (/^(fffe|feff)/.test(head.toString('hex', 0, 2))) return true;
  const controls = head.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  return !head.includes(0) && controls <= head.length / 100;
}

function requireOffset(offset: number, length: number, unit: string): void {
  if (offset === 0 || offset < length) return;
  throw new WheelhouseError('invalid_argument', `\`offset\` is past the end: there are ${counted(length, unit)}.`);
}

/** Ends at a line's end where it can, and never inside a surrogate pair. */
function textPage(heading: string, text: string, offset: number, budget: number): string {
  requireOffset(offset, text.length, 'character');
  let part = text.slice(offset, offset + budget);
  if (offset + part.length >= text.length) return `${heading}\n${fence(part)}`;
  const lineEnd = part.lastIndexOf('\n') + 1;
  part = lineEnd > budget / 2 ? part.slice(0, lineEnd) : part.replace(/[\ud800-\udbff]$/, '');
  const end = offset + part.length;
  return `${heading}\n${fence(part)}\nCut at character ${end} of ${text.length}. Read on with offset ${end}.`;
}

async function imageReply(context: ToolContext, heading: string, image: Image): Promise<ToolResult> {
  if (image.base64.length <= context.imageBytes) return { text: heading, images: [image] };
  try {
    const { base64, scale } = await context.send(fitImage, { base64: image.base64, maxBytes: context.imageBytes });
    const text = `${heading}, compressed to fit in a reply, at ${Math.round(scale * 100)}% of its size; ${FETCH_IT}.`;
    return { text, images: [{ mimeType: 'image/jpeg', base64 }] };
  } catch {
    context.signal.throwIfAborted();
    return { text: `${heading} is too large an image to show, and the browser could not reduce it. ${FETCH_IT}.` };
  }
}

/** A file as an agent can use it, told by its bytes and not by its name: text, the text of a PDF, or an image. */
export async function readContent(
  context: ToolContext<'files'>,
  file: FileView,
  { offset = 0, encoding }: { offset?: number; encoding?: string },
): Promise<ToolResult> {
  const { limits, signal } = context;
  const { files } = context.services;
  const heading = describeFile(file);
  const budget = Math.min(limits.snapshot_tokens * 3, Math.floor(limits.reply_characters / 2));
  const bytesFrom = async (start: number, count: number) =>
    buffer(await files.open(file, { start, end: start + count - 1 }));

  if (encoding === 'base64') {
    requireOffset(offset, file.size, 'byte');
    const bytes = await bytesFrom(offset, Math.floor(budget / 4) * 3);
    const end = offset + bytes.length;
    const more =
      end < file.size ? `\nCut at byte ${end} of ${file.size}. Read on with offset ${end}; ${FETCH_IT}.` : '';
    return { text: `${heading}, sha256 ${file.sha256}, in base64:\n${bytes.toString('base64')}${more}` };
  }

  const head = await bytesFrom(0, HEAD_BYTES);
  if (/^\W*%PDF-/.test(head.toString('latin1')) || (file.media_type === 'application/pdf' && head.includes('%PDF-'))) {
    const pages = await files.pdfPages(file, signal);
    const about = `${heading}, a PDF of ${counted(pages.length, 'page')}`;
    if (pages.join('').trim() === '') return { text: `${about}, holds no text. It may be a scan; ${FETCH_IT}.` };
    const text = pages.map((page, index) => `--- page ${index + 1} ---\n${page}`).join('\n');
    return { text: textPage(`${about}:`, text, offset, budget) };
  }
  const mimeType = IMAGE_MARKS.find(([mark]) => mark.test(head.toString('hex', 0, 12)))?.[1];
  if (mimeType && file.size <= MAX_IMAGE_BYTES) {
    return imageReply(context, heading, { mimeType, base64: (await bytesFrom(0, file.size)).toString('base64') });
  }
  const charset = encoding === 'text' ? undefined : encoding;
  if (mimeType || !(charset || looksLikeText(head))) {
    const what = mimeType ? 'too large an image to show' : 'not text, unless in an `encoding` such as utf-16le';
    return { text: `${heading}, sha256 ${file.sha256}, is ${what}. ${FETCH_IT}; encoding "base64" reads its bytes.` };
  }
  const partial = file.size > MAX_TEXT_BYTES;
  const text = textOf(file.name, await bytesFrom(0, MAX_TEXT_BYTES), charset, { partial });
  const about = partial ? `${heading}, of which only the start can be read here; ${FETCH_IT}` : heading;
  return { text: textPage(`${about}:`, text, offset, budget) };
}
