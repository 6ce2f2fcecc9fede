import { WheelhouseError } from '../../base/errors.ts';
import { ask, orStale, type PageDocument } from './documents.ts';
import { toLines, withoutRefs } from './lines.ts';
import type { PageView } from './page-view.ts';

export const SPARSE_NOTE = 'A list here draws only its rows in view. For all: browser_read with scroll=true.';

/** Time reserved for scrolling back and replying. */
export const SPARE_MS = 4000;

export interface Timing {
  signal: AbortSignal;
  deadline: number;
}

/** Those of `now` that `before` lacks. */
export function addedItems<T>(before: T[], now: T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of before.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return now.filter((item) => {
    const key = keyOf(item);
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}

/** Reads a list that draws or loads its rows as they come into view, by scrolling through it. Unless time runs out, it is put back. */
export async function scrollThrough(
  view: PageView,
  { document, id }: { document: PageDocument; id?: number },
  { signal, deadline }: Timing,
): Promise<{ text: string; complete: boolean }> {
  const scroller = await orStale(ask(document, 'scrollerOf', id ?? null));
  if (!scroller) {
    throw new WheelhouseError(
      'failed_precondition',
      id === undefined
        ? 'The page does not scroll, and has no virtual list.'
        : 'That element does not scroll, and nothing in or around it does.',
      {
        next: 'Pass the ref of an element marked [scrolled=…], or leave scroll out.',
      },
    );
  }
  const moveTo = (top: number) => orStale(ask(document, 'scrollAndSettle', scroller.id, top));
  const read: string[] = [];
  let before: string[] = [];
  for (let top: number | undefined = scroller.resumeAt; top !== undefined; ) {
    signal.throwIfAborted();
    const { next }: { next?: number } = await moveTo(top);
    const root = { document, id: scroller.isPage ? (id ?? scroller.id) : scroller.id };
    const { nodes } = await view.capture({ root, extent: 'whole' });
    const now = toLines(scroller.isPage ? nodes : nodes.flatMap((node) => node.children ?? [])).map(withoutRefs);
    read.push(...addedItems(before, now, String));
    [before, top] = [now, next];
    if (top !== undefined && Date.now() > deadline - SPARE_MS) {
      await ask(document, 'pauseScrolling', scroller.id);
      return { text: read.join('\n'), complete: false };
    }
  }
  await moveTo(scroller.top);
  return { text: read.join('\n'), complete: true };
}
