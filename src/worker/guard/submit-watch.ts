import { isDeepStrictEqual } from 'node:util';
import { ask } from '../view/documents.ts';
import type { PageView, Target } from '../view/page-view.ts';

async function read(view: PageView, { element: { document, id } }: Target) {
  const [labels, ...sums] = await Promise.all([
    ask(document, 'otherLabels', id, true).catch(() => undefined),
    ...[...new Set([document, await view.document()])].map((each) => ask(each, 'shownSums').catch(() => [])),
  ]);
  return { buttons: labels?.buttons ?? [], sums };
}

/** Enter is authorized before the text is typed. Returns a function that tells what the typing has changed since. */
export async function watchSubmit(view: PageView, field: Target) {
  const before = await read(view, field);
  return async (focused: Target) => {
    const now = await read(view, focused);
    return {
      hasNewButtons: now.buttons.some((name) => !before.buttons.includes(name)),
      sumsChanged: !isDeepStrictEqual(now.sums, before.sums),
    };
  };
}
