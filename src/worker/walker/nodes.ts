// Which elements are worth a node of their own, and what that node says.

import { labelsAControl, withoutOwnParts } from './control-parts.ts';
import { editorValue } from './editors/editor.ts';
import { PARTIAL } from './editors/partial.ts';
import { type Area, isEmpty, scrollPosition } from './geometry.ts';
import { numberOf } from './identity.ts';
import type { PageNode } from './model.ts';
import { nameOf } from './names.ts';
import { MASK } from './occurrences.ts';
import { isPicture } from './pictures.ts';
import { hasClickHandler } from './probe.ts';
import { isRepeated } from './records.ts';
import { CELL_ROLES, CONTROL_ROLES, FIELD_ROLES, NAMED_BY_CONTENT, roleOf, TABLE_ROLES } from './roles.ts';
import { isSparse } from './scrollers.ts';
import { isSecretField } from './secrets.ts';
import { fieldValue, optionsOf, statesOf } from './states.ts';
import type { Look } from './styles.ts';
import { assembleRows, describeTablePart, preformattedTextOf } from './table-parts.ts';
import { tidy } from './text.ts';

export const LEAF_TAGS = new Set('input textarea select img iframe frame video audio progress meter embed'.split(' '));

const TARGET_ROLES = new Set(
  `heading img iframe canvas video audio embed table grid treegrid tree listbox dialog alertdialog main region
  application`.split(/\s+/),
);
const PROSE_ROLES = new Set(['list', 'blockquote', 'code']);
/** Roles that tell an agent nothing unless they have a name. */
const ROLES_NEEDING_NAME = new Set(
  `list blockquote code paragraph rowgroup group figure document separator term definition caption insertion note
  math tabpanel region img`.split(/\s+/),
);
const MOVABLE_ROLES = new Set('item listitem row option treeitem article clickable button'.split(' '));
const LONG_NAME = 160;

/** Says that the element is there to be clicked or dragged. */
export const INTERACTIVE_CURSOR = /^(pointer|grab|move)$/;

export interface Clues {
  look: Look;
  rect: Area;
  /** The cursor turns into a pointer at this element. */
  pointerBegins: boolean;
  prose: boolean;
  decorative?: boolean;
  inControl?: boolean;
}

export interface Kind {
  role: string;
  /** Why an element that is no control may still be worked. */
  handle?: 'pointer' | 'handler' | 'drag';
  scrolled?: string;
  /** It is large enough to matter even with no name. */
  picture?: boolean;
}

const dayIn = (cell: Element | null) => Number(/^\s*(\d\d?)\s*$/.exec(cell?.textContent ?? '')?.[1]);

/** Date pickers often listen far above their days, and show a pointer only under the mouse. */
function isCalendarDay(element: Element): boolean {
  if (element.localName !== 'td' || element.firstElementChild) return false;
  const cells = element.parentElement?.childElementCount;
  if ((cells !== 7 && cells !== 8) || !(dayIn(element) <= 31)) return false;
  const week = [...(element.parentElement?.children ?? [])].slice(-7).map(dayIn);
  const follows = (day: number, place: number) => {
    const before = week[place - 1] ?? Number.NaN;
    return Number.isNaN(day + before) || day === before + 1 || (day === 1 && before >= 28);
  };
  const onlyDays = (element.parentElement?.textContent?.replace(/[\d\s]/g, '') ?? '') === '';
  return onlyDays && week.every(follows);
}

function handleOf(element: Element, { pointerBegins }: Clues): Kind['handle'] {
  if (element === document.body || element === document.documentElement) return undefined;
  if (element.getAttribute('draggable') === 'true') return 'drag';
  if (element instanceof HTMLLabelElement && element.control) return undefined;
  if (pointerBegins) return 'pointer';
  if (isCalendarDay(element)) return 'handler';
  return hasClickHandler(element) || element.getAttribute('tabindex') === '0' ? 'handler' : undefined;
}

/** Nothing for an element whose children simply take its place. */
export function kindOf(element: Element, clues: Clues): Kind | undefined {
  const role = roleOf(element);
  if (clues.decorative) {
    // Icons are often hidden from screen readers although they take clicks.
    const handle =
      CONTROL_ROLES.has(role) || clues.inControl || isEmpty(clues.rect) ? undefined : handleOf(element, clues);
    return handle && { role: 'clickable', handle };
  }
  if (CONTROL_ROLES.has(role)) return { role };
  if (clues.prose && element.localName === 'pre') return { role: 'pre' };
  const { rect } = clues;
  // Tracking pixels and frames that only carry messages.
  const tiny = rect.right - rect.left <= 1 || rect.bottom - rect.top <= 1;
  if (tiny && /^(img|iframe|audio)$/.test(element.localName) && !element.getAttribute('alt')) return undefined;
  const scrolled = clues.look.clips ? scrollPosition(element, clues.look.style) : undefined;
  // A straight line has a box with no height or no width.
  const isBlank = isEmpty(rect) && !element.firstChild && !(element instanceof SVGGeometryElement);
  const handle = isBlank ? undefined : handleOf(element, clues);
  if ((role === 'img' || !role) && !clues.inControl && isPicture(element, role, clues.look, rect)) {
    return { role: 'img', handle, picture: true };
  }
  if (clues.prose && PROSE_ROLES.has(role)) return { role, scrolled };
  const named = element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby');
  const captioned = element.localName === 'fieldset' || element.localName === 'img' || element.localName === 'svg';
  if (role && (!ROLES_NEEDING_NAME.has(role) || named || captioned)) return { role, handle, scrolled };
  if (scrolled) return { role: 'scrollable', scrolled };
  if (handle) return { role: 'clickable', handle };
  return !clues.prose && isRepeated(element) ? { role: 'item' } : undefined;
}

