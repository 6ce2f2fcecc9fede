// Makes the locator of an element.

import { compareWording, isAlike } from '../../../base/wording.ts';
import type { Locator } from '../../../protocol/locator.ts';
import { controlAround, roleAndName } from '../describe.ts';
import { isVisible } from '../geometry.ts';
import { labelsOf } from '../labels.ts';
import { nameOf } from '../names.ts';
import { CONTROL_ROLES, roleOf } from '../roles.ts';
import { testIdAttributeOf } from '../test-id.ts';
import { tidy } from '../text.ts';
import { contains } from '../tree.ts';
import { exportHints } from './export-hints.ts';
import { hasContext } from './match.ts';
import { MAX_TEXT } from './page-texts.ts';
import { dialogAround } from './sections.ts';
import {
  type ContextReader,
  contenderTest,
  createContextReader,
  elementsOfRole,
  IDENTIFIERS,
  type Identifiers,
  identifiersOf,
  ignoresText,
  isIcon,
  isPlain,
  nameFor,
  takesValue,
} from './traits.ts';

/**
 * - `click`: an icon or a word stands for the control that it is in.
 * - `read`: the text that the element shows is data, and no part of its description.
 */
export type Purpose = 'act' | 'click' | 'read';

/** Keeps the cost of an action flat in a long list. Finding looks at every element, and stops if two fit. */
const MAX_COMPARED = 60;
const MAX_ROW_TEXTS = 12;
const MAX_HOSTS = 10;
const ATTRIBUTES = { field: 'name', id: 'id', href: 'href' };

const ifShort = (text: string | null | undefined) => (text && text.length <= MAX_TEXT ? text : undefined);

function shadowHostsOf(element: Element): string[] {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? [...shadowHostsOf(root.host), root.host.localName] : [];
}

/** An identifier that other elements share identifies nothing. */
function uniqueIdentifiers(element: Element, others: Element[]): Identifiers {
  const own = identifiersOf(element);
  const isShared = (key: keyof Identifiers) => {
    const attribute = key === 'testId' ? (testIdAttributeOf(element) ?? '') : ATTRIBUTES[key];
    const value = element.getAttribute(attribute);
    return others.some(
      (other) =>
        (value === null ? identifiersOf(other)[key] === own[key] : other.getAttribute(attribute) === value) &&
        isVisible(other),
    );
  };
  return Object.fromEntries(IDENTIFIERS.filter((key) => own[key] && !isShared(key)).map((key) => [key, own[key]]));
}

function ownTraits(element: Element, forReading: boolean): Locator {
  const { role, name } = roleAndName(element);
  const isData = forReading && (!CONTROL_ROLES.has(role) || isPlain(role));
  const label = tidy(labelsOf(element)[0]?.textContent ?? '');
  const placeholder = element.getAttribute('placeholder');
  return {
    role: isData && isPlain(role) ? 'generic' : role,
    name: (isData ? nameOf(element, 'generic') : name) || undefined,
    label: label.includes(name) || !takesValue(role) ? undefined : ifShort(label),
    placeholder: ifShort(placeholder),
    tag: element.localName,
    hidden: isVisible(element) ? undefined : true,
  };
}

/** The nearest elements of the same role that could be taken for this one, by how their names differ from its own. */
function lookAlikes(locator: Locator, element: Element, sameRole: Element[], heading: string) {
  const { name = '', role } = locator;
  const at = Math.max(0, sameRole.indexOf(element));
  const couldBeIt = contenderTest(locator);
  const found = { twins: [] as Element[], reworded: false, longer: false };
  for (let distance = 1; distance < sameRole.length && found.twins.length < MAX_COMPARED; distance++) {
    for (const other of [sameRole[at - distance], sameRole[at + distance]]) {
      if (!other || !couldBeIt(other)) continue;
      if (isPlain(role) && name && (contains(other, element) || contains(element, other))) continue;
      const otherName = ignoresText(locator) ? name : nameFor(locator, other);
      const likeness = compareWording(name, otherName, heading);
      if (likeness === 'same') found.twins.push(other);
      found.reworded ||= likeness === 'reworded';
      found.longer ||= name !== '' && otherName !== name && otherName.toLowerCase().includes(name.toLowerCase());
    }
  }
  return found;
}

