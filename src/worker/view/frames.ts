import type { CDPSession, Frame, Page } from 'playwright-core';
import { pause } from '../../base/waiting.ts';
import { siteOf } from '../secrets/sites.ts';
import { enablePageEvents, ownCdp } from '../session/own-cdp.ts';
import type { Gesture } from '../walker/gestures.ts';
import type { Touch } from '../walker/input-targets.ts';
import type { TypedSecret } from '../walker/model.ts';
import {
  addressOf,
  type DocumentSource,
  documentLeft,
  noteReading,
  type PageDocument,
  type PageElement,
} from './documents.ts';
import { keepCallsInOrder } from './walker-calls.ts';

export const WORLD = 'wheelhouse';
const SECRET_BINDING = 'wheelhouseSecret';
const BUSY_BINDING = 'wheelhouseBusy';
const TOUCH_BINDING = 'wheelhouseTouch';
/** Between tries to reach a frame that has left one process, before Playwright has heard from the next. */
const MOVE_WAITS_MS = [20, 80, 200, 500];

interface CdpFrame {
  id: string;
  parentId?: string;
  url: string;
  loaderId: string;
  domainAndRegistry: string;
}

interface CdpFrameTree {
  frame: CdpFrame;
  childFrames?: CdpFrameTree[];
}

/**
 * What one session has told of its frames, by CDP's id of each. A frame that moves to another process is in two reports
 * for a while, and the old process may speak last, so no session's events may touch another's report.
 */
interface Report {
  /** What each frame has last loaded. Chromium reports it before the document's contexts. */
  loaded: Map<string, CdpFrame>;
  documents: Map<string, PageDocument>;
}

function noteFrames(report: Report, { frame, childFrames = [] }: CdpFrameTree): void {
  report.loaded.set(frame.id, frame);
  for (const child of childFrames) noteFrames(report, child);
}

export interface FrameEvents {
  onDocument(document: PageDocument): void;
  onSecret(document: PageDocument, secret: TypedSecret): void;
  onTouch(touch: Touch | Gesture, document: PageDocument): void;
  onGone(document: PageDocument): void;
}

/** The documents of one tab. The walker is in each before the page's own scripts run. */
export interface Frames {
  main(): Promise<PageDocument>;
  /** The document inside a frame element, if it has one that can be reached. */
  inside(owner: PageElement): Promise<PageDocument | undefined>;
  holds(document: PageDocument): boolean;
  all(): PageDocument[];
}

let lastKey = 0;

