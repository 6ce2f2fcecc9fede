// Finds the elements of this document that fit a locator.

import { compareWording } from '../../../base/wording.ts';
import type { FrameLocator, Locator } from '../../../protocol/locator.ts';
import { describe, roleAndName } from '../describe.ts';
import { isVisible } from '../geometry.ts';
import { idOf } from '../identity.ts';
import { CONTROL_ROLES } from '../roles.ts';
import { preferringAttribute, testIdAttributeOf } from '../test-id.ts';
import { contains } from '../tree.ts';
import { scoreOf } from './match.ts';
import { MAX_TEXT } from './page-texts.ts';
import {
  CONTROLS,
  contenderTest,
  createContextReader,
  elementsOfRole,
  everywhere,
  identifiersOf,
  isPlain,
  unlessGenerated,
} from './traits.ts';

const MAX_LISTED = 5;
const MAX_RANKED = 1000;
const NEARNESS = { same: 6, reworded: 5, extended: 4, different: 0 };

/** The best first. */
export const findByLocator = (locator: Locator) => preferringAttribute(locator.testIdAttribute, () => rank(locator));

function rank(locator: Locator) {
  const read = createContextReader();
  const fitting = elementsOfRole(locator)
    .filter(contenderTest(locator))
    .flatMap((element) => {
      const score = scoreOf(locator, element, read);
      return score === undefined ? [] : { element, score };
    });
  // Innermost first among equals, and a box that only wraps another of the same text is no rival to it.
  const ranked = fitting.reverse().sort((one, other) => other.score - one.score);
  const [best] = ranked;
  const isWrapper = (element: Element) =>
    best && element !== best.element && (contains(element, best.element) || contains(best.element, element));
  return ranked
    .filter(({ element }) => !(isPlain(locator.role) && locator.name && isWrapper(element)))
    .slice(0, MAX_LISTED)
    .map(({ element, score }) => ({ score, description: describe(element) }));
}

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function sharedWords(wanted: string, text: string): number {
  const [words, present] = [wordsOf(wanted), new Set(wordsOf(text))];
  return words.filter((word) => present.has(word)).length / Math.max(1, words.length);
}

/** For a refusal: the elements most like what was sought, each with what tells it from the others. */
export function nearestTo(locator: Locator) {
  const read = createContextReader();
  const { name = '', row = [] } = locator;
  const ofRole = elementsOfRole(locator).filter(contenderTest(locator)).slice(0, MAX_RANKED);
  const controls = everywhere(CONTROLS).slice(0, MAX_RANKED).filter(isVisible);
  const ranked = [...new Set([...ofRole, ...controls])].flatMap((element) => {
    const own = roleAndName(element);
    if (own.role !== locator.role && (isPlain(own.role) || !CONTROL_ROLES.has(own.role))) return [];
    const itsRow = row.length > 0 ? read.rows.rowOf(element) : read.rows.listRowOf(element);
    const { testId, field } = identifiersOf(element);
    const nearness =
      Math.max(NEARNESS[compareWording(name, own.name)], 3 * sharedWords(name, own.name)) +
      (own.role === locator.role ? 2 : 0) +
      ((testId && testId === locator.testId) || (field && field === locator.field) ? 4 : 0) +
      3 * sharedWords(row.join(' '), row.length > 0 ? (itsRow?.textContent ?? '') : '') +
      sharedWords(locator.section ?? '', read.section(element, false).name);
    return { element, own, itsRow, nearness };
  });
  return ranked
    .sort((one, other) => other.nearness - one.nearness)
    .slice(0, MAX_LISTED)
    .map(({ element, own, itsRow, nearness }) => {
      const described: Locator = {
        ...own,
        row: itsRow && read.rows.textsByWorth(itsRow, element).slice(0, 1),
        section: read.section(element, false).name,
        after: read.after(element),
        repeated: true,
      };
      return { id: idOf(element), nearness, locator: described };
    });
}

function attributesOfFrame(frame: Element): FrameLocator {
  const path = URL.parse(frame.getAttribute('src') ?? '', location.href);
  return {
    title: frame.getAttribute('title') ?? frame.getAttribute('aria-label') ?? undefined,
    name: unlessGenerated(frame.getAttribute('name')),
    id: unlessGenerated(frame.getAttribute('id')),
    testId: identifiersOf(frame).testId,
    src: frame.getAttribute('src') && path && /^https?:/.test(path.protocol) ? path.pathname : undefined,
  };
}

const framesHere = () => everywhere('iframe, frame').filter(isVisible);

const sharedAttributes = (one: FrameLocator, other: FrameLocator) =>
  (Object.keys(one) as (keyof FrameLocator)[]).filter((key) => one[key] && one[key] === other[key]);

/** Only what no other frame of this document has too. */
export function describeFrame(frame: Element): FrameLocator {
  const own = attributesOfFrame(frame);
  const others = framesHere().filter((other) => other !== frame);
  const shared: string[] = others.flatMap((other) => sharedAttributes(own, attributesOfFrame(other)));
  const described: FrameLocator = Object.fromEntries(
    Object.entries(own).filter(([key, value]) => value && value.length <= MAX_TEXT && !shared.includes(key)),
  );
  const testIdAttribute = described.testId && testIdAttributeOf(frame);
  return testIdAttribute && testIdAttribute !== 'data-testid' ? { ...described, testIdAttribute } : described;
}

/** The ids of the frames that fit best. A frame that had nothing to go by may be any of them. */
export function findFrames(wanted: FrameLocator): number[] {
  const frames = framesHere().map((frame) => ({
    frame,
    fit: sharedAttributes(
      wanted,
      preferringAttribute(wanted.testIdAttribute, () => attributesOfFrame(frame)),
    ).length,
  }));
  const best = Math.max(Object.keys(wanted).length > 0 ? 1 : 0, ...frames.map(({ fit }) => fit));
  return frames.filter(({ fit }) => fit === best).map(({ frame }) => idOf(frame));
}
