import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { requireFileName } from '../../browsers/files/file-store.ts';
import { LINK_MINUTES } from '../../browsers/files/links.ts';
import { describeVideoBytes } from '../../browsers/files/quota.ts';
import { describeFile, formatSize } from '../../protocol/file-name.ts';
import { needed } from '../arguments.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, type ToolResult } from '../tool.ts';
import { readContent } from './file-content.ts';
import { describeSaved, FILE_SERVICES, type FileContext, saveShownPage, trustedBrowser } from './save-file.ts';

const input = {
  action: z.enum(['list', 'read', 'put', 'link', 'save_page', 'delete']),
  name: z.string().min(1).max(1000).optional().describe('File name or id'),
  content: z.string().optional().describe('For put'),
  encoding: z.string().optional().describe('text, base64 or a charset'),
  upload: z.boolean().optional().describe('Link to upload to'),
  offset: z.number().int().min(0).optional(),
};

type Args = z.output<z.ZodObject<typeof input>>;

const LISTED = 50;

/** Node would skip what is not base64, and store a damaged file without a word. */
function fromBase64(content: string): Buffer {
  const compact = content.replace(/^data:[^,]*;base64,|\s/g, '').replace(/={1,2}$/, '');
  if (!/[^\w+/-]/.test(compact) && compact.length % 4 !== 1) return Buffer.from(compact, 'base64');
  throw new WheelhouseError('invalid_argument', '`content` is not base64.', {
    next: 'Leave `encoding` out for text. For a large file, use `link` with `upload`.',
  });
}

function bytesOf(content: string, encoding = 'text'): Buffer {
  if (encoding === 'base64') return fromBase64(content);
  if (/^(text|utf-?8)$/i.test(encoding)) return Buffer.from(content);
  throw new WheelhouseError('invalid_argument', '`put` stores text as UTF-8.', {
    next: 'Leave `encoding` out, or give the exact bytes with `encoding` base64.',
  });
}

async function list({ offset = 0 }: Args, context: FileContext): Promise<string> {
  const { files } = context.services;
  const { id } = await context.browser();
  const { bytes, count, videoBytes } = await files.usage(id);
  const videos = describeVideoBytes(videoBytes);
  if (count === 0) return `This browser has no files.${videos}`;
  const { items } = await files.list(id, { limit: Math.min(offset + LISTED, count) });
  const lines = items.slice(offset).map((file) => `${describeFile(file)} ${file.source}`);
  const room = `${formatSize(bytes)} of ${formatSize(context.limits.files_per_browser)}`;
  const more = items.length < count ? [`List on with offset ${items.length}.`] : [];
  return [`${counted(count, 'file')}, ${room}, newest first:`, ...lines, ...more, videos.trim()].join('\n').trimEnd();
}

async function run(args: Args, context: FileContext): Promise<ToolResult> {
  if (args.action === 'save_page') {
    const file = await saveShownPage(context, { filename: args.name });
    const options = args.name === undefined ? undefined : { filename: args.name };
    context.addStep({ action: 'download', options, result: { file: file.name } });
    return { text: `Saved ${describeSaved(file)}`, data: { file } };
  }
  const { files } = context.services;
  const { id: browserId } = await (args.action === 'list' ? context.browser() : trustedBrowser(context));
  await context.authorize(intentOf(args));
  if (args.action === 'list') return { text: await list(args, context) };

  const name = needed(args.name, 'name', args.action);
  if (args.action === 'put') {
    const content = needed(args.content, 'content', args.action);
    const bytes = bytesOf(content, args.encoding);
    const file = await files.save({ browserId, name, source: 'upload', bytes });
    context.note({ file_id: file.id });
    return { text: `Stored ${describeSaved(file)}` };
  }
  if (args.action === 'link' && args.upload) {
    const link = files.links.toUpload(context.caller, browserId, requireFileName(name));
    return { text: `PUT the file here, once, within ${LINK_MINUTES} minutes (curl -T FILE LINK):\n${link}` };
  }

  const file = await files.find(browserId, name).catch((error) => {
    if (args.action !== 'link' || !(error instanceof WheelhouseError)) throw error;
    throw new WheelhouseError(error.code, error.message, { next: `${error.next} To upload it, set \`upload\`.` });
  });
  context.note({ file_id: file.id });
  if (args.action === 'read') return readContent(context, file, args);
  if (args.action === 'link') {
    const about = `${describeFile(file)}, sha256 ${file.sha256}`;
    const link = files.links.toFetch(context.caller, file.id);
    return { text: `${about}. Anyone can fetch it here for ${LINK_MINUTES} minutes:\n${link}` };
  }
  await files.remove(file);
  return { text: `Deleted ${describeFile(file)}.` };
}

function intentOf({ action, name = '', upload }: Args) {
  const file = JSON.stringify(name.slice(0, 300));
  const sentences = {
    list: 'List files',
    read: `Read the file ${file}`,
    put: `Store the file ${file}`,
    link: `Make a link to ${upload ? 'upload' : 'fetch'} the file ${file}`,
    save_page: 'Save the page',
    delete: `Delete the file ${file}`,
  };
  return { sentence: sentences[action], target: name ? { name } : undefined };
}

export const browserFiles = defineTool({
  name: 'browser_files',
  description:
    "The browser's files: downloads, saved output, files to upload. read gives text, PDF text or an image; " +
    'link a short-lived URL; save_page stores the shown page or PDF.',
  input: { ...input, ...TAB_ARGUMENTS },
  access: {
    effect: 'destroy',
    effectOf({ action, upload }) {
      if (action === 'delete') return 'destroy';
      return action === 'put' || (action === 'link' && upload) ? 'act' : 'read';
    },
    services: FILE_SERVICES,
  },
  policy: { checks: 'target', intent: intentOf },
  audit: { arguments: ['action', 'name', 'upload'] },
  run,
});
