import { shorten } from '../../base/text.ts';
import type { ActionOverlay } from '../../protocol/commands/video.ts';
import type { Box, Point } from '../view/page-view.ts';
import { callout, pointer } from './overlays.ts';
import type { Insert, Track } from './track.ts';

export interface MarkedAction {
  /** Masked. */
  sentence: string;
  /** In CSS pixels of the viewport. */
  target?: { box: Box; point: Point; viewport: Pick<Box, 'width' | 'height'> };
}

const TRAVEL_MS = 480;
const TRAVEL_FRAMES = 8;
/** With no callout, the pointer rests on its target for this long. */
const REST_MS = 320;

const pointers = new WeakMap<Track, Point>();

/** The overlay that keeps the pointer where the last action left it. */
export function restingPointer(track: Track): string | undefined {
  const point = pointers.get(track);
  return point && pointer(track.recording, point);
}

export const forgetPointer = (track: Track) => void pointers.delete(track);

function inVideo({ recording }: Track, { box, point, viewport }: NonNullable<MarkedAction['target']>) {
  const scale = Math.min(recording.width / viewport.width, recording.height / viewport.height);
  const place = ({ x, y }: Point) => ({
    x: (recording.width - viewport.width * scale) / 2 + x * scale,
    y: (recording.height - viewport.height * scale) / 2 + y * scale,
  });
  return { point: place(point), box: { ...place(box), width: box.width * scale, height: box.height * scale } };
}

function travel(from: Point, to: Point): Point[] {
  if (from.x === to.x && from.y === to.y) return [];
  return Array.from({ length: TRAVEL_FRAMES }, (_, index) => {
    const eased = (1 - Math.cos((Math.PI * index) / TRAVEL_FRAMES)) / 2;
    return { x: from.x + (to.x - from.x) * eased, y: from.y + (to.y - from.y) * eased };
  });
}

/** Puts the pointer's way and the callout into the video, over the page as it was before the action. */
export function markAction(track: Track, { sentence, target }: MarkedAction, overlay: ActionOverlay | null): void {
  const size = track.recording;
  const place = target && inVideo(track, target);
  const inserts: Insert[] = [];
  if (place && (overlay ? overlay.cursor === 'pointer' : size.cursor)) {
    const from = pointers.get(track) ?? { x: size.width / 2, y: size.height / 2 };
    for (const point of travel(from, place.point)) {
      inserts.push({ overlay: pointer(size, point), holdMs: TRAVEL_MS / TRAVEL_FRAMES });
    }
    pointers.set(track, place.point);
    if (!overlay) inserts.push({ overlay: restingPointer(track), holdMs: REST_MS });
  }
  if (overlay) {
    const action = { sentence: shorten(sentence, 160), ...place, pointer: pointers.get(track) };
    inserts.push({ overlay: callout(size, action, overlay), holdMs: overlay.duration });
  }
  if (inserts.length > 0) track.insert(inserts, restingPointer(track));
}
