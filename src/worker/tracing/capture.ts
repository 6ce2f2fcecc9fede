import type { CDPSession } from 'playwright-core';
import { within } from '../../base/waiting.ts';
import { webOriginOf } from '../../protocol/address.ts';
import type { Tab } from '../session/tab.ts';
import { addressOf, ask, type PageDocument } from '../view/documents.ts';
import type { Box, Point } from '../view/page-view.ts';
import { addAssets } from './assets.ts';
import type { Recording } from './recording.ts';

/** The most that a capture adds to a call. */
export const CAPTURE_MS = 3000;
const MAX_FRAMES = 20;
const JPEG_QUALITY = 60;

interface Moment {
  callId: string;
  phase: 'action' | 'after';
  /** In pixels of the screen. */
  target?: Box;
}

const originsOf = (documents: PageDocument[]) => [
  ...new Set(documents.flatMap((each) => webOriginOf(addressOf(each)) ?? [])),
];

/** Adds a tab's DOM and picture. Gives the middle of the target, in the viewport. Never rejects. */
export async function capture(recording: Recording, tab: Tab, moment: Moment): Promise<Point | undefined> {
  const { session, spool } = recording;
  // A page answers nothing during a dialog or while it is being left, and no agent may see the browser's own pages.
  const isReadable = /^(https?|about|data|blob|chrome-error):/.test(tab.page.url());
  if (!recording.isOn() || !isReadable || tab.dialog || tab.loading.destination || tab.crashed) return undefined;
  const view = session.views.of(tab.page);
  const since = Date.now();
  const source = recording.sourceOf(tab.page);
  const { callId, phase } = moment;
  const sessions = new Set<CDPSession>();
  let framesLeft = MAX_FRAMES;
  let isLate = false;

  async function work(): Promise<Point | undefined> {
    const [main, viewport] = await Promise.all([view.document(), view.call('viewport')]);
    // Policy is asked about `source`, so nothing of a later page may pass under it.
    const isStillTrue = () =>
      !isLate && !main.gone && recording.mayKeep(since) && recording.sourceOf(tab.page).url === source.url;
    const { target } = moment;
    const box = target && { ...target, x: target.x - viewport.x, y: target.y - viewport.y };

    async function addDom(document: PageDocument, frameId: string): Promise<void> {
      const { frames, url, ...dom } = await ask(document, 'domSnapshot', frameId, (document === main && box) || null);
      if (!isStillTrue()) return;
      const frame = { pageId: tab.id, frameId, frameUrl: url, isMainFrame: document === main };
      const snapshot = { callId, phase, ...frame, ...dom, timestamp: spool.timeOf(), resourceOverrides: [] };
      const own = { ...source, frames: originsOf([document]) };
      recording.add('dom', own, { type: 'frame-snapshot', snapshot });
      const isNewSession = !sessions.has(document.cdp);
      sessions.add(document.cdp);
      const inFrames = frames.map(async (id) => {
        const inner = framesLeft-- > 0 ? await view.inside({ document, id }) : undefined;
        if (inner) await addDom(inner, `${frameId}-${id}`);
      });
      const assets = isNewSession && addAssets(recording, tab, document, { source: own, since, html: dom.html });
      await Promise.allSettled([...inFrames, assets]);
    }

    async function addPicture(): Promise<void> {
      // Asking a frame that is about to learn of a secret also makes sure that it has covered it.
      const briefed = view.documents().filter(({ briefing }) => briefing);
      await Promise.all(briefed.map((document) => ask(document, 'onFrame', 'drawn', [])));
      const { data } = await tab.cdp.send('Page.captureScreenshot', { format: 'jpeg', quality: JPEG_QUALITY });
      if (!isStillTrue()) return;
      const file = spool.store({ base64: data }, source, 'jpeg');
      const { width, height } = viewport;
      const frame = { type: 'screencast-frame', pageId: tab.id, file, width, height, timestamp: spool.timeOf() };
      recording.add('picture', { ...source, frames: originsOf(view.documents()) }, frame, [file]);
    }

    await Promise.allSettled([addDom(main, tab.id), addPicture()]);
    return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }

  return within(work(), CAPTURE_MS, () => new Error('The page is busy.'))
    .catch(() => undefined)
    .finally(() => {
      isLate = true;
    });
}
