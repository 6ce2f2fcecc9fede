// Passes elements between the walker and Playwright, which live in different worlds. It changes no attribute, and it
// reaches into closed shadow roots. walker/handover.ts is the other half.
import { randomUUID } from 'node:crypto';
import type { Frame, Locator } from 'playwright-core';
import { loadPlaywright } from '../processes/playwright-code.ts';
import type { PageElement } from './documents.ts';

export interface SelectorEngine {
  /** The name of the event and the highlight that the two halves meet at. */
  channel: string;
  locate(frame: Frame, element: PageElement): Locator;
  /** Hands the locator's matches to the walker of their document, under a token. Gives how many there are. */
  offer(locator: Locator, token: string): Promise<number>;
}

const engineSource = (channel: string) => `({
  queryAll(root, request) {
    const offering = request.startsWith('offer:');
    if (offering) {
      const range = new StaticRange({ startContainer: root, startOffset: 0, endContainer: root, endOffset: 0 });
      CSS.highlights.set('${channel}', new Highlight(range));
    }
    dispatchEvent(new CustomEvent('${channel}', { detail: request }));
    const ranges = [...(CSS.highlights.get('${channel}') ?? [])];
    CSS.highlights.delete('${channel}');
    return ranges.map((range) => range.startContainer);
  },
})`;

export async function registerSelectorEngine(testIdAttribute: string): Promise<SelectorEngine> {
  const { selectors } = loadPlaywright();
  selectors.setTestIdAttribute(testIdAttribute);
  const channel = `w${randomUUID().replaceAll('-', '')}`;
  // A name can be registered once in a process, and a worker outlives its Chromium.
  const name = `ref-${randomUUID().slice(0, 8)}`;
  await selectors.register(name, { content: engineSource(channel) }, { contentScript: true });
  return {
    channel,
    locate: (frame, { document, id }) => frame.locator(`${name}=get:${document.key}:${id}`),
    offer: (locator, token) => locator.locator(`${name}=offer:${token}`).count(),
  };
}
