import type { Tab } from '../session/tab.ts';

/**
 * Runs in the page's main world, with DevTools' `getEventListeners`. It is serialized, so it can use nothing outside
 * itself. It waits for the pictures that have no size yet, since a link may consist of one. It then says whether the
 * rest of the load can only fill in pictures that have their place.
 */
async function onlyPicturesRemain(listenersOf: (target: EventTarget) => Record<string, unknown>): Promise<boolean> {
  const MAX_ELEMENTS = 5000;
  const listens = (target: EventTarget, types: RegExp) =>
    Object.keys(listenersOf(target)).some((type) => types.test(type));
  const isOnItsWay = (element: Element): element is HTMLImageElement =>
    element instanceof HTMLImageElement && !element.complete && element.loading !== 'lazy';

  function actsOnLoad(element: Element): boolean {
    if (element instanceof HTMLInputElement) return element.type === 'image';
    if (isOnItsWay(element)) return listens(element, /^(load|error)$/);
    return /^(i?frame|object|embed|video|audio)$/.test(element.localName);
  }

  function lacksSize(picture: HTMLImageElement): boolean {
    const { width, height } = picture.getBoundingClientRect();
    return picture.checkVisibility() && width * height === 0;
  }

  for (;;) {
    if (document.fonts.status === 'loading') return false;
    if (listens(window, /^(load|pageshow)$/) || listens(document, /^(load|readystatechange)$/)) return false;
    const elements = [...document.querySelectorAll('*')];
    for (const { shadowRoot } of elements) {
      if (elements.length > MAX_ELEMENTS) return false;
      for (const inner of shadowRoot?.querySelectorAll('*') ?? []) elements.push(inner);
    }
    if (elements.some(actsOnLoad)) return false;
    const unsized = elements.filter(isOnItsWay).filter(lacksSize);
    if (unsized.length === 0) return true;
    await Promise.allSettled(unsized.map((picture) => picture.decode()));
    // A page that swaps its pictures all the time must not keep this going.
    if (unsized.some(isOnItsWay)) return false;
  }
}

const QUESTION = `(${onlyPicturesRemain})(getEventListeners)`;

/** Whether the rest of a parsed page's load may change what it says or offers. True when that is unknown. */
export async function loadMayChangePage({ cdp }: Tab): Promise<boolean> {
  const params = { expression: QUESTION, includeCommandLineAPI: true, awaitPromise: true };
  return (await cdp.send('Runtime.evaluate', params)).result.value !== true;
}
