// The walker's half of passing elements to and from Playwright; view/selector-engine.ts is the other.
import { findElement } from './identity.ts';

const offers = new Map<string, Element[]>();

export function takeOffered(token: string): Element[] {
  const offered = offers.get(token) ?? [];
  offers.delete(token);
  return offered;
}

/** Worlds share no objects, but they share the highlight registry, and a range in it can point at any element. */
export function createHandover(channel: string, documentKey: () => string | undefined) {
  return (event: Event) => {
    const [verb, key = '', id] = String((event as CustomEvent).detail).split(':');
    if (verb === 'offer') {
      const elements = offers.get(key) ?? [];
      for (const range of CSS.highlights.get(channel) ?? []) elements.push(range.startContainer as Element);
      offers.set(key, elements);
      return;
    }
    const element = key === documentKey() ? findElement(Number(id)) : undefined;
    if (!element) return;
    const range = new StaticRange({ startContainer: element, startOffset: 0, endContainer: element, endOffset: 0 });
    CSS.highlights.set(channel, new Highlight(range));
  };
}
