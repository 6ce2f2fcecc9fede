import { runInNewContext } from 'node:vm';
import type { Page, Request } from 'playwright-core';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { exportHar, listRequests, readRequest } from '../../protocol/commands/logs.ts';
import type { ShownAs } from '../../protocol/intent.ts';
import { releaseRequest } from '../cdp/playwright-internals.ts';
import { stage } from '../files/staging.ts';
import { onlyShown, requireShown } from '../guard/read-rules.ts';
import { onEachContext } from '../session/each-context.ts';
import type { Feature } from '../session/feature.ts';
import { pageOf } from '../session/request-page.ts';
import { noteRequesters, sendersOfRequest } from '../session/senders.ts';
import { readOptions } from '../session/tab-command.ts';
import { droppedNote, excerptOf, hiddenNote } from './excerpt.ts';
import { type Exchange, outcomeOf } from './exchange.ts';
import { harOf } from './har.ts';
import { logPerPage } from './page-log.ts';
import { redactUrl } from './redaction.ts';
import { costOf } from './request-cost.ts';
import { detailsOf } from './request-details.ts';
import { socketDetails } from './socket-details.ts';
import { type SocketRecord, socketOutcome, socketRecorder } from './web-sockets.ts';

const STATIC_TYPES = new Set(['image', 'font', 'script', 'stylesheet', 'media', 'manifest', 'texttrack', 'other']);
const FILTER_TIMEOUT_MS = 2000;

type LoggedExchange = Exchange & { senders: string[]; number?: number };
type Entry = LoggedExchange | SocketRecord;

const SHOWN_AS: ShownAs = 'browser_network_requests';

function sendersOf(entry: Entry): string[] {
  if ('request' in entry) return entry.senders;
  const origin = entry.requestHeaders.filter(({ name }) => name.toLowerCase() === 'origin');
  return [...entry.from.slice(0, 1), ...origin.map(({ value }) => value)];
}

function isStatic(entry: Entry): boolean {
  if (!('request' in entry)) return false;
  const { request, response } = entry;
  const failed = response ? response.status() >= 400 : request.failure() !== null;
  return STATIC_TYPES.has(request.resourceType()) && request.method() === 'GET' && !failed;
}

/** Under a time limit, because a careless pattern would otherwise stop the whole worker. */
function matching<Row extends { url: string }>(rows: Row[], filter: string | undefined): Row[] {
  if (!filter) return rows;
  try {
    const code = 'const pattern = new RegExp(filter); rows.filter((row) => pattern.test(row.url))';
    return runInNewContext(code, { rows, filter }, { timeout: FILTER_TIMEOUT_MS });
  } catch {
    throw new WheelhouseError('invalid_argument', '`filter` is not a regular expression, or takes too long.', {
      next: 'Use a simple one, such as /api/.*user, with a backslash before any ( [ ? or + that is meant literally.',
    });
  }
}

