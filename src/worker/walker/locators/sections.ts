import { nameOf } from '../names.ts';
import { roleOf } from '../roles.ts';
import { tidy } from '../text.ts';
import { closest, matches, parentOf } from '../tree.ts';
import { isDrawn, MAX_TEXT } from './page-texts.ts';

/** The part of a page that an element is in: a container with a name, or what follows a heading. */
export interface Section {
  name: string;
  role?: string;
  /** It is the page as a whole, or its header or footer, and so gives a control no meaning of its own. */
  general: boolean;
}

const HEADINGS = 'h1, h2, h3, h4, h5, h6, [role=heading]';
const CONTAINERS = /^(dialog|alertdialog|group|radiogroup|region|form|search|table|grid|tabpanel|toolbar|menu)$/;
const LANDMARKS = /^(navigation|complementary|banner|contentinfo)$/;
/** Room for a close button or an anchor sign beside a heading. */
const MAX_BESIDE_HEADING = 3;
const WHOLE_PAGE: Section = { name: '', general: true };

export const dialogAround = (element: Element) =>
  closest(element, (outer) => matches(outer, 'dialog, [role=dialog], [role=alertdialog]'));

const lengthOf = (element: Element) => element.textContent?.replace(/\s/g, '').length ?? 0;
const ifShort = (name: string) => (name.length > MAX_TEXT ? '' : name);

/** The element itself if it is a heading, or the heading that it wraps. One that heads other content in it is not. */
function headingAt(element: Element): Element | undefined {
  const heading = matches(element, HEADINGS) ? element : element.querySelector(HEADINGS);
  if (!heading || !isDrawn(heading)) return undefined;
  const wraps = element.localName === 'header' || lengthOf(element) - lengthOf(heading) <= MAX_BESIDE_HEADING;
  return wraps ? heading : undefined;
}

const under = (heading: Element): Section => ({
  name: ifShort(tidy(nameOf(heading, 'heading'))),
  role: 'heading',
  general: heading.localName === 'h1',
});

function sectionMadeBy(container: Element): Section | undefined {
  const role = roleOf(container);
  if (!CONTAINERS.test(role) && !LANDMARKS.test(role)) return undefined;
  const name = ifShort(nameOf(container, role));
  if (name) return { name, role, general: false };
  if (LANDMARKS.test(role)) return { name, role, general: true };
  if (!role.endsWith('dialog')) return undefined;
  const heading = container.querySelector(HEADINGS);
  return heading ? under(heading) : { name, role, general: false };
}

/** Remembers its answers, so that asking for every row of a list takes linear time. */
export function createSectionReader() {
  const known = new Map<Element, Section>();

  return function sectionOf(element: Element): Section {
    const passed = new Set<Element>();
    let section: Section | undefined;
    // A form's field that is named like a property of the DOM can lead in a circle.
    for (let current = element; !section && !passed.has(current); ) {
      passed.add(current);
      const previous = current.previousElementSibling;
      const next = previous ?? parentOf(current);
      if (!next) break;
      const heading = previous && headingAt(previous);
      section = (heading ? under(heading) : previous ? undefined : sectionMadeBy(next)) ?? known.get(next);
      current = next;
    }
    for (const each of passed) known.set(each, section ?? WHOLE_PAGE);
    return section ?? WHOLE_PAGE;
  };
}
