import { pause } from '../../base/waiting.ts';
import { findDevice } from '../emulation/devices.ts';
import { toTouchPoint } from '../emulation/screen-mapping.ts';
import type { Tab } from '../session/tab.ts';
import type { Point } from '../view/page-view.ts';

/** Chromium takes two taps that are closer than this for a double tap. */
const DOUBLE_TAP = { ms: 450, pixels: 50 };
const MODIFIER_BITS = { Alt: 1, Control: 2, ControlOrMeta: 2, Meta: 4, Shift: 8 };

interface Taps {
  count?: number;
  modifiers?: (keyof typeof MODIFIER_BITS)[];
  holdMs?: number;
}

const lastTaps = new WeakMap<Tab, Point & { at: number }>();

/** A finger has no other button than the left one. */
export const isTap = ({ emulation: { device } }: Tab, { button = 'left' }: { button?: string }): boolean =>
  button === 'left' && Boolean(device && findDevice(device)?.hasTouch);

/** Waits until a tap would not count as the second half of an earlier one. Without `point`, wherever it falls. */
export async function awaitSeparateTap(tab: Tab, point?: Point): Promise<void> {
  const last = lastTaps.get(tab);
  if (!last || Date.now() >= last.at + DOUBLE_TAP.ms) return;
  // The page may have been panned since, so what counts is the place on the screen.
  const next = point ? await toTouchPoint(tab, point) : last;
  if (Math.hypot(next.x - last.x, next.y - last.y) > DOUBLE_TAP.pixels) return;
  const left = last.at + DOUBLE_TAP.ms - Date.now();
  if (left > 0) await pause(left);
}

export async function sendTaps(tab: Tab, point: Point, { count = 1, modifiers: held = [], holdMs }: Taps) {
  const modifiers = held.reduce((bits, key) => bits | MODIFIER_BITS[key], 0);
  const onScreen = await toTouchPoint(tab, point);
  const touchPoints = [onScreen];
  // Given times keep a busy machine from turning a tap into a long press, or a double tap into two.
  let timestamp = Date.now() / 1000;
  for (let sent = 0; sent < count; sent++) {
    const down = tab.cdp.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints, modifiers, timestamp });
    if (holdMs) await down.then(() => pause(holdMs));
    timestamp += (holdMs ?? 1) / 1000;
    const up = tab.cdp.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [], modifiers, timestamp });
    await Promise.all([down, up]);
    timestamp += 0.05;
  }
  lastTaps.set(tab, { ...onScreen, at: Date.now() });
}
