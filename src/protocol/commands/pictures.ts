import { z } from 'zod';
import { defineCommand } from '../command.ts';

/** The longer side of a picture, in pixels. */
export const PICTURE_SIDE = 640;

const MAX_BASE64_CHARACTERS = 2 * 1024 * 1024;

const pictureSchema = z.object({
  /** The same for two pictures that look the same. */
  digest: z.string().max(100),
  /** In base64, where every PNG starts with these letters. Left out if the hub already has it. */
  png: z.string().max(MAX_BASE64_CHARACTERS).startsWith('iVBORw0KGg').optional(),
});
export type Picture = z.infer<typeof pictureSchema>;

/** A small picture of the screen, with secrets covered. Null if no true one can be had. */
export const takePicture = defineCommand({
  name: 'screen.take_picture',
  params: z.object({
    /** `step` is the screen once the step that has just ended is drawn, and before the next one changes it. */
    of: z.enum(['step', 'now']),
    /** The digest of the last picture that the hub stored. */
    known: z.string().optional(),
    /** If true, the picture is twice as wide, unless it would then be too heavy for an MCP reply. For `now` only. */
    large: z.boolean().optional(),
  }),
  result: pictureSchema.nullable(),
  unmasked: true,
  leavesPagesAlone: true,
});
