// What the worker's pointer actions run in a page. See action-helpers.ts.

import { findElement } from '../identity.ts';
import { elementAt } from '../tree.ts';
import { type AimOptions, aim, obstacleOverFrame } from './aim.ts';
import { appearanceChanges, selectedText, watchAppearance } from './appearance-watch.ts';
import {
  clickOutcome,
  type GuardOptions,
  guardClick,
  listenForClicks,
  pressLanded,
  swallowNextClick,
} from './click-guard.ts';
import { dragFault, noteScrollPositions, prepareToUndoDrag, watchDrag, wouldTakeDrop } from './drag-watch.ts';
import { dropSpot, trackDropSpot } from './drop-spot.ts';
import type { Point } from './hit-target.ts';
import {
  hoverOutcome,
  listenForMouse,
  listenForMoves,
  ownsPoint,
  receivedMouse,
  receivesMouseOver,
} from './mouse-probe.ts';
import { guardTap, listenForTaps, tapOutcome } from './tap-guard.ts';
import { awaitUnseenTimers } from './unseen-timers.ts';

export function listenToPointer(): void {
  listenForClicks();
  listenForTaps();
  listenForMoves();
}

const guardFor = ({ taps }: GuardOptions) => (taps ? guardTap : guardClick);

export const pointerElementHelpers = {
  aim,
  /** Aims, and arms the click guard in the same task. */
  aimAndGuard(element: Element, options: AimOptions, guard: GuardOptions) {
    const aimed = aim(element, options);
    if ('point' in aimed) guardFor(guard)(element, guard, !receivesMouseOver(elementAt(aimed.point.x, aimed.point.y)));
    return aimed;
  },
  /** For a press at given coordinates. */
  guardClick: (element: Element, guard: GuardOptions) => guardFor(guard)(element, guard, !receivesMouseOver(element)),
  /** As a screen reader does. */
  activate(element: Element) {
    if (!(element instanceof HTMLElement)) return;
    element.focus({ preventScroll: true });
    element.click();
  },
  ignoresClicks: (element: Element) => element.matches(':disabled'),
  obstacleOverFrame,
  hoverOutcome,
  noteScrollPositions,
  trackDropSpot: (element: Element, offset: Point, sourceId: number | null) =>
    trackDropSpot(element, offset, sourceId === null ? undefined : findElement(sourceId)),
  watchAppearance: (element: Element, isHover: boolean) => watchAppearance(element, isHover),
};

export const pointerFrameHelpers = {
  clickOutcome,
  tapOutcome,
  pressLanded,
  swallowNextClick,
  listenForMouse,
  receivedMouse,
  ownsPoint,
  watchDrag,
  wouldTakeDrop,
  dragFault,
  prepareToUndoDrag,
  dropSpot,
  selectedText,
  watchAppearance: () => watchAppearance(),
  appearanceChanges,
  awaitUnseenTimers,
};
