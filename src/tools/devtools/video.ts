import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { requireFileName } from '../../browsers/files/file-store.ts';
import {
  actionOverlayShape,
  addChapter,
  MAX_CHAPTER_TITLE,
  MAX_OVERLAY_MS,
  MAX_VIDEO_FPS,
  prepareVideo,
  setActionOverlay,
} from '../../protocol/commands/video.ts';
import { describeSaved, timestampedName, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const SERVICES = ['videos', 'browsers'] as const;
const filenameSchema = z.string().min(1).max(1000).optional();
const side = z.number().min(16).max(8192);

function videoNameOf(filename: string): string {
  const name = requireFileName(filename);
  if (/\.(webm|mp4)$/i.test(name)) return name;
  if (!name.includes('.')) return requireFileName(`${name}.webm`);
  throw new WheelhouseError('invalid_argument', 'A video is saved as WebM or MP4.', {
    next: 'Give a name that ends in .webm or .mp4.',
  });
}

const startVideo = defineTool({
  name: 'browser_start_video',
  description: 'Record a video until browser_stop_video. It follows you across tabs, navigations and sleep.',
  input: {
    filename: filenameSchema.describe('.webm or .mp4'),
    size: z.strictObject({ width: side, height: side }).optional().describe("By default the viewport's"),
    fps: z.number().min(1).max(MAX_VIDEO_FPS).default(25),
    cursor: z.boolean().default(false).describe('Draw a pointer that travels to each action'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act', services: SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Start a video' }) },
  audit: { arguments: ['filename', 'size', 'fps', 'cursor'] },
  async run({ filename = timestampedName('video', 'webm'), size, fps, cursor }, context) {
    const name = videoNameOf(filename);
    const { id } = await trustedBrowser(context);
    const viewport = await context.send(prepareVideo, {});
    const wanted = { name, ...(size ?? viewport), fps: Math.round(fps), cursor };
    const { width, height } = await context.services.videos.start(id, wanted);
    const advice = /[/\\]/.test(filename) ? ' To write it to a path, give that to browser_stop_video.' : '';
    return { text: `Recording ${JSON.stringify(name)}, ${width}x${height}.${advice}`, data: { name, width, height } };
  },
});

const stopVideo = defineTool({
  name: 'browser_stop_video',
  description: 'Stop the video and save it as a file.',
  input: { filename: filenameSchema.describe('In place of the name given at the start'), ...TAB_ARGUMENTS },
  access: { effect: 'act', services: [...SERVICES, 'publicUrl'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Stop the video' }) },
  audit: { arguments: ['filename'] },
  async run({ filename }, context) {
    const { videos, publicUrl } = context.services;
    const { id } = await trustedBrowser(context);
    const stopped = await videos.stop(id, filename && videoNameOf(filename));
    if (!stopped) return { text: 'No video was being recorded.' };
    const { file, video } = stopped;
    context.note({ file_id: file.id, file_name: file.name });
    const url = `${publicUrl}/browsers/${id}?tab=videos&video=${video.id}`;
    const sentences = [
      `Saved ${describeSaved(file)} It lasts ${(video.duration_ms / 1000).toFixed(1)} s.`,
      video.cut_short && `It ended early. ${video.cut_short}`,
      `Fetch it with browser_files. A person can play it at ${url}`,
    ];
    const data = { file_id: file.id, name: file.name, size: file.size, duration_ms: video.duration_ms, url };
    return { text: sentences.filter(Boolean).join(' '), data };
  },
});

const chapter = defineTool({
  name: 'browser_video_chapter',
  description: 'Begin a chapter of the video, with a title card.',
  input: {
    title: z.string().min(1).max(MAX_CHAPTER_TITLE),
    description: z.string().max(1000).optional(),
    duration: z.number().min(0).max(MAX_OVERLAY_MS).default(2000).describe('Milliseconds that the card is shown'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Add a chapter to the video' }) },
  audit: { arguments: ['duration'] },
  async run({ title, description, duration }, { send }) {
    await send(addChapter, { title, description, durationMs: duration });
    return { text: 'Added the chapter.' };
  },
});

const showActions = defineTool({
  name: 'browser_video_show_actions',
  description: 'From now on, name each action in a callout in the video.',
  input: { ...actionOverlayShape, ...TAB_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Show actions in the video' }) },
  audit: { arguments: ['duration', 'position', 'cursor'] },
  async run({ duration, position, cursor, style }, { send }) {
    await send(setActionOverlay, { overlay: { duration, position, cursor, style } });
    return { text: 'Videos from browser_start_video now show each action.' };
  },
});

const hideActions = defineTool({
  name: 'browser_video_hide_actions',
  description: 'Stop naming actions in the video.',
  input: TAB_ARGUMENTS,
  access: { effect: 'act' },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Hide actions in the video' }) },
  audit: { arguments: [] },
  async run(_args, { send }) {
    await send(setActionOverlay, { overlay: null });
    return { text: 'Videos no longer show actions.' };
  },
});

export const VIDEO_TOOLS = [startVideo, stopVideo, chapter, showActions, hideActions];