/** Adds the fewest texts of the row that rule out twins in other rows. Returns the twins that are left. */
function addRow(locator: Locator, element: Element, twins: Element[], { rows }: ContextReader): Element[] {
  const listRow = rows.listRowOf(element);
  // The box around a total or a notice holds other data of this run, and is no card.
  const row = listRow ?? (twins.length > 0 && !ignoresText(locator) ? rows.rowOf(element) : undefined);
  const texts = row ? rows.textsByWorth(row, element).slice(0, MAX_ROW_TEXTS) : [];
  if (!row || texts.length === 0) return twins;
  // A labelled field in a table that only lays a form out has no record.
  const isNeeded = listRow && !(locator.name && takesValue(locator.role)) && rows.dependsOnRow(row, element);
  const picked = isNeeded ? texts.slice(0, 1) : [];
  let left = twins;
  for (const text of texts) {
    const showing = left.filter((twin) => rows.shows(rows.rowOf(twin), twin, [text]));
    if (showing.length < left.length && !picked.includes(text)) picked.push(text);
    left = showing;
  }
  const rest = texts.filter((text) => !picked.includes(text));
  if (picked.length > 0) locator.row = picked;
  if (rest.length > 0) locator.restOfRow = rest;
  locator.rowRole = roleOf(row) || undefined;
  return left;
}

function addSurroundings(locator: Locator, element: Element, read: ContextReader): void {
  const section = read.section(element, locator.row !== undefined);
  Object.assign(locator, {
    column: read.column(element) || undefined,
    section: section.name || (section.role ? undefined : ''),
    sectionRole: section.role,
    inDialog: dialogAround(element) ? true : undefined,
    after: read.after(element) || undefined,
    before: read.before(element) || undefined,
  });
}

/** Notes which parts of the context rule out the twins that the row did not. */
function addMustMatch(locator: Locator, element: Element, twins: Element[], read: ContextReader): void {
  // The words of a checkbox follow it, and those of any other field come first.
  const sides = /^(checkbox|radio)$/.test(locator.role)
    ? (['before', 'after'] as const)
    : (['after', 'before'] as const);
  const mustMatch: NonNullable<Locator['mustMatch']> = [];
  let left = twins.filter((twin) => isIcon(twin) === isIcon(element));
  if (left.length < twins.length) locator.icon = isIcon(element);
  const rivals = left;
  for (const part of ['column', 'section', ...sides] as const) {
    const alike = left.filter((twin) => hasContext(locator, part, twin, read));
    if (alike.length < left.length && hasContext(locator, part, element, read)) {
      mustMatch.push(part);
      left = alike;
    }
  }
  // If the element went, a twin right beside it would get its neighbour on the far side. The other side must tell.
  const byNeighbour = sides.some((side) => mustMatch.includes(side));
  const beside = (side: 'after' | 'before') =>
    rivals.filter((twin) => byNeighbour && isAlike(read[side](twin), locator.name ?? ''));
  const [next, previous] = [beside('after'), beside('before')];
  const isReplaceable =
    next.some((twin) => hasContext(locator, 'before', twin, read)) ||
    previous.some((twin) => hasContext(locator, 'after', twin, read));
  if (next.length + previous.length > 0) mustMatch.push(...sides.filter((side) => !mustMatch.includes(side)));
  if (left.length === 0 && !isReplaceable) locator.mustMatch = mustMatch;
  // Only its position tells it from a twin, so only an identifier may find it again.
  else locator.row = undefined;
}

export function describeElement(given: Element, purpose: Purpose = 'act'): Locator {
  const around = purpose === 'click' ? controlAround(given) : given;
  const element = isPlain(roleAndName(around).role) ? given : around;
  const read = createContextReader();
  const locator = ownTraits(element, purpose === 'read');
  Object.assign(locator, exportHints(element, locator));
  const sameRole = elementsOfRole(locator);
  const others = sameRole.filter((other) => other !== element);
  Object.assign(locator, uniqueIdentifiers(element, others));
  const attribute = locator.testId && testIdAttributeOf(element);
  if (attribute && attribute !== 'data-testid') locator.testIdAttribute = attribute;

  const { twins, reworded, longer } = lookAlikes(locator, element, sameRole, read.section(element, false).name);
  if (reworded) locator.exact = true;
  if (longer) locator.partOfOthers = true;
  if (twins.length > 0) locator.repeated = true;
  const left = addRow(locator, element, twins, read);
  addSurroundings(locator, element, read);
  if (left.length > 0) addMustMatch(locator, element, left, read);
  const hosts = shadowHostsOf(element);
  if (hosts.length > 0) locator.shadow = hosts.slice(-MAX_HOSTS);
  return locator;
}
