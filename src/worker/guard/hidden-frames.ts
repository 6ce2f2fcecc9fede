import type { ElementHandle, Frame, Page } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { refusalToShow } from './read-rules.ts';

/** Ends a veil that the worker never came back for. It is longer than any call. */
const VEIL_MS = 600_000;

/** The outermost frames of which the rules allow no picture. */
async function hiddenFramesIn(outer: Frame): Promise<Frame[]> {
  const found = outer
    .childFrames()
    .map(async (frame) =>
      (await refusalToShow(frame.url(), 'browser_take_screenshot')) ? frame : hiddenFramesIn(frame),
    );
  return (await Promise.all(found)).flat();
}

/** An animation changes neither the DOM nor the focus. */
async function veil(frame: Frame) {
  const owner = (await frame.frameElement()) as ElementHandle<Element>;
  const animation = await owner.evaluateHandle((element, ms) => element.animate({ opacity: [0, 0] }, ms), VEIL_MS);
  return {
    holds: () => owner.evaluate((element) => getComputedStyle(element).opacity === '0'),
    async lift() {
      await animation.evaluate((own) => own.cancel());
      await Promise.all([animation.dispose(), owner.dispose()]);
    },
  };
}

/** Takes a picture of the page, with a gap for each frame that a rule hides. `gaps` counts them. */
export async function withoutHiddenFrames<T>(page: Page, take: () => Promise<T>): Promise<{ taken: T; gaps: number }> {
  const hidden = await hiddenFramesIn(page.mainFrame());
  const veils = (await Promise.allSettled(hidden.map(veil))).flatMap((each) => ('value' in each ? each.value : []));
  try {
    const taken = await take();
    const held = await Promise.all(veils.map(({ holds }) => holds()));
    const isNew = (frame: Frame) => !hidden.includes(frame);
    if (held.filter(Boolean).length === hidden.length && !(await hiddenFramesIn(page.mainFrame())).some(isNew)) {
      return { taken, gaps: hidden.length };
    }
    throw new WheelhouseError(
      'permission_denied',
      'The page has a frame that a rule hides, and it could not be left out.',
      {
        next: 'Try again once the page is at rest, or take a snapshot.',
      },
    );
  } finally {
    await Promise.allSettled(veils.map(({ lift }) => lift()));
  }
}
