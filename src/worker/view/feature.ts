import { paginate, showPage } from '../../base/paging.ts';
import { findInPage, readPage, readTable, takeSnapshot } from '../../protocol/commands/view.ts';
import type { Locator } from '../../protocol/locator.ts';
import { stage } from '../files/staging.ts';
import { announcePageTools } from '../page-tools/announce.ts';
import { addressesOf } from '../secrets/mask-nodes.ts';
import type { Feature } from '../session/feature.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import type { Tab } from '../session/tab.ts';
import { readOptions, type TabCall } from '../session/tab-command.ts';
import { completeEditors, noteOnUnreadEditors } from './editors.ts';
import { takeFieldMatches } from './field-matches.ts';
import { find, locatorOf } from './find.ts';
import { toLines } from './lines.ts';
import { noteOnUndrawn, type Reading, readMarkdown, readTableData } from './read-page.ts';
import { createShortlist } from './shortlist.ts';
import { noteOnUnreadFrames } from './unread-frames.ts';

const UNLIMITED = Number.POSITIVE_INFINITY;
const STILL_LOADING = 'The page was still loading, so its end may not have been searched.';
const KEEP_READING_MS = 120_000;

/** The later pages of a text are cut from the same reading as its first, so that no row is lost between two. */
interface KeptReading extends Reading {
  locator?: Locator;
  key: string;
  pages: string[];
  expiry: NodeJS.Timeout;
}

const readingText = (sentence: string) => ({ ...readOptions(sentence, 'browser_snapshot'), ignoresPictures: true });

export const seeing: Feature = ({ host, notices, views, onTab }) => {
  const { actionTokens, snapshotTokens } = host.spec.limits;
  const kept = new WeakMap<Tab, KeptReading>();

  async function sight(tab: Tab, text: string, toFile: boolean, note = '') {
    // A staged file does not pass the link, which masks all else.
    const staged = toFile ? await stage(host.spec, host.masker.mask(text)) : undefined;
    return { facts: await pageFactsOf(tab, notices), text: [!staged && text, note].filter(Boolean).join('\n'), staged };
  }

  const editorReading = ({ deadline }: TabCall['call']) => ({
    deadline,
    personHasWheel: host.takeover.mode !== 'none',
  });

  async function readingOptions({ tab, call, signal }: TabCall, params: { target?: string; scroll: boolean }) {
    const view = views.of(tab.page);
    const target = params.target === undefined ? undefined : await view.resolve(params.target, { signal });
    const locator = await target?.describe('read');
    return { view, root: target?.element, locator, scroll: params.scroll, signal, ...editorReading(call) };
  }

  function keep(tab: Tab, key: string, reading: Reading & { locator?: Locator }): KeptReading {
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
      readingText('Take a snapshot'),
      async ({ target: query, depth, boxes, toFile }, { tab, call, signal }) => {
        const view = views.of(tab.page);
        const target = query === undefined ? undefined : await view.resolve(query, { signal });
        const tokens = toFile ? UNLIMITED : snapshotTokens;
        const text = await view.snapshot({ seat: call.seat, signal }, { target, depth, boxes, tokens });
        announcePageTools({ views, notices }, { tab, seat: call.seat, wholePage: !target });
        return sight(tab, text, toFile);
      },
    ),

    onTab(findInPage, readingText('Search the page'), async ({ pattern, maxResults, toFile }, { tab, call }) => {
      const view = views.of(tab.page);
      const unfinished = tab.loading.stage === 'parsing' ? STILL_LOADING : undefined;
      const shortlist = createShortlist(pattern, toFile ? (maxResults ?? UNLIMITED) : 0);
      const { nodes, contentType, sparse } = await view.capture({
        extent: 'whole',
        pick({ texts, extras }, document) {
          // Masked first, so that the number of rows that may match tells nothing of a secret.
          const mask = host.masker.maskFrom(addressesOf(document));
          return shortlist.pick({ texts: texts.map((text) => mask(text)), extras: extras.map((text) => mask(text)) });
        },
      });
      if (contentType === 'application/pdf') return sight(tab, 'This is a PDF. browser_read gives its text.', false);
      const hasEditor = await completeEditors(nodes, editorReading(call));
      const inFields = takeFieldMatches(nodes, locatorOf(pattern), host.masker.mask);
      const tokens = toFile ? UNLIMITED : maxResults ? snapshotTokens * 0.98 : actionTokens * 0.95;
      const found = find(toLines(nodes), pattern, { results: maxResults ?? UNLIMITED, tokens }, view.refs, inFields);
      const note =
        unfinished ??
        shortlist.note() ??
        noteOnUnreadEditors(nodes) ??
        noteOnUndrawn(view, { nodes, sparse: sparse && !hasEditor });
      return sight(tab, found, toFile, [note, noteOnUnreadFrames(nodes)].filter(Boolean).join('\n'));
    }),

    onTab(readPage, readingText('Read the page'), async (params, on) => {
      const { tab, call } = on;
      const key = JSON.stringify([call.seat, params.target, params.scroll, views.of(tab.page).looks()]);
      const earlier = params.page > 1 ? kept.get(tab) : undefined;
      async function readAfresh() {
        const options = await readingOptions(on, params);
        return keep(tab, key, { ...(await readMarkdown(options, tab.page.url())), locator: options.locator });
      }
      const reading = earlier?.key === key && !earlier.document?.gone ? earlier : await readAfresh();
      if (!reading.document) return { ...(await sight(tab, '', false)), isPdf: true };
      const text = params.toFile ? reading.markdown : showPage(reading.pages, params.page);
      return { ...(await sight(tab, text, params.toFile, reading.note)), locator: reading.locator };
    }),

    onTab(readTable, readingText('Read a table'), async (params, on) => {
      const options = await readingOptions(on, params);
      const { data, note } = await readTableData(options, params.append);
      const staged = await stage(host.spec, JSON.stringify(host.masker.maskData(data)));
      return { facts: await pageFactsOf(on.tab, notices), note, staged, locator: options.locator };
    }),
  ];
};
