import { randomUUID } from 'node:crypto';
import type { Frame } from 'playwright-core';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fenceEscaped, quote } from '../../base/untrusted.ts';
import { pause } from '../../base/waiting.ts';
import { describeLocator, type Locator, locatorIn as parseLocator } from '../../protocol/locator.ts';
import type { Query } from '../../protocol/selector.ts';
import { onlyShown, readsElements, refusalToShow, requireShown } from '../guard/read-rules.ts';
import { addressesOf } from '../secrets/mask-nodes.ts';
import type { api } from '../walker/api.ts';
import type { Description } from '../walker/model.ts';
import { nearestLines, shortLine } from './candidates.ts';
import type { Capturer } from './capture.ts';
import {
  addressOf,
  ask,
  documentLeft,
  elementKey,
  orStale,
  type PageDocument,
  type PageElement,
  retryOnNavigation,
  staleRef,
} from './documents.ts';
import type { Frames } from './frames.ts';
import { toLines } from './lines.ts';
import { isLocatorExpression, locatorFrom } from './locator-expression.ts';
import { createLocatorSearch, type LocatorMatches } from './locators.ts';
import type { Matches, Target } from './page-view.ts';
import { type Refs, refIn } from './refs.ts';
import type { SelectorEngine } from './selector-engine.ts';
import type { Targets } from './targets.ts';
import { beginFrameSearch, withNote } from './unread-frames.ts';

const MAX_LISTED = 8;
const BAD_SELECTOR = /while parsing|unknown engine|not a valid|malformed|unexpected token|unknown attribute|invalid/i;

type Found = ReturnType<typeof api.select> & { document: PageDocument };

interface Deps {
  frames: Frames;
  refs: Refs;
  engine: SelectorEngine;
  targets: Targets;
  capture: Capturer;
  waitMs: number;
}

const spelled = (query: Query) => shorten(JSON.stringify(query), 200);
const locatorOf = (query: Query) => parseLocator(typeof query === 'string' ? query : query.ref);
const sum = (found: Found[], of: 'total' | 'visible') => found.reduce((total, each) => total + each[of], 0);

function badSelector(selector: string, error: unknown): WheelhouseError {
  const reason =
    messageOf(error)
      .split('\n')[0]
      ?.replace(/^locator\.\w+: /, '') ?? '';
  return new WheelhouseError(
    'invalid_argument',
    `${spelled(selector)} is no ref or selector: ${shorten(reason, 200)}`,
    {
      next: `Use a ref such as e12, a CSS selector, text=Save, or getByRole('button', { name: 'Save' }).`,
    },
  );
}

