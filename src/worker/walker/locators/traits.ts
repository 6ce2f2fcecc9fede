// What a locator can say of an element. Describing and finding read it in the same way.

import { wordingFilter } from '../../../base/wording.ts';
import type { Locator } from '../../../protocol/locator.ts';
import { hiddenControlOf, roleAndName } from '../describe.ts';
import { isVisible } from '../geometry.ts';
import { nameOf } from '../names.ts';
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from '../roles.ts';
import { testIdAttributeOf } from '../test-id.ts';
import { allRoots, matches, shadowRootOf } from '../tree.ts';
import { MAX_TEXT, neighbourText } from './page-texts.ts';
import { columnOf, createRowReader } from './rows.ts';
import { createSectionReader } from './sections.ts';

export const IDENTIFIERS = ['testId', 'field', 'id', 'href'] as const;
export type Identifiers = Pick<Locator, (typeof IDENTIFIERS)[number]>;

export const CONTROLS = 'a, area, button, summary, input, select, textarea, option, label, [role], [contenteditable]';
const NAMED_ELSEWHERE = '[aria-label], [aria-labelledby], [title], img, svg, input, slot';

export const isPlain = (role: string) => role === 'generic' || role === 'clickable';
export const takesValue = (role: string) => FIELD_ROLES.has(role) || role === 'listbox';

export const isIcon = (element: Element) => !element.textContent?.trim() && element.querySelector('img, svg') !== null;

/** Frameworks number their ids, or make them up at random. */
export const unlessGenerated = (id: string | null) => (id && !/[\d:«]/.test(id) ? id : undefined);

function hrefOf(element: Element): string | undefined {
  const url = element instanceof HTMLAnchorElement ? URL.parse(element.href) : null;
  if (!url || !/^https?:/.test(url.protocol) || /^#?$/.test(element.getAttribute('href') ?? '')) return undefined;
  const href = url.origin === location.origin ? url.pathname + url.search + url.hash : url.origin + url.pathname;
  // Such an address is good for one session, and may be a credential.
  return /[?&#][^=]*(tok|key|sig|auth|sess|nonce|code|pass)[^=]*=|(?=[a-z]*\d)[a-z\d]{20}/i.test(href)
    ? undefined
    : href;
}

export function identifiersOf(element: Element): Identifiers {
  const control = hiddenControlOf(element) ?? element;
  const ifShort = (text: string | null | undefined) => (text && text.length <= MAX_TEXT ? text : undefined);
  return {
    testId: ifShort(element.getAttribute(testIdAttributeOf(element) ?? 'data-testid')),
    field: ifShort(matches(control, 'input, select, textarea, button') ? control.getAttribute('name') : null),
    id: ifShort(unlessGenerated(control.getAttribute('id'))),
    href: ifShort(hrefOf(element)),
  };
}

/** A locator with no name, for an element that is no control, stands for it whatever text it shows. */
export const ignoresText = ({ role, name }: Locator) => name === undefined && !CONTROL_ROLES.has(role);

export const nameFor = (locator: Locator, element: Element) =>
  ignoresText(locator) ? nameOf(element, 'generic') : roleAndName(element).name;

/** Working out a name is slow, so most elements are ruled out by their raw text. */
function mayBeNamed(element: Element, filter: RegExp): boolean {
  const text = element.textContent ?? '';
  return (
    filter.test(text) ||
    !text.trim() ||
    matches(element, NAMED_ELSEWHERE) ||
    shadowRootOf(element) !== undefined ||
    (element.firstElementChild !== null && element.querySelector(NAMED_ELSEWHERE) !== null)
  );
}

export const everywhere = (selector: string) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

function selectorFor({ role, tag }: Locator): string {
  if (isPlain(role)) return tag ? CSS.escape(tag) : 'body *';
  return CONTROL_ROLES.has(role) ? `${CONTROLS}, body` : '*';
}

/** All elements of the locator's role, in the order of the document. */
export function elementsOfRole(locator: Locator): Element[] {
  const role = isPlain(locator.role) ? '' : locator.role;
  return everywhere(selectorFor(locator)).filter((element) => roleOf(hiddenControlOf(element) ?? element) === role);
}

/** Passes what a person can see and what may have a name like the locator's. A field may have got any other label. */
export function contenderTest(locator: Locator): (element: Element) => boolean {
  const filter = locator.name && !takesValue(locator.role) ? wordingFilter(locator.name) : undefined;
  return (element) => (!filter || mayBeNamed(element, filter)) && (locator.hidden || isVisible(element));
}

/** Make a new one whenever the page may have changed. */
export function createContextReader() {
  const rows = createRowReader();
  const sectionOf = createSectionReader();
  return {
    rows,
    /** A card's own heading is one of its row's texts, so its section is the one around it. */
    section: (element: Element, inRow: boolean) => sectionOf((inRow && rows.rowOf(element)) || element),
    column: columnOf,
    after: (element: Element) => neighbourText(element, 'previous'),
    before: (element: Element) => neighbourText(element, 'next'),
  };
}
export type ContextReader = ReturnType<typeof createContextReader>;