export const networkLog: Feature = ({ context: firstContext, host, tabs, onTab }) => {
  const logOf = logPerPage<Entry>(host.spec.limits.logEntries, (entry) => {
    // One that is still open may have a route waiting on it.
    if ('request' in entry && (entry.finished || entry.request.failure())) releaseRequest(entry.request);
  });
  const recordSockets = socketRecorder(host);
  const exchanges = new WeakMap<Request, LoggedExchange>();
  const documentStarts = new WeakMap<Page, number>();
  const { takeover } = host;

  function update(request: Request, change: Partial<Exchange>): void {
    const exchange = exchanges.get(request);
    if (!exchange) return;
    Object.assign(exchange, change);
    const page = exchange.number === undefined ? pageOf(request) : undefined;
    if (!page) return;
    exchange.number = logOf(page).add(exchange);
    noteRequesters(page, request.url(), exchange.senders);
    if (request.isNavigationRequest() && request.frame() === page.mainFrame() && !request.redirectedFrom()) {
      documentStarts.set(page, exchange.number);
    }
  }

  onEachContext(tabs, (context) => {
    const followSockets = (page: Page) => recordSockets(page, logOf(page).add);
    for (const page of context.pages()) followSockets(page);
    context.on('page', followSockets);
    context.on('request', (request) => {
      // Chromium's PDF viewer loads some hundred files of its own.
      if (request.url().startsWith('chrome')) return;
      // A redirect repeats what its first request carried.
      const earlier = request.redirectedFrom();
      if (takeover.mode === 'private' || (earlier && !exchanges.has(earlier))) return;
      exchanges.set(request, { request, startedAt: Date.now(), finished: false, senders: sendersOfRequest(request) });
      update(request, {});
    });
    context.on('response', (response) => update(response.request(), { response }));
    context.on('requestfinished', (request) => update(request, { finished: true, endedAt: Date.now() }));
    context.on('requestfailed', (request) => update(request, { endedAt: Date.now() }));
  });
  tabs.onOpened(({ cdp, page }) => {
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      logOf(page).markDocument(documentStarts.get(page));
      documentStarts.delete(page);
    });
  });
  const stopFollowing = takeover.onChange((mode) => {
    if (mode !== 'private') return;
    for (const { page } of tabs.list()) {
      for (const [, entry] of logOf(page).list(true).entries)
        if ('request' in entry && !entry.finished) entry.sealed = true;
    }
  });
  firstContext.once('close', stopFollowing);

  async function rowsOf(page: Page, all: boolean, filter: string | undefined) {
    const { entries, dropped } = logOf(page).list(all);
    const shown = await onlyShown(entries, ([, entry]) => sendersOf(entry), SHOWN_AS);
    const rows = shown.map(([number, exchange]) => {
      return {
        number,
        exchange,
        url: host.masker.mask(redactUrl('request' in exchange ? exchange.request.url() : exchange.url), []),
      };
    });
    return { rows: matching(rows, filter), dropped, hidden: entries.length - shown.length };
  }

  const reading = (sentence: string) => ({ ...readOptions(sentence, SHOWN_AS), immediate: true });

  return [
    onTab(listRequests, reading('List network requests'), async ({ filter, all, toFile, ...params }, { tab }) => {
      const { rows, dropped, hidden } = await rowsOf(tab.page, all, filter);
      const shown = rows.filter(({ exchange }) => params.static || !isStatic(exchange));
      const summary = [
        `${counted(shown.length, filter ? 'matching request' : 'request')}${all ? '' : ' since the page loaded'}.`,
        shown.length < rows.length ? ` \`static\` shows ${rows.length - shown.length} more.` : '',
        droppedNote(dropped),
        hiddenNote(hidden),
      ].join('');
      const lines = shown.map(async ({ number, exchange, url }) => {
        const [method, outcome] =
          'request' in exchange
            ? [exchange.request.method(), `${outcomeOf(exchange)} ${await costOf(exchange)}`]
            : ['GET', socketOutcome(exchange)];
        return `${number}. ${method} ${shorten(url, toFile ? 8000 : 300)} ${outcome}`;
      });
      return excerptOf(host, summary, await Promise.all(lines), toFile);
    }),

    onTab(readRequest, reading('Read a network request'), async (params, { tab }) => {
      const exchange = logOf(tab.page).get(params.index);
      for (const sender of exchange ? sendersOf(exchange) : []) await requireShown(sender, SHOWN_AS);
      if (exchange)
        return 'request' in exchange ? detailsOf(host, exchange, params) : socketDetails(host, exchange, params);
      throw new WheelhouseError('not_found', `This tab has no request ${params.index}, or no longer keeps it.`, {
        next: 'Take a number from browser_network_requests.',
      });
    }),

    onTab(exportHar, reading('Export the network log'), async ({ filter, ...params }, { tab, signal }) => {
      const { rows, hidden } = await rowsOf(tab.page, true, filter);
      const chosen = rows.map(({ exchange }) => exchange);
      const staged = await stage(host.spec, harOf(chosen, { ...params, masker: host.masker, signal }));
      return { ...staged, count: chosen.length, note: hiddenNote(hidden) };
    }),
  ];
};