export function createResolver({ frames, refs, engine, targets, capture, waitMs: defaultWaitMs }: Deps) {
  const locators = createLocatorSearch({ frames, refs, capture });

  function elementFor(text: string): PageElement {
    const ref = refIn(text);
    const element = ref === undefined ? 'unknown' : refs.lookUp(ref);
    if (element === 'stale') throw staleRef('removed');
    if (element === 'unknown') {
      throw new WheelhouseError('not_found', `No element has had the ref ${spelled(text)}.`, {
        next: 'Use a ref from the latest reply, browser_find or browser_snapshot.',
        details: { error: 'ElementNotFound' },
      });
    }
    if (frames.holds(element.document)) return element;
    throw new WheelhouseError('stale_ref', `${ref} is an element of another tab.`, {
      next: 'Pass the tab_id of that tab, or use a ref from this one.',
    });
  }

  function locatorIn(frame: Frame, selector: string) {
    try {
      return isLocatorExpression(selector) ? locatorFrom(frame, selector) : frame.locator(selector);
    } catch (error) {
      throw badSelector(selector, error);
    }
  }

  async function searchIn(document: PageDocument, query: Query, limit: number): Promise<Found> {
    if (typeof query !== 'string') return { ...(await ask(document, 'select', query, null, limit)), document };
    const token = randomUUID();
    const count = await engine.offer(locatorIn(await targets.frameOf(document), query), token).catch((error) => {
      throw error instanceof WheelhouseError
        ? error
        : BAD_SELECTOR.test(messageOf(error))
          ? badSelector(query, error)
          : documentLeft(error);
    });
    if (count > 0) return { ...(await ask(document, 'offered', token, limit)), document };
    // Playwright does not look into closed shadow roots.
    const text = /^text=["']?(.*?)["']?$/.exec(query)?.[1];
    const inClosedRoots = await ask(document, 'selectInClosedRoots', text ? { text } : { css_selector: query }, limit);
    return { ...inClosedRoots, document };
  }

  /** With `lazily`, frames and closed roots are searched only if the main document has no visible match. */
  async function search(query: Query, limit: number, lazily: boolean): Promise<{ found: Found[]; note?: string }> {
    const ref = typeof query === 'string' ? refIn(query) : query.ref;
    if (ref !== undefined) {
      const { document, id } = elementFor(ref);
      const rest = typeof query === 'string' ? { ref } : query;
      return { found: [{ ...(await orStale(ask(document, 'select', rest, id, limit))), document }] };
    }
    if (Object.keys(query).length === 0) {
      throw new WheelhouseError('invalid_argument', 'The selector is empty.', {
        next: 'Give at least one of its parts, such as ref, css_selector or text.',
      });
    }
    return retryOnNavigation(async () => {
      const first = lazily ? await searchIn(await frames.main(), query, limit) : undefined;
      if (first && first.visible > 0) return { found: [first] };
      const { top, ticks, nodes } = await capture({ extent: 'brief', internal: !readsElements() });
      const inFrames = beginFrameSearch(nodes);
      const answers = [...ticks.keys()]
        .filter((document) => document !== top)
        .map((document) => inFrames.answer(searchIn(document, query, limit)));
      return { found: (await Promise.all([searchIn(top, query, limit), ...answers])).flat(), note: inFrames.note() };
    });
  }

  async function candidates(query: Query): Promise<string> {
    const refusal = await refusalToShow(addressOf(await frames.main()));
    if (refusal) return `Not shown: ${refusal.message}`;
    const locator = locatorOf(query);
    const { nodes } = await capture({ extent: 'brief' });
    return nearestLines(toLines(nodes), locator ? describeLocator(locator) : query, refs);
  }

  async function ambiguous(query: Query, count: number, matches: [PageDocument, Description][]) {
    const shown = await onlyShown(matches.slice(0, MAX_LISTED), ([document]) => addressesOf(document));
    const lines = shown.length > 0 ? toLines((await capture({ extent: 'brief' })).nodes) : [];
    const listed = shown.map(([document, { id, role, name }]) => {
      const key = elementKey({ document, id });
      const line = lines.find(({ targets }) => targets.some((target) => elementKey(target) === key));
      const ref = `[ref=${refs.of({ document, id })}]`;
      const inContext = line && shortLine(line, refs);
      return inContext?.includes(ref) ? inContext : `${role} ${quote(shorten(name, 80))} ${ref}`;
    });
    return new WheelhouseError('invalid_argument', `${count} elements match ${spelled(query)}.`, {
      next: 'Use the ref of the one that you mean.',
      details: {
        error: 'AmbiguousSelector',
        match_count: count,
        dom_snapshot: listed.length > 0 ? fenceEscaped([...new Set(listed)].join('\n')) : undefined,
      },
    });
  }

  async function resolveOnce(query: Query): Promise<{ target?: Target; note?: string }> {
    const bareRef = typeof query === 'string' ? refIn(query) : Object.keys(query).length === 1 && query.ref;
    if (bareRef) return { target: await targets.of(elementFor(bareRef)) };
    const { found, note } = await search(query, MAX_LISTED, true);
    // A hidden duplicate, such as the same link in a collapsed menu, does not make a selector ambiguous.
    const visible = sum(found, 'visible');
    const matches = found.flatMap(({ document, first, firstVisible }) =>
      (visible > 0 ? (firstVisible ?? first) : first).map((match): [PageDocument, Description] => [document, match]),
    );
    if (matches.length > 1) throw await ambiguous(query, visible || sum(found, 'total'), matches);
    return { target: matches[0] && (await targets.from(...matches[0])), note };
  }

  /** Looks until a result is good enough, or for `waitMs`. Returns the last. */
  async function poll<T>(
    look: () => Promise<T>,
    isEnough: (result: T) => unknown,
    waitMs: number,
    signal: AbortSignal,
  ) {
    for (const started = Date.now(); ; ) {
      const result = await look();
      const waited = Date.now() - started;
      if (isEnough(result) || waited >= waitMs) return result;
      await pause(Math.min(waitMs - waited, 20 + waited / 10), signal);
    }
  }

  const limitNote = (waitMs: number) =>
    waitMs > 0 && waitMs === defaultWaitMs ? ` within ${waitMs / 1000} s (limits.target_wait)` : '';

  /** Two candidates are waited out too: a page may draw the new element before it removes the old. */
  async function resolveLocator(locator: Locator, waitMs: number, signal: AbortSignal): Promise<Target> {
    const onlyMatch = ({ matches }: LocatorMatches) => (matches.length === 1 ? matches[0] : undefined);
    const last = await poll(() => locators.search(locator), onlyMatch, waitMs, signal);
    const match = onlyMatch(last);
    if (!match) throw await locators.refusal(locator, last, limitNote(waitMs));
    return targets.from(match.document, match.description);
  }

  async function resolve(query: Query, options: { signal: AbortSignal; waitMs?: number }): Promise<Target> {
    const { signal, waitMs = defaultWaitMs } = options;
    const locator = locatorOf(query);
    if (locator) return resolveLocator(locator, waitMs, signal);
    try {
      const look = () => resolveOnce(query);
      const { target, note } = await poll(look, (result) => result.target, waitMs, signal);
      if (target) return target;
      throw new WheelhouseError(
        'not_found',
        withNote(`No element matches ${spelled(query)}${limitNote(waitMs)}.`, note),
        {
          next: 'Use the ref of one of the nearest elements, or look with browser_find.',
          details: { error: 'ElementNotFound' },
        },
      );
    } catch (error) {
      if (!(error instanceof WheelhouseError) || signal.aborted || !/^(not_found|stale_ref)$/.test(error.code))
        throw error;
      const ref = typeof query === 'string' ? refIn(query) : query.ref;
      const label = ref && refs.labelOf(ref);
      throw error.withDetails({
        dom_snapshot: await candidates(label || query),
        target_label: label || spelled(query),
      });
    }
  }

  async function resolveAll(query: Query, limit: number): Promise<Matches> {
    const locator = locatorOf(query);
    if (locator) {
      const { matches, note } = await locators.search(locator);
      const listed = matches.slice(0, limit).map(({ document, description }) => targets.from(document, description));
      return { targets: await Promise.all(listed), total: matches.length, note };
    }
    const { found, note } = await search(query, limit, false);
    const matches = found.flatMap(({ document, first }) => first.map((match) => ({ document, match }))).slice(0, limit);
    const resolved = await Promise.all(matches.map(({ document, match }) => targets.from(document, match)));
    return { targets: resolved, total: sum(found, 'total'), note };
  }

  async function requireReadable(target: Target): Promise<Target> {
    if (readsElements()) await requireShown(addressOf(target.element.document));
    return target;
  }

  return {
    resolve: (...args: Parameters<typeof resolve>) => resolve(...args).then(requireReadable),
    async resolveAll(query: Query, limit: number) {
      const found = await resolveAll(query, limit);
      await Promise.all(found.targets.map(requireReadable));
      return found;
    },
    candidates,
  };
}
