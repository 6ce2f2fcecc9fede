import { paginate, showPage } from '../../base/paging.ts';
import { findInPage, readPage, takeSnapshot } from '../../protocol/commands/seeing.ts';
import { stage } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import type { Tab } from '../session/tab.ts';
import type { TabCall } from '../session/tab-command.ts';
import type { SeenNode } from './capture.ts';
import type { PageDocument } from './documents.ts';
import { completeEditors } from './editors.ts';
import { takeFieldMatches } from './field-matches.ts';
import { find, locatorOf } from './find.ts';
import { toLines } from './lines.ts';
import { toMarkdown } from './markdown.ts';
import { SPARSE_NOTE, scrollThrough } from './virtual-list.ts';

const UNLIMITED = Number.POSITIVE_INFINITY;
const KEEP_READING_MS = 120_000;

interface Reading {
  markdown: string;
  note?: string;
  /** Absent for a PDF, which the hub reads. */
  document?: PageDocument;
}

/** The later pages of a text are cut from the same reading as its first, so that no row is lost between two. */
interface KeptReading extends Reading {
  key: string;
  pages: string[];
  expiry: NodeJS.Timeout;
}

const sparseIn = (nodes: SeenNode[]): SeenNode[] =>
  nodes.flatMap((node) => (node.sparse ? [node] : sparseIn(node.children ?? [])));

export const seeing: Feature = ({ host, notices, views, onTab }) => {
  const { actionTokens, snapshotTokens } = host.spec.limits;
  const kept = new WeakMap<Tab, KeptReading>();

  async function sight(tab: Tab, text: string, toFile: boolean, note = '') {
    // A staged file does not pass the link, which masks all else.
    const staged = toFile ? await stage(host.spec, host.masker.mask(text)) : undefined;
    return { facts: await pageFactsOf(tab, notices), text: [!staged && text, note].filter(Boolean).join('\n'), staged };
  }

  async function read(on: TabCall, query: string | undefined, scroll: boolean): Promise<Reading> {
    const { tab, call, signal } = on;
    const view = views.of(tab.page);
    const root = query === undefined ? undefined : (await view.resolve(query, { signal })).element;
    async function scrolling(start: Parameters<typeof scrollThrough>[1]): Promise<Reading> {
      const { text, complete } = await scrollThrough(view, start, { signal, deadline: call.deadline });
      const note = complete ? undefined : 'Time ran out before the end of the list. Read it again to go on from here.';
      return { markdown: text, note, document: start.document };
    }
    const { nodes, top, contentType, sparse } = await view.capture({ root, extent: 'whole', prose: true });
    if (contentType === 'application/pdf') return { markdown: '' };
    const hasEditor = await completeEditors(nodes, call.deadline);
    const [list] = sparseIn(nodes);
    if (scroll && (list || !hasEditor)) return scrolling(root ?? (sparse || !list ? { document: top } : list));
    const inner = list && `A list here draws only its rows in view. For all: target=${view.refs.of(list)} scroll=true.`;
    const note = sparse && !hasEditor ? SPARSE_NOTE : inner;
    return { markdown: toMarkdown(nodes, tab.page.url()), note, document: top };
  }

  function keep(tab: Tab, key: string, reading: Reading): KeptReading {
    clearTimeout(kept.get(tab)?.expiry);
    // Masked before it is cut, so that no secret lies across two pages.
    const pages = paginate(host.masker.mask(reading.markdown), snapshotTokens * 0.98);
    const fresh = { ...reading, key, pages, expiry: setTimeout(() => kept.delete(tab), KEEP_READING_MS).unref() };
    kept.set(tab, fresh);
    return fresh;
  }

  return [
    onTab(
      takeSnapshot,
      { use: 'read', intent: () => ({ sentence: 'Take a snapshot' }) },
      async ({ target: query, depth, boxes, toFile }, { tab, call, signal }) => {
        const view = views.of(tab.page);
        const target = query === undefined ? undefined : await view.resolve(query, { signal });
        const tokens = toFile ? UNLIMITED : snapshotTokens;
        return sight(tab, await view.snapshot({ seat: call.seat, signal }, { target, depth, boxes, tokens }), toFile);
      },
    ),

    onTab(
      findInPage,
      { use: 'read', intent: () => ({ sentence: 'Search the page' }) },
      async ({ pattern, maxResults, toFile }, { tab, call }) => {
        const view = views.of(tab.page);
        const { nodes, contentType } = await view.capture({ extent: 'whole' });
        if (contentType === 'application/pdf') return sight(tab, 'This is a PDF. browser_read gives its text.', false);
        await completeEditors(nodes, call.deadline);
        const inFields = takeFieldMatches(nodes, locatorOf(pattern), host.masker.mask);
        const tokens = toFile ? UNLIMITED : maxResults ? snapshotTokens * 0.98 : actionTokens * 0.95;
        return sight(
          tab,
          find(toLines(nodes), pattern, { results: maxResults ?? UNLIMITED, tokens }, view.refs, inFields),
          toFile,
        );
      },
    ),

    onTab(readPage, { use: 'read', intent: () => ({ sentence: 'Read the page' }) }, async (params, on) => {
      const { tab, call } = on;
      const key = JSON.stringify([call.seat, params.target, params.scroll, views.of(tab.page).looks()]);
      const earlier = params.page > 1 ? kept.get(tab) : undefined;
      const reading =
        earlier?.key === key && !earlier.document?.gone
          ? earlier
          : keep(tab, key, await read(on, params.target, params.scroll));
      if (!reading.document) return { ...(await sight(tab, '', false)), isPdf: true };
      return sight(
        tab,
        params.toFile ? reading.markdown : showPage(reading.pages, params.page),
        params.toFile,
        reading.note,
      );
    }),
  ];
};