export function watchFrames(page: Page, walkerSource: string, events: FrameEvents): Frames {
  const reports = new Map<CDPSession, Report>();
  /** The session of each frame that runs in a process of its own, by CDP's id of that frame. */
  const sessions = new Map<string, CDPSession>();
  const attaching = new Map<Frame, Promise<string | undefined>>();

  const all = () => [...reports.values()].flatMap(({ documents }) => [...documents.values()]);
  const knownIn = (cdp: CDPSession | undefined, frameId: string) => cdp && reports.get(cdp)?.documents.get(frameId);

  function sourceOf({ loaded }: Report, frameId: string, origin: string): DocumentSource {
    const { url = '', loaderId = '', parentId } = loaded.get(frameId) ?? {};
    const address = addressOf({ origin, url });
    const everyFrame = [...reports.values()].flatMap((report) => [...report.loaded.values()]);
    const sites = everyFrame.map((frame) => siteOf(address, frame.domainAndRegistry));
    const site = sites.find((each) => each !== siteOf(address)) ?? siteOf(address);
    return { page, frameId, isTop: loaded.has(frameId) && !parentId, url, loaderId, origin, site };
  }

  function drop({ documents }: Report, test: (document: PageDocument) => boolean): void {
    for (const [frameId, document] of documents) {
      if (!test(document)) continue;
      documents.delete(frameId);
      document.gone = true;
      noteReading(page, false);
      events.onGone(document);
    }
  }

  function listenTo(cdp: CDPSession): Report {
    const report: Report = { loaded: new Map(), documents: new Map() };
    const { loaded, documents } = report;
    const pageWorlds = new Map<string, string>();
    reports.set(cdp, report);
    cdp.on('Page.frameNavigated', (tree) => noteFrames(report, tree));
    cdp.on('Page.frameDetached', ({ frameId }) => {
      pageWorlds.delete(frameId);
      loaded.delete(frameId);
    });
    cdp.on('Runtime.executionContextCreated', ({ context: { id, uniqueId, name, origin, auxData } }) => {
      const frameId = auxData?.frameId;
      if (frameId && auxData?.isDefault) pageWorlds.set(frameId, uniqueId);
      if (name !== WORLD || !frameId || documents.get(frameId)?.uniqueId === uniqueId) return;
      drop(report, (document) => document.frameId === frameId);
      const fresh = { key: ++lastKey, cdp, contextId: id, uniqueId, gone: false, frameIds: new Map(), refs: new Map() };
      const document = { ...fresh, ...sourceOf(report, frameId, origin), pageWorldId: () => pageWorlds.get(frameId) };
      documents.set(frameId, document);
      events.onDocument(document);
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId }) =>
      drop(report, (document) => document.uniqueId === executionContextUniqueId),
    );
    cdp.on('Runtime.executionContextsCleared', () => drop(report, () => true));
    cdp.on('close', () => {
      drop(report, () => true);
      reports.delete(cdp);
    });
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      const from = [...documents.values()].find((each) => each.contextId === executionContextId);
      if (name === SECRET_BINDING && from) events.onSecret(from, JSON.parse(payload));
      if (name === BUSY_BINDING) noteReading(page, payload !== '');
      if (name === TOUCH_BINDING && from) events.onTouch(JSON.parse(payload), from);
    });
    return report;
  }

  async function install(frame: Frame): Promise<string> {
    const cdp = await (frame === page.mainFrame() ? ownCdp(page) : page.context().newCDPSession(frame));
    keepCallsInOrder(cdp);
    const report = listenTo(cdp);
    const [frameId] = await Promise.all([
      cdp.send('Page.getFrameTree').then(({ frameTree }) => {
        noteFrames(report, frameTree);
        return frameTree.frame.id;
      }),
      enablePageEvents(cdp),
      cdp.send('Runtime.enable'),
      cdp.send('Runtime.addBinding', { name: SECRET_BINDING, executionContextName: WORLD }),
      cdp.send('Runtime.addBinding', { name: BUSY_BINDING, executionContextName: WORLD }),
      cdp.send('Runtime.addBinding', { name: TOUCH_BINDING, executionContextName: WORLD }),
      cdp.send('Page.addScriptToEvaluateOnNewDocument', {
        source: walkerSource,
        worldName: WORLD,
        runImmediately: true,
      }),
    ]);
    sessions.set(frameId, cdp);
    cdp.on('close', () => {
      attaching.delete(frame);
      if (sessions.get(frameId) === cdp) sessions.delete(frameId);
    });
    return frameId;
  }

  /** Fails, harmlessly, for a frame that shares its parent's process. */
  function attach(frame: Frame): Promise<string | undefined> {
    const attached =
      attaching.get(frame) ??
      install(frame).catch(() => {
        attaching.delete(frame);
        return undefined;
      });
    attaching.set(frame, attached);
    return attached;
  }

  /** A document in which no script has run yet, such as a frame's first blank one, has no worlds until asked. */
  async function documentOf(frameId: string, cdp: CDPSession): Promise<PageDocument | undefined> {
    const known = knownIn(cdp, frameId);
    if (known) return known;
    try {
      const { executionContextId } = await cdp.send('Page.createIsolatedWorld', { frameId, worldName: WORLD });
      await cdp.send('Runtime.evaluate', { expression: walkerSource, contextId: executionContextId });
    } catch {
      // The frame is gone, or belongs to another process.
    }
    return knownIn(cdp, frameId);
  }

  async function frameIdOf({ document, id }: PageElement): Promise<string | undefined> {
    const { cdp, uniqueId } = document;
    const expression = `wheelhouse.elementOf(${id})`;
    const { result } = await cdp.send('Runtime.evaluate', { expression, uniqueContextId: uniqueId });
    const { objectId } = result;
    if (!objectId) return undefined;
    const { node } = await cdp.send('DOM.describeNode', { objectId });
    cdp.send('Runtime.releaseObject', { objectId }).catch(() => {});
    if (node.frameId) document.frameIds.set(id, node.frameId);
    return node.frameId;
  }

  /** A frame's own session comes first: its owner's may still hold the document that the frame has left. */
  const knownAt = (owner: PageElement, frameId: string) =>
    knownIn(sessions.get(frameId), frameId) ?? knownIn(owner.document.cdp, frameId);

  async function reach(owner: PageElement, frameId: string): Promise<PageDocument | undefined> {
    const document = await documentOf(frameId, sessions.get(frameId) ?? owner.document.cdp);
    if (document) return document;
    // Only the frame that is wanted is waited for: another may be stuck.
    const found = async (frame: Frame) => ((await attach(frame)) === frameId ? frameId : Promise.reject());
    await Promise.any(page.frames().map(found)).catch(() => {});
    const cdp = sessions.get(frameId);
    return cdp && documentOf(frameId, cdp);
  }

  page.on('framenavigated', attach);
  for (const frame of page.frames()) void attach(frame);

  return {
    async main() {
      const frameId = await attach(page.mainFrame());
      const cdp = frameId && sessions.get(frameId);
      const document = cdp && (await documentOf(frameId, cdp));
      if (!document) throw documentLeft();
      return document;
    },

    async inside(owner) {
      for (const waitMs of [...MOVE_WAITS_MS, undefined]) {
        // A frame element that is moved gets a new frame, so a remembered id is good only while it has a document.
        const remembered = owner.document.frameIds.get(owner.id);
        const frameId =
          remembered && knownAt(owner, remembered) ? remembered : await frameIdOf(owner).catch(() => undefined);
        if (!frameId) break;
        const document = knownAt(owner, frameId) ?? (await reach(owner, frameId));
        if (document) return Object.assign(document, { owner });
        if (waitMs) await pause(waitMs);
      }
      return undefined;
    },

    all,
    holds: (document) => knownIn(document.cdp, document.frameId) === document,
  };
}
