import { z } from 'zod';
import type { Frame } from '../base/frame.ts';

/** How much of a picture of the screen must be painted over to hide a secret. From least to most. */
export const screenCoverSchema = z.enum(['nothing', 'toolbar', 'screen']);
export type ScreenCover = z.infer<typeof screenCoverSchema>;

/** Chromium's tabs and address bar, at the top of a maximized window. */
export const TOOLBAR_HEIGHT = 87;
const GREY = 0x44;

export function paintCover(frame: Frame, cover: ScreenCover): void {
  const rows = { nothing: 0, toolbar: Math.min(TOOLBAR_HEIGHT, frame.height), screen: frame.height }[cover];
  frame.pixels.fill(GREY, 0, rows * frame.width * 4);
}
