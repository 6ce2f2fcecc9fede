// Whether an element is the one that a locator describes.
import { compareWording, isAlike } from '../../../base/wording.ts';
import type { Locator, LocatorContext } from '../../../protocol/locator.ts';
import { fieldsOf, formOf } from '../forms.ts';
import { dialogAround, type Section } from './sections.ts';
import { type ContextReader, IDENTIFIERS, identifiersOf, ignoresText, isIcon, nameFor, takesValue } from './traits.ts';

const NAME_POINTS = { same: 4, reworded: 2, extended: 0, different: 0 };
const IDENTIFIER_POINTS = 3;
const SECTION_POINTS = 2;
/** For "Kettle", over "Kettle XL". */
const WHOLE_ROW_POINTS = 2;

const withoutNumbers = (text: string) => text.replace(/\d+/g, '0');

function isSection({ section = '', sectionRole }: Locator, { name, role }: Section): boolean {
  return section === '' ? name === '' && role === sectionRole : isAlike(section, name);
}

/** Whether the element has this part of the locator's context. */
export function hasContext(locator: Locator, part: LocatorContext, element: Element, read: ContextReader): boolean {
  if (part === 'section') return isSection(locator, read.section(element, locator.row !== undefined));
  return isAlike(locator[part] ?? '', read[part](element));
}

/** Whether two addresses could be one link's, on the pages of two records: they differ in one value at most. */
function isSameKindOfLink(saved: string, href: string): boolean {
  const [one = [], other = []] = [saved, href].map((address) => withoutNumbers(address).split(/[/?&#]/));
  return one.length === other.length && one.filter((part, index) => part !== other[index]).length <= 1;
}

/** A link such as `#items` takes the rest of its address from its page, which may now be another record's. */
function leadsToSamePlace(saved: string | undefined, element: Element): boolean {
  const isWithinPage = element instanceof HTMLAnchorElement && element.getAttribute('href')?.startsWith('#');
  return Boolean(isWithinPage && element.hash && saved?.endsWith(element.hash));
}

/** A form's only submit button is that form's wherever it stands. */
function submitsFormOf(locator: Locator, element: Element, read: ContextReader): boolean {
  const form = formOf(element);
  const fields = form ? fieldsOf(form) : [];
  const [submit, another] = fields.filter((field) => Reflect.get(field, 'type') === 'submit');
  return submit === element && !another && fields.some((field) => isSection(locator, read.section(field, false)));
}

/**
 * How well an element fits a locator, or nothing if it cannot be the one. However few the candidates, it must pass all
 * of these, since a wrong click costs more than a stop:
 *
 * 1. Its name is the same or only reworded. A name with further words needs an identifier that still matches. A link
 *    leads to the same kind of address.
 * 2. Its row shows the locator's texts.
 * 3. It has whatever told the target from its twins when it was described.
 * 4. It has not turned up in another dialog or titled section, or with other identifiers, unless its neighbours or
 *    an identifier show that it is the same element.
 */
export function scoreOf(locator: Locator, element: Element, read: ContextReader): number | undefined {
  const { name = '', row, mustMatch = [], section } = locator;
  const own = identifiersOf(element);
  const matching = IDENTIFIERS.filter(
    (key) =>
      locator[key] !== undefined &&
      (locator[key] === own[key] || (key === 'href' && leadsToSamePlace(locator.href, element))),
  );
  // An identifier with a number may only count positions.
  const lasting = matching.filter((key) => !/\d/.test(own[key] ?? ''));

  if (locator.icon !== undefined && locator.icon !== isIcon(element)) return undefined;
  if (row && !read.rows.shows(read.rows.rowOf(element), element, row, locator.rowContains)) return undefined;
  const likeness = ignoresText(locator) ? 'same' : compareWording(name, nameFor(locator, element), section);
  const isNamed =
    likeness === 'same' ||
    (!locator.exact && (likeness === 'reworded' || (likeness === 'extended' && matching.length > 0))) ||
    (takesValue(locator.role) && !locator.exact && lasting.some((key) => key !== 'id'));
  if (!isNamed || (locator.href && own.href && !isSameKindOfLink(locator.href, own.href))) return undefined;

  const has = (part: LocatorContext) => hasContext(locator, part, element, read);
  if (locator.repeated && lasting.length === 0) {
    const isPicked = locator.mustMatch ? mustMatch.every(has) : row !== undefined || matching.length > 0;
    if (!isPicked) return undefined;
  }

  // The neighbours of a record's button are often that record's number or date.
  const neighbours = (['after', 'before'] as const).filter(
    (side) => locator[side] && isAlike(withoutNumbers(locator[side]), withoutNumbers(read[side](element))),
  );
  const hasNeighbours =
    neighbours.length > 0 &&
    (['after', 'before'] as const).every((side) => !locator[side] || neighbours.includes(side));
  const place = read.section(element, row !== undefined);
  const knowsSection = section !== undefined || locator.sectionRole !== undefined;
  const inSection =
    knowsSection &&
    isSection({ ...locator, section: withoutNumbers(section ?? '') }, { ...place, name: withoutNumbers(place.name) });
  const inDialog = dialogAround(element) !== undefined;
  // Pages use one dialog, with the same ids, for every question.
  if (knowsSection && (inDialog ? !inSection : locator.inDialog)) return undefined;
  if (matching.length === 0 && !hasNeighbours) {
    const hasOtherIdentifier = IDENTIFIERS.some((key) => key !== 'id' && locator[key] !== undefined);
    const hasOnlyNeighbours = name === '' && !row && mustMatch.length === 0 && (locator.after || locator.before);
    if (hasOtherIdentifier || (hasOnlyNeighbours && neighbours.length === 0)) return undefined;
    if (knowsSection && !inSection && !place.general && !submitsFormOf(locator, element, read)) return undefined;
  }

  const hasWholeRow = locator.rowContains && row && read.rows.shows(read.rows.rowOf(element), element, row);
  const others = [locator.column && has('column'), locator.placeholder === element.getAttribute('placeholder')];
  return (
    NAME_POINTS[likeness] +
    IDENTIFIER_POINTS * matching.length +
    (inSection ? SECTION_POINTS : 0) +
    (hasWholeRow ? WHOLE_ROW_POINTS : 0) +
    neighbours.length +
    others.filter(Boolean).length
  );
}
