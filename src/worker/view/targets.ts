import { createHmac, randomBytes } from 'node:crypto';
import type { Frame, Page } from 'playwright-core';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Masker } from '../masking.ts';
import { addressesOf } from '../secrets/mask-nodes.ts';
import type { Description } from '../walker/model.ts';
import { ask, orStale, type PageDocument, type PageElement, staleRef } from './documents.ts';
import { locatorOf } from './locators.ts';
import type { Target } from './page-view.ts';
import { boxOutOfFrames, intoFrames, outOfFrames, type Placement } from './placement.ts';
import type { Refs } from './refs.ts';
import type { SelectorEngine } from './selector-engine.ts';

// What is hashed can hold a password, and the hash is stored. The key also sets one start's elements apart from another's.
const FINGERPRINT_KEY = randomBytes(32);
const FRAME_WAIT_MS = 3000;

async function placementOf({ owner }: PageDocument): Promise<Placement> {
  if (!owner) return [];
  const [own, outer] = await Promise.all([
    orStale(ask(owner.document, 'framePlacement', owner.id)),
    placementOf(owner.document),
  ]);
  return [own, ...outer];
}

export function createTargets(page: Page, refs: Refs, engine: SelectorEngine, masker: Masker) {
  const playwrightFrames = new WeakMap<PageDocument, Frame>();

  async function frameOf(document: PageDocument): Promise<Frame> {
    const { owner } = document;
    const known = owner ? playwrightFrames.get(document) : page.mainFrame();
    if (known || !owner) return known ?? page.mainFrame();
    const locator = engine.locate(await frameOf(owner.document), owner);
    const handle = await locator.elementHandle({ timeout: FRAME_WAIT_MS }).catch(() => undefined);
    const frame = await handle?.contentFrame();
    handle?.dispose().catch(() => {});
    if (!frame) throw staleRef('removed');
    playwrightFrames.set(document, frame);
    return frame;
  }

  async function from(document: PageDocument, description: Description): Promise<Target> {
    const { id, role, name, secret, visible, box, url, meaning } = description;
    const element = { document, id };
    const [placement, frame] = await Promise.all([placementOf(document), frameOf(document)]);
    const shown = { role, name: shorten(masker.mask(name, addressesOf(document)), 80) };
    return {
      element,
      ref: refs.of({ ...element, role, name }),
      role,
      name,
      shown,
      label: name ? `${role} ${quote(shown.name)}` : role,
      secret,
      visible,
      box: boxOutOfFrames(box, placement),
      fingerprint: createHmac('sha256', FINGERPRINT_KEY).update(`${document.key}:${id}:${meaning}`).digest('base64url'),
      frame,
      url,
      locator: engine.locate(frame, element),
      describe: (purpose = 'act') =>
        // With nothing to tell it from others it is never found again, so a routine stops there and asks.
        locatorOf(element, purpose, masker).catch(() => ({ ...shown, repeated: true })),
      refresh: () => of(element),
      related: (other) => of({ document, id: other }),
      frameOwner: async () => document.owner && of(document.owner),
      toViewport: async (point) => outOfFrames(point, await placementOf(document)),
      fromViewport: async (point) => intoFrames(point, await placementOf(document)),
      async pressedByEnter() {
        const button = await orStale(ask(document, 'pressedByEnter', id));
        return button && from(document, button);
      },
      call: (helper, ...args) => orStale(ask(document, 'onElement', helper, id, args)) as Promise<never>,
      callInFrame: (helper, ...args) => orStale(ask(document, 'onFrame', helper, args)) as Promise<never>,
    };
  }

  async function of({ document, id }: PageElement): Promise<Target> {
    return from(document, await orStale(ask(document, 'describe', id)));
  }

  return { of, from, frameOf };
}

export type Targets = ReturnType<typeof createTargets>;