export function describeNode(element: Element, kind: Kind, id: number): PageNode {
  const { role, handle, scrolled } = kind;
  const node: PageNode = { role, id };
  if (MOVABLE_ROLES.has(role)) node.holder = numberOf(element.parentElement);
  if (role === 'item') return node;
  // A row with a click handler is clickable; a table or list with one only delegates for its rows.
  const worked =
    handle === 'pointer' || handle === 'drag' || (handle && /^(row|listitem|img|.*cell|.*header)$/.test(role));
  if (CONTROL_ROLES.has(role) || TARGET_ROLES.has(role) || worked || scrolled || element.hasAttribute('aria-expanded'))
    node.target = true;
  describeTablePart(element, node);
  if (!element.hasAttributes() && /^(cell|row|listitem)$/.test(role)) return node;

  const name = nameOf(element, role);
  const edited = FIELD_ROLES.has(role) ? editorValue(element) : undefined;
  const editedText = edited?.text && isSecretField(element) ? MASK : edited?.text;
  const value = edited && role !== 'spinbutton' ? editedText : fieldValue(element, role);
  const states = statesOf(element, role);
  if (edited?.partial) states.push(PARTIAL);
  const options = optionsOf(element);
  const placeholder = tidy(element.getAttribute('placeholder') ?? '');
  if (placeholder && placeholder !== name && !value) states.push(`placeholder=${placeholder}`);
  if (scrolled) states.push(`scrolled=${scrolled}`);
  if (scrolled && isSparse(element)) node.sparse = true;
  if (role === 'list' && element instanceof HTMLOListElement) node.count = element.start;
  if (name) node.name = name;
  if (role === 'canvas' || (kind.picture && !name)) node.picture = true;
  if (value) node.value = value;
  if (states.length > 0) node.states = states;
  if (options) node.options = options;
  if (element instanceof HTMLAnchorElement && role === 'link') node.url = element.href;
  return node;
}

const isControl = (node: PageNode): boolean =>
  (node.target === true && node.role !== 'img' && node.role !== 'heading') || (node.children?.some(isControl) ?? false);

const textOf = (nodes: PageNode[]): string =>
  nodes.map((node) => (node.role === 'text' ? node.name : textOf(node.children ?? []))).join(' ');

const squeezed = (text: string) => text.replace(/\s/g, '').toLowerCase();

const controlsIn = (nodes: PageNode[]): PageNode[] =>
  nodes.flatMap((node) =>
    isControl(node) ? (node.target || node.name ? [node] : controlsIn(node.children ?? [])) : [],
  );

/** The children of a control, without those that its name already says. */
function beyondName(node: PageNode, children: PageNode[]): PageNode[] {
  const name = node.name ?? '';
  const controls = controlsIn(children);
  if (node.role === 'heading' && controls.length === 1 && controls[0]?.name === name) {
    node.name = undefined;
    node.target = undefined;
    return controls;
  }
  if (name.length > LONG_NAME && children.length > 0) {
    node.name = `${name.slice(0, LONG_NAME / 2).trimEnd()}…`;
    return children;
  }
  const said = squeezed(name);
  return children.filter((child) => isControl(child) || !said.includes(squeezed(textOf([child]))));
}

/** Completes a node once its children are known, or gives the nodes that take its place. */
export function settle(node: PageNode, walked: PageNode[], element: Element, prose: boolean): 'kept' | PageNode[] {
  const { role } = node;
  let children = CONTROL_ROLES.has(role) ? withoutOwnParts(node, element, walked) : walked;
  if (TABLE_ROLES.has(role)) children = assembleRows(children);
  else if (role === 'item') {
    if (children.length < 2 || children.some((child) => child.role === 'listitem')) return children;
    if (!children.some(isControl) && children.length > 12) return children;
    node.role = 'listitem';
  } else if (role === 'clickable') {
    const pointer = INTERACTIVE_CURSOR.test(getComputedStyle(element).cursor) || node.states?.includes('draggable');
    const wraps = children.some(isControl) || (node.name?.length ?? 0) > LONG_NAME;
    // A handler on a container serves what is inside it.
    if (wraps && !pointer) return children;
    if (labelsAControl(element)) return children;
    const [only] = children;
    const saysMore = node.states || (element.ariaLabel && element.ariaLabel !== only?.name);
    if (only && children.length === 1 && CONTROL_ROLES.has(only.role) && (only.name === node.name || !saysMore)) {
      return children;
    }
    if (wraps) node.name = element.ariaLabel ?? undefined;
  } else if (role === 'img' && !node.name && !node.picture && !element.matches('[onclick], [draggable=true]')) {
    if (!hasClickHandler(element) && getComputedStyle(element).cursor !== 'pointer') return children;
  }

  if (!prose && node.name && NAMED_BY_CONTENT.has(role)) children = beyondName(node, children);
  else if (node.name && !NAMED_BY_CONTENT.has(role)) {
    // A legend or caption that has become the name.
    children = children.filter((child) => child.role !== 'text' || tidy(child.name ?? '') !== node.name);
  }
  if (prose && CELL_ROLES.has(role)) node.preformatted = preformattedTextOf(element, children);
  if (children.length > 0) node.children = children;
  else if (!node.name && !node.target && !node.value && !CELL_ROLES.has(role)) return [];
  return 'kept';
}
