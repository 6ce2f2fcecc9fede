import { WheelhouseError } from '../../base/errors.ts';
import { ask, orStale, type PageDocument } from './documents.ts';
import { toLines, withoutRefs } from './lines.ts';
import type { PageView } from './page-view.ts';

export const SPARSE_NOTE = 'A list here draws only its rows in view. For all: browser_read with scroll=true.';

/** Room for putting the scroller back and answering. */
const SPARE_MS = 4000;

/** The lines of `now` that `before` lacks. */
function newcomers(before: string[], now: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of before) counts.set(line, (counts.get(line) ?? 0) + 1);
  return now.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}

/** Reads a list that draws or loads its rows as they come into view, by scrolling through it. Unless time runs out, it is put back. */
export async function scrollThrough(
  view: PageView,
  { document, id }: { document: PageDocument; id?: number },
  { signal, deadline }: { signal: AbortSignal; deadline: number },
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
    read.push(...newcomers(before, now));
    [before, top] = [now, next];
    if (top !== undefined && Date.now() > deadline - SPARE_MS) {
      await ask(document, 'pauseScrolling', scroller.id);
      return { text: read.join('\n'), complete: false };
    }
  }
  await moveTo(scroller.top);
  return { text: read.join('\n'), complete: true };
}
