import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Frame, shrink } from '../../base/frame.ts';
import { encodePng } from '../../base/png.ts';
import { pause, untilAborted, within } from '../../base/waiting.ts';
import { PICTURE_SIDE, type Picture, takePicture } from '../../protocol/commands/pictures.ts';
import { paintCover } from '../../protocol/screen-cover.ts';
import { awaitPictures } from '../actions/settle.ts';
import { handle } from '../call.ts';
import { screenCoverOf } from '../secrets/screen-cover.ts';
import type { Feature, SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { ask } from '../view/documents.ts';
import { createScreenReader } from './screen-reader.ts';

/** A script's next input comes sooner than this, and then no work has been spent on a picture that it would spoil. */
const QUIET_MS = 100;
/** A dialog is drawn by Chromium itself, so there are no frames to count. */
const DIALOG_MS = 200;
/** A later picture would no longer be of the step. */
const LATE_MS = 2000;
/** The hub asks for a step's picture within this time of the step's end. */
const ASKS_WITHIN_MS = 250;
/** Some MCP clients refuse a reply over 1 MB. */
const MAX_LARGE_CHARACTERS = 900_000;
/** Made once: a reason costs a stack trace, and every key aborts. */
const SPOILT = new Error('There has been input since the step.');

/** Resolves once the display shows what the tab's page holds now. */
async function drawn({ views }: SessionDeps, tab: Tab): Promise<void> {
  // A page answers nothing during a dialog or while it is being left.
  if (tab.dialog || tab.loading.destination) return pause(DIALOG_MS);
  const view = views.of(tab.page);
  // Asking a frame that holds a secret also makes sure that it has covered it.
  const withSecrets = view.documents().filter(({ briefing }) => briefing);
  await Promise.all([view.call('drawn'), ...withSecrets.map((document) => ask(document, 'onFrame', 'drawn', []))]);
  // The compositor is up to two frames behind the page.
  await view.call('drawn');
}

/** Tells whether the step that has just ended may have read a tab that is not on the screen. */
function watchHiddenReads({ guard, tabs }: SessionDeps): () => boolean {
  let hidden: { tab: Tab; at: number; isLatest: boolean } | undefined;
  function supersede(): void {
    if (hidden) hidden.isLatest = false;
  }
  guard.onInput(supersede);
  guard.onRead((tab) => {
    if (tab === tabs.front()) supersede();
    else hidden = { tab, at: Date.now(), isLatest: true };
  });
  return () =>
    hidden !== undefined &&
    hidden.tab !== tabs.front() &&
    !hidden.tab.page.isClosed() &&
    (hidden.isLatest || Date.now() - hidden.at < ASKS_WITHIN_MS);
}

/**
 * Takes the timeline's pictures. The hub asks for one as it records a step, and the step's reply does not wait for it.
 *
 * 1. The page draws what the step left in it. Steps that end before this wait begins share the picture.
 * 2. The display's pixels are read. If any input was sent since the step, there is no picture, since it might show
 *    the later step. The same holds if the screen was private or showed another tab.
 * 3. The picture is shrunk, and secrets are covered. It is encoded only if it differs from the last one.
 */
export const pictures: Feature = (session) => {
  const { context, host, tabs, guard } = session;
  if (host.spec.headless) return [handle(takePicture, async () => null)];

  const { takeover } = host;
  const readScreen = createScreenReader(join(host.spec.paths.sockets, 'screen.sock'));
  const followsHiddenRead = watchHiddenReads(session);
  let lastEncoded: { digest: string; png: Promise<string> } | undefined;

  let untilInput = new AbortController();
  /** The picture that a step which ends now can share. */
  let open: Promise<Frame> | undefined;
  let latest: Promise<unknown> = Promise.resolve();
  function spoilPending(): void {
    untilInput.abort(SPOILT);
    untilInput = new AbortController();
    open = undefined;
  }
  guard.onInput(spoilPending);
  context.once('close', takeover.onChange(spoilPending));

  async function capture(isStillTrue: () => boolean, side = PICTURE_SIDE): Promise<Frame> {
    const coverBefore = await screenCoverOf(session, true);
    const { frame, scale } = await readScreen((screen) => {
      const small = shrink(screen, side);
      const own = small === screen ? { ...screen, pixels: Buffer.from(screen.pixels) } : small;
      return { frame: own, scale: own.height / screen.height };
    });
    if (!isStillTrue() || takeover.mode === 'private') throw new Error('The screen has moved on.');
    for (const cover of [coverBefore, await screenCoverOf(session, true)]) paintCover(frame, cover, scale);
    return frame;
  }

  function captureStep(): Promise<Frame> {
    if (open) return open;
    const { signal } = untilInput;
    const tab = tabs.front();
    async function work(earlier: Promise<unknown>): Promise<Frame> {
      await untilAborted(Promise.all([earlier, pause(QUIET_MS)]), signal);
      await awaitPictures(tab, Date.now() + LATE_MS / 2, signal);
      open = undefined;
      await untilAborted(drawn(session, tab), signal);
      return capture(() => !signal.aborted && tabs.front() === tab);
    }
    open = within(work(latest), LATE_MS, () => new Error('The page did not draw in time.'));
    latest = open.catch(() => undefined);
    return open;
  }

  async function encode(frame: Frame, known: string | undefined): Promise<Picture> {
    const digest = createHash('sha1').update(`${frame.width}`).update(frame.pixels).digest('hex');
    if (digest === known) return { digest };
    if (digest !== lastEncoded?.digest) {
      lastEncoded = { digest, png: encodePng(frame).then((png) => png.toString('base64')) };
    }
    return { digest, png: await lastEncoded.png };
  }

  async function largePicture(): Promise<Picture> {
    const frame = await capture(() => true, 2 * PICTURE_SIDE);
    const picture = await encode(frame, undefined);
    return Number(picture.png?.length) <= MAX_LARGE_CHARACTERS
      ? picture
      : encode(shrink(frame, PICTURE_SIDE), undefined);
  }

  return [
    handle(takePicture, ({ of, known, large }) => {
      if (takeover.mode === 'private' || (of === 'step' && followsHiddenRead())) return Promise.resolve(null);
      if (large) return session.finishBeforeClose(largePicture().catch(() => null));
      const frame = of === 'step' ? captureStep() : capture(() => true);
      return session.finishBeforeClose(frame.then((taken) => encode(taken, known)).catch(() => null));
    }),
  ];
};
