// Locators across the frames of a tab. What happens in one document is in walker/locators/.

import { WheelhouseError } from '../../base/errors.ts';
import { escapePageText, fenceEscaped } from '../../base/untrusted.ts';
import { within } from '../../base/waiting.ts';
import { describeLocator, type FrameLocator, type Locator, type LocatorRefusal } from '../../protocol/locator.ts';
import { HIDDEN_BY_RULE, onlyShown } from '../guard/read-rules.ts';
import type { Masker } from '../masking.ts';
import { addressesOf } from '../secrets/mask-nodes.ts';
import type { Purpose } from '../walker/locators/describe-element.ts';
import type { Description } from '../walker/model.ts';
import type { Capturer } from './capture.ts';
import { ask, documentLeft, type PageDocument, type PageElement, retryOnNavigation } from './documents.ts';
import type { Frames } from './frames.ts';
import type { Refs } from './refs.ts';
import { beginFrameSearch, type FrameSearch, withNote } from './unread-frames.ts';

/** The points by which the best candidate must lead the next: more than one neighbour's worth. */
const CLEAR_LEAD = 2;
const MAX_CANDIDATES = 5;
const DESCRIPTION_MS = 3000;

export interface Match {
  document: PageDocument;
  description: Description;
  score: number;
}

export interface LocatorMatches {
  matches: Match[];
  /** Says which frames were not searched. */
  note?: string;
}

async function framesAround({ owner }: PageDocument): Promise<FrameLocator[]> {
  if (!owner) return [];
  const [outer, own] = await Promise.all([
    framesAround(owner.document),
    ask(owner.document, 'describeFrame', owner.id),
  ]);
  return [...outer, own];
}

/** Completes what a walker said of an element. */
export async function completeLocator(document: PageDocument, own: Locator, masker: Masker): Promise<Locator> {
  return withoutSecrets(document, { ...own, frames: await framesAround(document) }, masker);
}

function withoutSecrets(document: PageDocument, { frames = [], ...described }: Locator, masker: Masker): Locator {
  const secrets = masker.secrets.of([document.site]);
  const isClean = (text = '') => !secrets.some((secret) => secret.find(text).length > 0);
  const locator = { ...described, ...(frames.length > 0 && { frames }) };
  if (locator.restOfRow) locator.restOfRow = locator.restOfRow.filter(isClean);
  for (const side of ['after', 'before'] as const) {
    if (!isClean(locator[side]) && !locator.mustMatch?.includes(side)) delete locator[side];
  }
  // What is still secret is needed to pick the element, and is masked here, where its site is known.
  const mask = masker.maskFrom(addressesOf(document));
  const maskText = (key: string, value: unknown) => (typeof value === 'string' && key !== 'role' ? mask(value) : value);
  return secrets.length > 0 ? JSON.parse(JSON.stringify(locator, maskText)) : locator;
}

export async function locatorOf({ document, id }: PageElement, purpose: Purpose, masker: Masker): Promise<Locator> {
  const asking = Promise.all([ask(document, 'locatorOf', id, purpose), framesAround(document)]);
  const [own, frames] = await within(asking, DESCRIPTION_MS, documentLeft);
  return withoutSecrets(document, { ...own, frames }, masker);
}

export function createLocatorSearch({ frames, refs, capture }: { frames: Frames; refs: Refs; capture: Capturer }) {
  async function documentsAt(
    document: PageDocument,
    [next, ...rest]: FrameLocator[],
    inFrames: FrameSearch,
  ): Promise<PageDocument[]> {
    if (!next) return [document];
    const inside = async (id: number) => {
      const inner = await frames.inside({ document, id });
      if (!inner) throw documentLeft();
      return documentsAt(inner, rest, inFrames);
    };
    const ids = await ask(document, 'findFrames', next);
    return (await Promise.all(ids.map((id) => inFrames.answer(inside(id))))).flat();
  }

  async function inDocuments<T>(path: FrameLocator[], question: (document: PageDocument) => Promise<T[]>) {
    const inFrames = beginFrameSearch();
    const documents = await documentsAt(await frames.main(), path, inFrames);
    const answers = documents.map(async (document) => {
      const answer = await (document.isTop ? question(document) : inFrames.answer(question(document)));
      return answer.map((each) => ({ ...each, document }));
    });
    return { found: (await Promise.all(answers)).flat(), note: inFrames.note() };
  }

  /** The one element that clearly fits, or those that fit about equally well, or none. */
  function search(locator: Locator): Promise<LocatorMatches> {
    return retryOnNavigation(async () => {
      // A walk is what finds closed shadow roots.
      if (locator.shadow) await capture({ extent: 'brief', internal: true });
      const { found, note } = await inDocuments(locator.frames ?? [], (document) =>
        ask(document, 'findByLocator', locator),
      );
      const best = Math.max(...found.map(({ score }) => score));
      return { matches: found.filter(({ score }) => score > best - CLEAR_LEAD), note };
    });
  }

  async function refusal(
    locator: Locator,
    { matches: rivals, note }: LocatorMatches,
    waited: string,
  ): Promise<WheelhouseError> {
    const nearestIn = async (path: FrameLocator[]) =>
      (await retryOnNavigation(() => inDocuments(path, (document) => ask(document, 'nearestTo', locator)))).found;
    const inFrame = await nearestIn(locator.frames ?? []);
    const nearest = inFrame.length === 0 && locator.frames ? await nearestIn([]) : inFrame;
    const isRival = ({ document, id }: PageElement) =>
      Number(rivals.some((rival) => rival.document === document && rival.description.id === id));
    const candidates = (await onlyShown(nearest, ({ document }) => addressesOf(document)))
      .sort((one, other) => isRival(other) - isRival(one) || other.nearness - one.nearness)
      .slice(0, MAX_CANDIDATES)
      .map(({ document, id, locator: own }) => ({
        ref: refs.of({ document, id, role: own.role, name: own.name }),
        description: escapePageText(describeLocator(own)),
      }));
    const details: LocatorRefusal = {
      error: rivals.length > 0 ? 'AmbiguousLocator' : 'ElementNotFound',
      sought: locator,
      candidates,
    };
    const sought = escapePageText(describeLocator(locator));
    const message =
      rivals.length > 0 ? `Several elements could be the ${sought}` : `No element is clearly the ${sought}${waited}`;
    const lines = candidates.map(({ ref, description }) => `${description} [ref=${ref}]`);
    const noControls = nearest.length > 0 ? `The nearest controls are ${HIDDEN_BY_RULE}.` : 'The page has no controls.';
    return new WheelhouseError('not_found', withNote(`${message}, so nothing was done.`, note), {
      next: 'If one of the nearest elements is the right one, use its ref. Otherwise look with browser_snapshot.',
      details: {
        ...details,
        dom_snapshot: lines.length > 0 ? fenceEscaped(lines.join('\n')) : noControls,
      },
    });
  }

  return { search, refusal };
}
