import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { crop, type Frame } from '../../base/frame.ts';
import { authorizeScreenInput } from '../../protocol/commands/guard.ts';
import { requireHeaded, type Screen } from '../../screens/directory.ts';
import { humanInControl, type Lease } from '../../screens/lease.ts';
import type { Keyboard } from '../../screens/rfb/typing.ts';
import type { Box, Size } from '../../screens/rfb/wire.ts';
import type { ToolContext } from '../tool.ts';

export const SCREEN_SERVICES = ['screens', 'browsers'] as const;

export const vncTypeSchema = z
  .string()
  .min(1)
  .max(100)
  .optional()
  .describe('"browser" (the default: your own), a browser\'s id or name, or a desktop\'s name');

export const coordinateSchema = z.number().int().min(0);

const sideSchema = z.number().int().min(1);
export const regionSchema = z
  .strictObject({ x: coordinateSchema, y: coordinateSchema, width: sideSchema, height: sideSchema })
  .optional()
  .describe('Only this part of the screen');

export interface OnScreen extends Keyboard {
  screen: Screen;
  /** Also aborts when a person takes the wheel. */
  signal: AbortSignal;
}

/**
 * Runs `use` on a screen that the caller may reach, for as long as no person's control stands in the way.
 * Input is checked against the rules on the pages that the screen shows.
 */
export async function onScreen<T>(
  context: ToolContext<(typeof SCREEN_SERVICES)[number]>,
  vncType: string | undefined,
  purpose: 'read' | 'act',
  use: (target: OnScreen) => Promise<T>,
): Promise<T> {
  const { caller, services, intent } = context;
  const { directory, control } = services.screens;
  const screen = await directory.find(caller, vncType, purpose === 'read' ? 'watch' : 'control');
  requireHeaded(screen);
  context.note({ screen: screen.id });
  if (screen.kind === 'browser') {
    await context.browser(screen.id);
    await services.browsers.wake(screen.id, caller);
    services.browsers.touch(screen.id);
  }
  if (purpose === 'act') {
    await (screen.kind === 'browser' ? context.send(authorizeScreenInput, { intent }) : context.authorize(intent));
  }

  // An outside desktop is no browser, so the pipeline knows nothing of its lease.
  const takeover = new AbortController();
  const abortIfBlockedBy = (lease: Lease | undefined) => {
    if (lease?.screenId === screen.id && (purpose === 'act' || lease.private)) takeover.abort(humanInControl(lease));
  };
  const stopListening = control.onChange((event) => abortIfBlockedBy(event.type === 'taken' ? event.lease : undefined));
  const signal = AbortSignal.any([context.signal, takeover.signal]);
  try {
    abortIfBlockedBy(await control.current(screen.id));
    const prepareKey = directory.keyPreparer(screen);
    const result = await directory.withClient(screen, signal, (client) => use({ client, prepareKey, screen, signal }));
    // A private takeover on another replica may not have been reported, and what was read during it must not go out.
    if (purpose === 'read') abortIfBlockedBy(await control.current(screen.id));
    takeover.signal.throwIfAborted();
    return result;
  } finally {
    stopListening();
  }
}

export function requireOnScreen({ x, y }: { x: number; y: number }, { width, height }: Size): void {
  if (x < width && y < height) return;
  throw new WheelhouseError('invalid_argument', `(${x}, ${y}) lies off the screen, which is ${width} by ${height}.`, {
    next: "Give pixels of the whole screen, from its top left corner, as desktop_find's boxes do.",
    details: { width, height },
  });
}

/** A region that reaches over the edge ends there. */
export function cropTo(frame: Frame, region: Box | undefined): Frame {
  if (!region) return frame;
  requireOnScreen(region, frame);
  const width = Math.min(region.width, frame.width - region.x);
  return crop(frame, { ...region, width, height: Math.min(region.height, frame.height - region.y) });
}

/** From a region's own pixels to the screen's. */
export const toScreenBox = (box: Box, region: Box | undefined): Box => ({
  ...box,
  x: box.x + (region?.x ?? 0),
  y: box.y + (region?.y ?? 0),
});
