import { z } from 'zod';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';

const WATCHES = { role: 'viewer', capability: 'screens' } as const;

const versionSchema = z.string().regex(/^[1-9]\d{0,13}-\d{1,14}$/, "Use a video's `version`");

const videoViewSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** `agent`: from browser_start_video. `always`: from a browser that is set to record. */
  source: z.enum(['agent', 'always']),
  recording: z.boolean(),
  /** The limit that ended it early, as a sentence. */
  cut_short: z.string().nullable(),
  size: z.number(),
  width: z.number(),
  height: z.number(),
  duration_ms: z.number(),
  chapters: z.array(z.object({ title: z.string(), time_ms: z.number() })),
  /** Names the video as it is now. One that is being recorded grows. */
  version: z.string(),
  created_at: z.number(),
});
export type VideoView = z.infer<typeof videoViewSchema>;

export const listVideos = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/videos',
  summary: "List a browser's videos, newest first",
  access: WATCHES,
  query: pageQuerySchema,
  response: pageSchema(videoViewSchema),
});

export const getVideo = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/videos/:video',
  summary: "Read one video's length and chapters",
  access: WATCHES,
  response: videoViewSchema,
});

export const fetchVideo = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/videos/:video/content',
  summary: "Fetch a video's bytes, also while it is being recorded",
  access: WATCHES,
  query: z.object({
    version: versionSchema.optional().describe('Gives the video at that length, however it has grown'),
  }),
});

export const deleteVideo = defineEndpoint({
  method: 'DELETE',
  path: '/api/browsers/:id/videos/:video',
  summary: 'Delete a video',
  access: { role: 'operator', person: true },
  response: doneSchema,
});

export const findVideoPlace = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/video-place',
  summary: 'Find the video, and the place in it, that shows the page after a timeline entry',
  access: WATCHES,
  query: z.object({ at: z.coerce.number().int().min(0).max(1e14).describe("The entry's `at`") }),
  response: z.object({ place: z.object({ video: videoViewSchema, time_ms: z.number() }).nullable() }),
});
