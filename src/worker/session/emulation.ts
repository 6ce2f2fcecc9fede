import type { CDPSession, Page } from 'playwright-core';
import { z } from 'zod';
import { mediaShape } from '../../protocol/commands/actions.ts';

export const emulationSchema = z.object({
  viewport: z.object({ width: z.number(), height: z.number() }).optional(),
  media: z.object(mediaShape).optional(),
});
export type Emulation = z.infer<typeof emulationSchema>;

/** Applies `change`, and notes it on the tab so that it can be applied again after a sleep or a crash. */
export async function emulate(tab: { page: Page; cdp: CDPSession; emulation: Emulation }, change: Emulation) {
  const { viewport, media } = change;
  if (viewport) {
    await tab.cdp.send('Emulation.setDeviceMetricsOverride', { ...viewport, deviceScaleFactor: 0, mobile: false });
    tab.emulation.viewport = viewport;
  }
  if (media) {
    await tab.page.emulateMedia(media);
    tab.emulation.media = { ...tab.emulation.media, ...media };
  }
}
