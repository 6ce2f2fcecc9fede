import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { createListeners } from '../../base/listeners.ts';
import { within } from '../../base/waiting.ts';
import type { WorkerHost } from '../call.ts';
import { refusalToShow, requireShown } from '../guard/read-rules.ts';
import { addressesOf, maskNodes } from '../secrets/mask-nodes.ts';
import { createSeparation } from '../secrets/separation.ts';
import type { Description } from '../walker/model.ts';
import { createCapturer } from './capture.ts';
import { addressOf, ask, documentLeft, type PageDocument, retryOnNavigation } from './documents.ts';
import { watchFrames } from './frames.ts';
import type { PageView, PageViews, Point, Target } from './page-view.ts';
import { intoFrames } from './placement.ts';
import { withProbing } from './probe.ts';
import { createRefs } from './refs.ts';
import { createResolver } from './resolve.ts';
import { registerSelectorEngine } from './selector-engine.ts';
import { createSnapshots } from './snapshots.ts';
import { createTargets } from './targets.ts';
import { createTypedSecrets } from './typed-secrets.ts';

const FRAME_ANSWER_MS = 1000;

/** Call it before any page is used: Playwright takes a selector engine only into documents that it has yet to touch. */
export async function createPageViews(
  host: Pick<WorkerHost, 'refs' | 'masker' | 'spec'>,
  walkerFile = new URL('walker.js', import.meta.url),
): Promise<PageViews> {
  const { testIdAttribute = 'data-testid' } = host.spec;
  const [engine, walker] = await Promise.all([registerSelectorEngine(testIdAttribute), readFile(walkerFile, 'utf8')]);
  const walkerSource = `((channel, testIdAttribute) => {${walker}})('${engine.channel}', ${JSON.stringify(testIdAttribute)})`;
  const { limits } = host.spec;
  const refs = createRefs(host.refs);
  const secrets = createTypedSecrets(host.masker.secrets);
  const documents = new Set<PageDocument>();
  const separation = createSeparation({ secrets: host.masker.secrets, documents: () => [...documents] });
  const documentListeners = createListeners<PageDocument>();
  const views = new WeakMap<Page, PageView>();
  const touchListeners: Parameters<PageViews['onTouch']>[0][] = [];
  const gestureListeners: Parameters<PageViews['onGesture']>[0][] = [];

  const addressesIn = (page: Page) => [page.url(), ...separation.inTab(page).flatMap(addressesOf)];

  function createView(page: Page): PageView {
    const frames = watchFrames(page, walkerSource, {
      onDocument(document) {
        documents.add(document);
        separation.noteDocument(document);
        documentListeners.emit(document);
      },
      onSecret(document, secret) {
        document.hasSecretField = true;
        if (secret.kind !== 'field') document.holdsSecret = true;
        secrets.note(document, secret);
      },
      onTouch(touch, document) {
        if ('action' in touch) for (const listener of gestureListeners) listener(touch, document);
        else for (const listener of touchListeners) listener(touch, page);
      },
      onGone(document) {
        documents.delete(document);
        secrets.finishIn(document);
        refs.forget(document);
        snapshots.forget(document);
      },
    });
    const capturer = createCapturer(frames, refs);
    const capture: typeof capturer = async (options) => {
      const captured = await capturer(options).finally(secrets.settle);
      maskNodes(host.masker, captured.nodes);
      return captured;
    };
    void separation.noteTab(page);
    const targets = createTargets(page, refs, engine, host.masker);
    const snapshots = createSnapshots({ capture, refs, limits });

    /** Follows a question down through frames and closed roots, for as long as the answer is one of those. */
    async function innermost(
      document: PageDocument,
      question: (document: PageDocument, point: Point) => Promise<Description | undefined>,
      point: Point,
    ): Promise<Target | undefined> {
      const found = await withProbing(document, () => question(document, point));
      if (!found) return undefined;
      const inner = found.role === 'iframe' ? await frames.inside({ document, id: found.id }) : undefined;
      if (!inner) return targets.from(document, found);
      return innermost(inner, question, intoFrames(point, [await ask(document, 'framePlacement', found.id)]));
    }

    async function showsText(document: PageDocument, text: string): Promise<boolean | undefined> {
      // Each step is timed by itself, so that a stuck frame does not hide those around it.
      const inTime = <T>(step: Promise<T>) => within(step, FRAME_ANSWER_MS, documentLeft);
      const asking = withProbing(document, () => ask(document, 'showsText', text));
      const answer = await (document.isTop ? asking : inTime(asking));
      if (answer.shown) return true;
      const inFrames = answer.frames.map(async (id) => {
        const inner = await inTime(frames.inside({ document, id }));
        return inner && !(await refusalToShow(addressOf(inner))) && showsText(inner, text);
      });
      const answers = await Promise.all(inFrames.map((each) => each.catch(() => undefined)));
      return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
    }

    const inMain = <T>(work: (document: PageDocument) => Promise<T>) =>
      retryOnNavigation(async () => work(await frames.main()));

    return {
      capture,
      document: () => retryOnNavigation(frames.main),
      inside: frames.inside,
      refs,
      documents: frames.all,
      snapshot: snapshots.snapshot,
      changes: snapshots.changes,
      startOver: snapshots.startOver,
      noteFilled: snapshots.noteFilled,
      looks: snapshots.looks,
      ...createResolver({ frames, refs, engine, targets, capture, waitMs: limits.targetWaitMs }),
      at: (point) => inMain((main) => innermost(main, (document, { x, y }) => ask(document, 'at', x, y), point)),
      focused: () => inMain((main) => innermost(main, (document) => ask(document, 'focused'), { x: 0, y: 0 })),
      showsText: (text) => inMain((main) => requireShown(addressOf(main)).then(() => showsText(main, text))),
      call: async (helper, ...args) => (await ask(await frames.main(), 'onFrame', helper, args)) as never,
    };
  }

  return {
    of(page) {
      const view = views.get(page) ?? createView(page);
      views.set(page, view);
      return view;
    },
    rememberTypedSecrets: secrets.settle,
    beginCall: (page) => host.masker.setPagesOfCall(() => addressesIn(page)),
    addressesIn,
    documents: () => [...documents],
    onDocument: documentListeners.add,
    separation,
    onTouch: (listener) => void touchListeners.push(listener),
    onGesture: (listener) => void gestureListeners.push(listener),
  };
}
