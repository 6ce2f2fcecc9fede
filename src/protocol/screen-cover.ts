import { z } from 'zod';
import type { Frame } from '../base/frame.ts';

/** How much of a picture of the screen must be painted over to hide a secret. From least to most. */
export const screenCoverSchema = z.enum(['nothing', 'toolbar', 'screen']);
export type ScreenCover = z.infer<typeof screenCoverSchema>;

/** Chromium's tabs and address bar, at the top of a maximized window. */
export const TOOLBAR_HEIGHT = 87;
const GREY = 0x44;

/** `scale` is the frame's height over the screen's. */
export function paintCover(frame: Frame, cover: ScreenCover, scale = 1): void {
  const toolbar = Math.min(Math.ceil(TOOLBAR_HEIGHT * scale), frame.height);
  const rows = { nothing: 0, toolbar, screen: frame.height }[cover];
  frame.pixels.fill(GREY, 0, rows * frame.width * 4);
}
