import type { CDPSession } from 'playwright-core';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import type { PageDocument } from '../view/documents.ts';
import type { DomNode } from '../walker/dom-snapshot.ts';
import { addRequest, MAX_BODY_BYTES } from './network.ts';
import type { Recording } from './recording.ts';
import type { Source } from './spool.ts';

const MAX_ASSETS = 200;

/** Chromium keeps what these loaded, such as the picture of a recovery code, also after they have stopped showing it. */
const seenInPrivate = new WeakSet<PageDocument>();

/** Follows the whole session, because a trace may begin after the takeover. */
export function followPrivateTakeovers({ context, host, views }: SessionDeps): void {
  let before = host.takeover.mode;
  const stopFollowing = host.takeover.onChange((mode) => {
    if (before === 'private') for (const document of views.documents()) seenInPrivate.add(document);
    before = mode;
  });
  context.once('close', stopFollowing);
}

function imagesIn(node: DomNode): string[] {
  if (typeof node === 'string') return [];
  const [, { __playwright_current_src__: address }, ...children] = node;
  return address ? [address] : children.flatMap(imagesIn);
}

async function assetsIn(cdp: CDPSession) {
  const trees = [(await cdp.send('Page.getResourceTree')).frameTree];
  for (const tree of trees) trees.push(...(tree.childFrames ?? []));
  return trees
    .flatMap(({ frame, resources }) => resources.map((resource) => ({ ...resource, frameId: frame.id })))
    .filter(({ type, url, failed, contentSize = 0 }) => {
      return /^(Stylesheet|Image|Font)$/.test(type) && /^https?:/.test(url) && !failed && contentSize <= MAX_BODY_BYTES;
    });
}

/** The viewer draws a snapshot with the trace's responses, so those that a page had before the trace are added. */
export async function addAssets(
  recording: Recording,
  tab: Tab,
  document: PageDocument,
  { source, since, html }: { source: Source; since: number; html: DomNode },
): Promise<void> {
  const { cdp } = document;
  const shownImages = seenInPrivate.has(document) ? new Set(imagesIn(html)) : undefined;
  const missing = (await assetsIn(cdp))
    .filter(({ url, type }) => !recording.assets.has(url) && (type !== 'Image' || (shownImages?.has(url) ?? true)))
    .sort((one, other) => Number(other.type === 'Stylesheet') - Number(one.type === 'Stylesheet'))
    .slice(0, MAX_ASSETS);
  const adding = missing.map(async ({ url, frameId, mimeType, type }) => {
    recording.assets.add(url);
    const { content, base64Encoded } = await cdp.send('Page.getResourceContent', { frameId, url });
    if (!recording.mayKeep(since)) return;
    const bytes = Buffer.from(content, base64Encoded ? 'base64' : 'utf8');
    // An SVG picture is text, and is masked as text.
    const isText = !base64Encoded || mimeType.includes('svg');
    const body = isText ? { text: bytes.toString() } : { text: content, encoding: 'base64' };
    const unknown = { httpVersion: '', cookies: [], headers: [], headersSize: -1, bodySize: -1 };
    const entry = {
      startedDateTime: new Date(since).toISOString(),
      time: 0,
      request: { method: 'GET', url, queryString: [], ...unknown },
      response: {
        status: 200,
        statusText: 'Loaded earlier',
        content: { mimeType, size: bytes.length, ...body },
        ...unknown,
      },
      cache: {},
      timings: { send: 0, wait: 0, receive: 0 },
      _resourceType: type.toLowerCase(),
    };
    addRequest(recording, entry, { source, pageId: tab.id, startedAt: since - 1 });
  });
  await Promise.allSettled(adding);
}
