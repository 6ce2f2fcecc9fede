import type { Tab } from '../session/tab.ts';

/**
 * Runs in the page's main world, with DevTools' `getEventListeners`. It is serialized, so it can use nothing outside
 * itself. True if the rest of the load can only fill in pictures that have their place already.
 */
function onlyPicturesRemain(listenersOf: (target: EventTarget) => Record<string, unknown>): boolean {
  const MAX_ELEMENTS = 5000;
  const listens = (target: EventTarget, types: RegExp) =>
    Object.keys(listenersOf(target)).some((type) => types.test(type));
  if (document.fonts.status === 'loading') return false;
  if (listens(window, /^(load|pageshow)$/) || listens(document, /^(load|readystatechange)$/)) return false;

  function matters(element: Element): boolean {
    if (/^(i?frame|object|embed|video|audio)$/.test(element.localName)) return true;
    if (element instanceof HTMLInputElement) return element.type === 'image';
    if (!(element instanceof HTMLImageElement) || element.complete || element.loading === 'lazy') return false;
    const { width, height } = element.getBoundingClientRect();
    return listens(element, /^(load|error)$/) || (element.checkVisibility() && width * height === 0);
  }

  const roots: ParentNode[] = [document];
  let seen = 0;
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (++seen > MAX_ELEMENTS || matters(element)) return false;
      if (element.shadowRoot) roots.push(element.shadowRoot);
    }
  }
  return true;
}

const QUESTION = `(${onlyPicturesRemain})(getEventListeners)`;

/** Whether the rest of a parsed page's load may change what it says or offers. True when that is unknown. */
export async function loadMayChangePage({ cdp }: Tab): Promise<boolean> {
  const answer = await cdp.send('Runtime.evaluate', { expression: QUESTION, includeCommandLineAPI: true });
  return answer.result.value !== true;
}
