import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';

export const MAX_VIDEO_SIDE = 1920;
export const MAX_VIDEO_FPS = 60;
export const MAX_OVERLAY_MS = 20_000;
export const MAX_CHAPTER_TITLE = 200;

/** The id under which a browser that records always sends its frames. The hub cuts them into videos. */
export const ALWAYS = 'always';

const sizeShape = { width: z.number().int().min(1), height: z.number().int().min(1) };

const recordingSchema = z.object({
  id: z.string(),
  ...sizeShape,
  fps: z.number(),
  /** If true, a pointer travels to each action's target. */
  cursor: z.boolean(),
  /** How long the video runs on while the page does not change. */
  stillMs: z.number(),
});
export type Recording = z.infer<typeof recordingSchema>;

/** Resolves once those that begin have a first frame, and the hub has the last frames of those that end. */
export const setRecordings = defineCommand({
  name: 'video.set_recordings',
  params: z.object({ recordings: z.array(recordingSchema) }),
  result: z.object({}),
  leavesPagesAlone: true,
});

/** Has policy judge the start of a video, and measures the tab's viewport. */
export const prepareVideo = defineCommand({
  name: 'video.prepare',
  params: z.object({}),
  result: z.object(sizeShape),
});

export const addChapter = defineCommand({
  name: 'video.add_chapter',
  params: z.object({ title: z.string(), description: z.string().optional(), durationMs: z.number() }),
  result: z.object({}),
});

const declarations = z.string().max(2000).optional();

export const actionOverlayShape = {
  duration: z.number().min(0).max(MAX_OVERLAY_MS).default(500).describe('Milliseconds that each callout stays'),
  position: z.enum(['top-left', 'top', 'top-right', 'bottom-left', 'bottom', 'bottom-right']).default('top-right'),
  cursor: z.enum(['none', 'pointer']).default('pointer'),
  style: z
    .strictObject({ point: declarations, highlight: declarations, title: declarations })
    .optional()
    .describe("CSS declarations for a marker at the action's point, a box over its target, and the callout"),
};
export const actionOverlaySchema = z.object(actionOverlayShape);
export type ActionOverlay = z.infer<typeof actionOverlaySchema>;

export const setActionOverlay = defineCommand({
  name: 'video.set_action_overlay',
  params: z.object({ overlay: actionOverlaySchema.nullable() }),
  result: z.object({}),
  leavesPagesAlone: true,
});

const frameSchema = z.object({
  /** VP9, in base64. */
  data: z.string().max(16 * 1024 ** 2),
  /** Its place in the video, after the frame before. */
  afterMs: z.number().int().min(1).max(30_000),
  /** When the page looked like this, in milliseconds since 1970. */
  at: z.number().int().min(0).max(1e14),
  /** If true, it is the last that shows the steps so far: the next one began just after it. */
  endsStep: z.boolean().optional(),
  /** The title of a chapter that begins here. */
  chapter: z.string().max(MAX_CHAPTER_TITLE).optional(),
});
export type ChunkFrame = z.infer<typeof frameSchema>;

export const MAX_CHUNK_FRAMES = 100;

const chunkSchema = z.object({
  recordingId: z.string().max(40),
  /** Names one run of an encoder. A frame can be decoded only after all of that stream's since its last key frame. */
  stream: z.string().max(40),
  number: z.number().int().min(0).max(1e9),
  width: z.number().int().min(2).max(MAX_VIDEO_SIDE),
  height: z.number().int().min(2).max(MAX_VIDEO_SIDE),
  /** No other frame of a chunk is a key frame. */
  startsWithKey: z.boolean(),
  frames: z.tuple([frameSchema], frameSchema).refine((frames) => frames.length <= MAX_CHUNK_FRAMES),
});
export type VideoChunk = z.infer<typeof chunkSchema>;

export const videoChunk = defineEvent({ name: 'video.chunk', data: chunkSchema, unmasked: true });
