import type { Page } from 'playwright-core';
import { counted } from '../../base/counted.ts';
import { pause } from '../../base/waiting.ts';
import { withoutFragment } from '../session/page-source.ts';
import type { SavedDocument } from '../session/page-states.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import type { PageView } from '../view/page-view.ts';
import type { SavedField } from '../walker/model.ts';

/** A choice can bring further fields, as a country brings its regions, so filling takes several rounds. */
const ROUNDS = 4;
const MAX_NAMED = 8;
/** A frame of another site may arrive after its page has loaded. */
const FRAME_WAIT_MS = 5000;
const FRAME_POLL_MS = 100;

/** What came back and what did not, as phrases for a reply. */
export interface Refill {
  kept: string[];
  lost: string[];
}

interface Refilling {
  page: Page;
  view: PageView;
  /** Runs `input`, and waits for what it sets off. */
  react(input: () => Promise<unknown>): Promise<void>;
}

/**
 * Pages react to a changed field, and some submit the form or save it. That happened the first time, so while `work`
 * runs only reading requests may leave. Returns whether any other was stopped.
 */
async function withoutWrites(page: Page, work: () => Promise<void>): Promise<boolean> {
  let stopped = false;
  // Only a frame in a process of its own has a session.
  const attaching = await Promise.allSettled(page.frames().map((frame) => page.context().newCDPSession(frame)));
  const sessions = attaching.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  try {
    for (const cdp of sessions) {
      cdp.on('Fetch.requestPaused', ({ requestId, request, resourceType }) => {
        const reads = /^(GET|HEAD|OPTIONS)$/.test(request.method) && resourceType !== 'Document';
        stopped ||= !reads;
        const answer = reads
          ? cdp.send('Fetch.continueRequest', { requestId })
          : cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
        answer.catch(() => {});
      });
      await cdp.send('Fetch.enable');
    }
    await work();
    return stopped;
  } finally {
    await Promise.allSettled(sessions.map((cdp) => cdp.detach()));
  }
}

const hasContent = ({ content }: SavedField) => content !== undefined;

/** Each saved document with the one that is now at its address. */
async function pairUp(view: PageView, saved: SavedDocument[]) {
  const present = await Promise.all(
    view.documents().map(async (document) => ({ document, state: await ask(document, 'readState').catch(() => {}) })),
  );
  const taken = new Set<PageDocument>();
  return saved.map((before) => {
    const { document } =
      present.find(
        ({ document, state }) =>
          !taken.has(document) &&
          state?.isTop === before.isTop &&
          withoutFragment(state.url) === withoutFragment(before.url),
      ) ?? {};
    if (document) taken.add(document);
    return { before, document };
  });
}

async function pairUpOnceThere(view: PageView, saved: SavedDocument[]) {
  for (const until = Date.now() + FRAME_WAIT_MS; ; await pause(FRAME_POLL_MS)) {
    const pairs = await pairUp(view, saved);
    const isPageBack = pairs.every(({ before, document }) => document || !before.isTop);
    const lacksFrame = pairs.some(({ before, document }) => !document && before.fields.some(hasContent));
    if (!isPageBack || !lacksFrame || Date.now() >= until) return pairs;
  }
}

function namesOf(fields: SavedField[]): string[] {
  const names = fields.slice(0, MAX_NAMED).map(({ name }) => name);
  return fields.length > MAX_NAMED ? [...names, `${fields.length - MAX_NAMED} more fields`] : names;
}

/** Puts saved fields and scroll positions into a page that has been loaded again, and reads back what holds. */
export async function refill({ page, view, react }: Refilling, saved: SavedDocument[]): Promise<Refill> {
  const pairs = await pairUpOnceThere(view, saved);
  async function differing(fill: boolean): Promise<SavedField[]> {
    const answers = pairs.map(({ before: { fields }, document }) =>
      document && fields.length > 0 ? ask(document, 'compareFields', fields, fill).catch(() => fields) : fields,
    );
    return (await Promise.all(answers)).flat();
  }

  let missing = await differing(false);
  const stoppedWrite =
    missing.some(hasContent) &&
    (await withoutWrites(page, async () => {
      for (let round = 0; round < ROUNDS && missing.some(hasContent); round++) {
        const before = JSON.stringify(missing);
        await react(() => differing(true));
        missing = await differing(false);
        if (JSON.stringify(missing) === before) break;
      }
    }));

  const scrolled = await Promise.all(
    pairs
      .filter(({ before }) => before.scrolls.length > 0)
      .map(({ before, document }) => document && ask(document, 'scrollBack', before.scrolls).catch(() => false)),
  );
  const filled = saved.flatMap(({ fields }) => fields).length - missing.length;
  const refilled: Refill = { kept: filled > 0 ? [counted(filled, 'field')] : [], lost: namesOf(missing) };
  if (scrolled.length > 0) refilled[scrolled.every(Boolean) ? 'kept' : 'lost'].push('the scroll position');
  if (stoppedWrite) refilled.lost.push('the answer to a request that refilling set off, which was not sent again');
  return refilled;
}
