import { rectOf } from '../geometry.ts';
import { textPieces } from '../text.ts';
import { closest, contains, parentOf } from '../tree.ts';
import { editableText } from './editable-text.ts';
import { looksEditable } from './hidden-inputs.ts';

export interface DrawnLine {
  element: Element;
  text: string;
  top: number;
  bottom: number;
  /** It is the rest of a line that was too long for the view. */
  continues?: boolean;
}

export interface Drawing {
  lines: DrawnLine[];
  /** The line numbers beside them. */
  gutter: Element[];
  /** The numbers jump, as over a folded block. */
  folded?: boolean;
}

const MAX_PIECES = 20_000;
const MAX_GUTTER_PX = 90;

const isBlock = (element: Element) => !/^(inline|contents)/.test(getComputedStyle(element).display);

/** Equal for elements that a script makes alike. */
function familyOf(element: Element): string {
  const own = `${element.localName}.${element.classList[0] ?? ''}`;
  const parent = parentOf(element);
  return element.classList.length > 0 || !parent ? own : `${familyOf(parent)} ${own}`;
}

function lineOf(element: Element): DrawnLine {
  const { top, bottom } = element.getBoundingClientRect();
  return { element, text: editableText(element), top, bottom };
}

const isNumber = (element: Element) => /^\s*\d+\s*$/.test(element.textContent ?? '');

/** Where every line of the text has a number, a drawn line without one is a wrapped part of the line above. */
function withNumbers(lines: DrawnLine[], gutter: Element[]): Drawing {
  const numbers = gutter.map((cell) => ({ value: Number(cell.textContent), rect: rectOf(cell) }));
  const beside = lines.map(
    ({ top, bottom }) =>
      numbers.find(({ rect }) => rect.y + rect.height / 2 > top && rect.y + rect.height / 2 < bottom)?.value,
  );
  const values = beside.filter((value) => value !== undefined);
  const folded = values.some((value, index) => value !== (values[0] ?? 0) + index);
  if (folded || values.length === 0) return { lines, gutter, folded };
  return { lines: lines.map((line, index) => ({ ...line, continues: beside[index] === undefined })), gutter };
}

/**
 * The lines of text on an editor's surface.
 *
 * 1. Each piece of text belongs to the nearest block around it, and blocks that are made alike form a family.
 * 2. A family of narrow blocks with nothing but numbers, left of the text, is the gutter.
 * 3. Of the others, the family with the most text is the lines. This leaves out menus, hints and cursors.
 * 4. Its members without text are the blank lines. Editors recycle lines, so they are ordered by where they are drawn.
 */
export function linesOnSurface(surface: Element, collector: Element): Drawing {
  const families = new Map<string, Set<Element>>();
  for (const piece of textPieces(surface, MAX_PIECES)) {
    const block = closest(parentOf(piece), (outer) => outer === surface || isBlock(outer));
    if (!block || (collector !== surface && contains(collector, block))) continue;
    const family = familyOf(block);
    families.set(family, (families.get(family) ?? new Set()).add(block));
  }
  const left = surface.getBoundingClientRect().left;
  const isGutterCell = (block: Element) => {
    const rect = block.getBoundingClientRect();
    return isNumber(block) && rect.right - left < MAX_GUTTER_PX && getComputedStyle(block).textAlign.match(/right|end/);
  };
  const gutter: Element[] = [];
  let best = { family: '', tag: '', size: 0 };
  for (const [family, members] of families) {
    const blocks = [...members].filter((block) => block.checkVisibility({ visibilityProperty: true }));
    const [first] = blocks;
    if (blocks.every(isGutterCell)) gutter.push(...blocks);
    else if (first && looksEditable(first) && !first.closest('[role=listbox], [role=menu], [role=tooltip], label')) {
      const size = blocks.reduce((sum, block) => sum + (block.textContent?.length ?? 0), 0);
      if (size > best.size) best = { family, tag: first.localName, size };
    }
  }
  if (best.size === 0) return { lines: [], gutter };
  const lines = [surface, ...surface.getElementsByTagName(best.tag)]
    .filter((element) => familyOf(element) === best.family && element.checkVisibility({ visibilityProperty: true }))
    .filter((element) => element !== collector || element === surface)
    .map(lineOf)
    .filter(({ top, bottom }) => bottom > top)
    .sort((one, other) => one.top - other.top);
  return withNumbers(lines, gutter);
}

/** An empty box that stands in for lines which are not drawn. */
export const isSpacer = (element: Element) =>
  element instanceof HTMLDivElement && !element.firstChild && Number.parseFloat(element.style.height) > 0;

/** The blocks of a contenteditable element. */
export function linesInHost(host: Element): DrawnLine[] {
  const blocks = [...host.children].filter((child) => !isSpacer(child) && child.checkVisibility());
  const [only] = blocks;
  if (only && blocks.length === 1 && only.childElementCount > 1 && [...only.children].every(isBlock)) {
    return linesInHost(only);
  }
  return blocks.map(lineOf);
}

export const joinLines = (lines: Pick<DrawnLine, 'text' | 'continues'>[]) =>
  lines.map(({ text, continues }, index) => (index === 0 ? text : continues ? text.trimStart() : `\n${text}`)).join('');
