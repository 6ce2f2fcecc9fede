import type { BrowserContext, Request } from 'playwright-core';
import { TRACE_LIMITS } from '../../protocol/commands/tracing.ts';
import type { Exchange } from '../logs/exchange.ts';
import { entryOf } from '../logs/har.ts';
import { pageOf } from '../session/request-page.ts';
import { sendersOfRequest } from '../session/senders.ts';
import { maskerFor, type Recording } from './recording.ts';
import type { Source } from './spool.ts';

export const MAX_BODY_BYTES = 2 * 1024 ** 2;
const MAX_READ_AT_ONCE = 200;
/** The viewer has no use for their bodies. */
const WITHOUT_BODY = /^(script|media)$/;

interface HarBody {
  text?: string;
  encoding?: string;
}

interface HarEntry {
  request: { url: string; postData?: HarBody };
  response: { content: HarBody };
}

/** The viewer takes a HAR entry, with its bodies in files of their own. */
export function addRequest(
  recording: Recording,
  { request, response, ...rest }: HarEntry,
  { source: ofPage, pageId, startedAt }: { source: Source; pageId?: string; startedAt: number },
): void {
  const { spool, session } = recording;
  const source = { ...ofPage, from: [...ofPage.from, URL.parse(request.url)?.origin ?? 'about:blank'] };
  const files: string[] = [];
  function stored({ text, encoding, ...body }: HarBody) {
    if (text === undefined || text.length > MAX_BODY_BYTES * (encoding ? 4 / 3 : 1)) return body;
    const content = encoding ? { base64: text } : { text: maskerFor(session.host.masker, source.from)(text) };
    files.push(spool.store(content, source));
    return { ...body, _file: files.at(-1) };
  }
  session.views.rememberTypedSecrets();
  const snapshot = {
    ...rest,
    pageref: pageId,
    _monotonicTime: spool.timeOf(startedAt),
    request: { ...request, postData: request.postData && stored(request.postData) },
    response: { ...response, content: stored(response.content) },
  };
  recording.add('request', source, { type: 'resource-snapshot', snapshot }, files);
}

/** Follows the requests of pages. `follow` is called for each context, and `flush` adds those that are still open. */
export function createNetworkRecorder(recording: Recording) {
  const { host, tabs } = recording.session;
  const open = new Map<Request, Exchange & { source?: Source }>();
  const seen = new WeakSet<Request>();
  let count = 0;

  /** A popup's first request has no page yet. */
  function sourceOf(request: Request): Source | undefined {
    const page = pageOf(request);
    const isTop = page && request.isNavigationRequest() && request.frame() === page.mainFrame();
    return (
      page && { ...recording.sourceOf(page, isTop ? request.url() : undefined), frames: sendersOfRequest(request) }
    );
  }

  function onRequest(request: Request): void {
    const earlier = request.redirectedFrom();
    // A redirect repeats what its first request carried, and that may have been sent in private.
    if (!recording.isOn() || !/^https?:/.test(request.url()) || (earlier && !seen.has(earlier))) return;
    if (++count > TRACE_LIMITS.requests) return void recording.spool.noteDropped();
    seen.add(request);
    recording.assets.add(request.url());
    open.set(request, { request, startedAt: Date.now(), finished: false, source: sourceOf(request) });
  }

  async function add(exchange: Exchange, source: Source): Promise<void> {
    const { request, response, startedAt } = exchange;
    const isLarge = Number(response?.headers()['content-length']) > MAX_BODY_BYTES;
    const entry = await entryOf(exchange, host.masker, !isLarge && !WITHOUT_BODY.test(request.resourceType()));
    if (entry.response.content.size === 0) recording.assets.delete(request.url());
    const page = pageOf(request);
    addRequest(recording, entry, { source, pageId: page && tabs.of(page)?.id, startedAt });
  }

  function onEnded(request: Request, finished: boolean): void {
    const exchange = open.get(request);
    open.delete(request);
    if (!exchange || !recording.mayKeep(exchange.startedAt)) return void (exchange && forget(request));
    if (recording.pending.size >= MAX_READ_AT_ONCE) return void recording.spool.noteDropped();
    const { origin } = new URL(request.url());
    const source = exchange.source ?? sourceOf(request) ?? { url: origin, from: [origin] };
    const adding = add({ ...exchange, finished }, source)
      .catch(() => recording.spool.noteDropped())
      .finally(() => recording.pending.delete(adding));
    recording.pending.add(adding);
  }

  function forget(request: Request): void {
    seen.delete(request);
    recording.assets.delete(request.url());
  }

  return {
    follow(context: BrowserContext, signal: AbortSignal): void {
      const onResponse = (response: NonNullable<Exchange['response']>) =>
        void Object.assign(open.get(response.request()) ?? {}, { response });
      const onFinished = (request: Request) => onEnded(request, true);
      const onFailed = (request: Request) => onEnded(request, false);
      context.on('request', onRequest).on('response', onResponse);
      context.on('requestfinished', onFinished).on('requestfailed', onFailed);
      signal.addEventListener('abort', () => {
        context.off('request', onRequest).off('response', onResponse);
        context.off('requestfinished', onFinished).off('requestfailed', onFailed);
      });
    },
    flush(): void {
      for (const request of [...open.keys()]) onEnded(request, false);
    },
  };
}
