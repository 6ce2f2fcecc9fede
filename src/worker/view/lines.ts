import { shorten } from '../../base/text.ts';
import { escapePageText, quote } from '../../base/untrusted.ts';
import type { SeenNode } from './capture.ts';
import type { Refs } from './refs.ts';
import { cellsShown, createLayout, isTable, missingColumnsOf, rowCountOf } from './tables.ts';

/**
 * One line of a snapshot. Its refs are placeholders until it is printed, so that unprinted elements use up no numbers.
 */
export interface Line {
  text: string;
  node: SeenNode;
  parent?: Line;
  depth: number;
  /** The elements behind the marks in `text`, in order. */
  targets: SeenNode[];
  /** In one of many like siblings, such as the rows of a long table. */
  inRun: boolean;
}

export interface LineOptions {
  /** Addresses of links, all options of a select, and values in full. */
  detailed?: boolean;
  depth?: number;
  /** The focus moves with every action, so a diff leaves it out. */
  focus?: boolean;
}

// `escapePageText` removes control characters, so page text cannot hold this one.
const REF_MARK = '\u0001';
export const UNSEEN = '[unseen]';
const MAX_JOINED = 700;
const MAX_PHRASE = 450;
const LINK_OVERHEAD = 12;
const MAX_VALUE = 400;
const MAX_DETAILED = 6000;
const MAX_OPTIONS = 12;
const RUN_LENGTH = 15;
const RUN_ROLES = new Set(['row', 'listitem', 'article', 'option', 'treeitem', 'link']);
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
const NEVER_JOINED = new Set([
  'row',
  'iframe',
  'gap',
  'table',
  'grid',
  'treegrid',
  'dialog',
  'form',
  'listbox',
  'menu',
]);

const LIKE_AN_ELEMENT = /\b(button|link|\w+box|radio|switch|tab|option|\w+item|clickable|slider|heading|dialog) "/g;

const plain = (text: string) => escapePageText(text).replace(/\t/g, '  ');
const oneLine = (text: string) => (/[\n\t]|^\s|\s$/.test(text) ? quote(text) : escapePageText(text));
const state = (text: string) => `[${plain(text).replace(/[[\]\n]/g, ' ')}]`;

function clipped(text: string, max: number): string {
  return text.length > max ? `${oneLine(shorten(text, max))} (${text.length} characters)` : oneLine(text);
}

function optionList(options: string[], detailed: boolean): string {
  const shown = detailed || options.length <= MAX_OPTIONS + 3 ? options : options.slice(0, MAX_OPTIONS);
  const more = options.length - shown.length;
  return state(`options=${shorten(shown.join(' | '), MAX_DETAILED)}${more > 0 ? ` | … ${more} more` : ''}`);
}

export const countOf = (count: number, role: string) =>
  `${count} ${role === 'row' ? 'row' : RUN_ROLES.has(role) && role !== 'link' ? 'item' : 'line'}${count === 1 ? '' : 's'}`;

/** Words and the links among them read as one line, and cost fewer tokens so. */
function inPhrases(siblings: SeenNode[]): SeenNode[] {
  const groups: SeenNode[][] = [];
  let length = Number.POSITIVE_INFINITY;
  for (const node of siblings) {
    const flows = node.role === 'text' || (node.role === 'link' && !node.children && node.name && !node.box);
    const own = flows ? (node.name?.length ?? 0) + LINK_OVERHEAD : Number.POSITIVE_INFINITY;
    const joins = node.inline && length + own < MAX_PHRASE;
    if (joins) groups.at(-1)?.push(node);
    else groups.push([node]);
    length = joins ? length + own : own;
  }
  return groups.flatMap((children) => {
    const words = children.find((node) => node.role === 'text');
    if (children.length === 1 || !words) return children;
    const away = children.every((node) => node.away) || undefined;
    const touched = children.some((node) => node.touched) || undefined;
    return { ...words, role: 'phrase', name: undefined, away, touched, children };
  });
}

export function toLines(nodes: SeenNode[], options: LineOptions = {}): Line[] {
  const lines: Line[] = [];
  const detailed = options.detailed ?? false;

  function headOf(node: SeenNode, targets: SeenNode[]): string {
    if (node.role === 'text') {
      const text = plain(node.name?.trim() ?? '').replace(LIKE_AN_ELEMENT, '$1 “');
      return node.unseen && text ? `${text} ${UNSEEN}` : text;
    }
    if (node.role === 'gap') return `… ${countOf(node.count ?? 0, node.name ?? '')}`;
    const parts = [node.role];
    if (node.name) parts.push(quote(shorten(node.name, MAX_VALUE)));
    if (node.target) {
      parts.push(REF_MARK);
      targets.push(node);
    }
    if (node.states) parts.push(...node.states.map((each) => state(shorten(each, 200))));
    if (node.unseen && node.target) parts.push(UNSEEN);
    if (node.focused && options.focus) parts.push('[focused]');
    const isKnown = node.name || node.states?.some((each) => each.startsWith('hint='));
    if (node.url && (detailed || !isKnown)) parts.push(state(`url=${shorten(node.url, detailed ? 500 : 100)}`));
    if (node.options?.length) parts.push(optionList(node.options, detailed));
    if (node.box) {
      const { x, y, width, height } = node.box;
      parts.push(`[box=${[x, y, width, height].map(Math.round)}]`);
    }
    return parts.join(' ') + (node.value ? `: ${clipped(node.value, detailed ? MAX_DETAILED : MAX_VALUE)}` : '');
  }

  /** A cell or list item that has nothing to say of itself shows only what it holds. */
  const isBare = (node: SeenNode) => !node.target && !node.name && !node.states;

  /** The nodes and all inside them in one line, unless something in them needs lines of its own. */
  function joined(children: SeenNode[], targets: SeenNode[]): string | undefined {
    const parts: string[] = [];
    for (const child of children) {
      if (NEVER_JOINED.has(child.role)) return undefined;
      const bare = child.role === 'phrase' || (child.role === 'listitem' && isBare(child));
      if (!bare) parts.push(headOf(child, targets));
      const inner = child.children ? joined(child.children, targets) : '';
      if (inner === undefined) return undefined;
      if (inner) parts.push(inner);
    }
    const text = parts.join(' ');
    return text.length > MAX_JOINED ? undefined : text;
  }

  function rowText(row: SeenNode, places: (SeenNode | undefined)[], targets: SeenNode[]): string | undefined {
    const head = isBare(row) ? '' : `${headOf(row, targets)} `;
    const cells: string[] = [];
    for (const cell of places) {
      const isCell = cell && CELL_ROLES.has(cell.role);
      const text = cell ? joined(isCell && isBare(cell) ? (cell.children ?? []) : [cell], targets) : '';
      if (text === undefined) return undefined;
      cells.push(text.replaceAll('|', '\\|'));
    }
    // A space before a digit is a token of its own.
    const text = `${head}|${cells.map((cell) => `${/^\d/.test(cell) ? '' : ' '}${cell} |`).join('') || '  |'}`;
    return text.length > MAX_JOINED * 3 ? undefined : text;
  }

  function wholeText(node: SeenNode, targets: SeenNode[]): string | undefined {
    const { children = [], role } = node;
    if (NEVER_JOINED.has(role) || node.value) return undefined;
    if (role === 'phrase') return joined(children, targets);
    if (role === 'listitem') {
      // Lists inside lists keep their levels.
      if (children.some((child) => child.role === 'listitem')) return undefined;
      const head = isBare(node)
        ? children.length === 1 && children[0]?.target
          ? ''
          : '* '
        : `${headOf(node, targets)}: `;
      const inner = joined(children, targets);
      return inner && head + inner;
    }
    const [only] = children;
    if (children.length !== 1 || !only || only.children || (only.role !== 'text' && role !== 'heading'))
      return undefined;
    return `${headOf(node, targets)}: ${headOf(only, targets)}`;
  }

  function addAll(siblings: SeenNode[], parent: Line | undefined): void {
    const depth = parent ? parent.depth + 1 : 0;
    if (options.depth !== undefined && depth >= options.depth) return;
    const sizes = new Map<string, number>();
    for (const node of siblings) {
      const role = node.role === 'gap' ? (node.name ?? '') : node.role;
      sizes.set(role, (sizes.get(role) ?? 0) + (node.role === 'gap' ? (node.count ?? 0) : 1));
    }
    const layOut = createLayout(siblings);
    for (const node of inPhrases(siblings)) {
      const isRun = RUN_ROLES.has(node.role) && (sizes.get(node.role) ?? 0) >= RUN_LENGTH;
      const inRun = (parent?.inRun ?? false) || isRun;
      let targets: SeenNode[] = [];
      const whole =
        node.role === 'row'
          ? rowText(node, cellsShown(layOut(node)), targets)
          : node.children && wholeText(node, targets);
      if (!whole) targets = [];
      const text =
        whole ||
        (node.role === 'listitem' && isBare(node) ? '*' : headOf(node, targets)) + (isTable(node) ? sizeOf(node) : '');
      // A row of one cell around another table is only layout.
      const isLayout =
        node.role === 'row' && isBare(node) && node.children?.length === 1 && node.children.every(isBare);
      if (!whole && isLayout && CELL_ROLES.has(node.children?.[0]?.role ?? '')) {
        addAll(node.children?.[0]?.children ?? [], parent);
        continue;
      }
      if (!whole && node.role === 'phrase') {
        addAll(node.children?.map((child) => ({ ...child, inline: undefined })) ?? [], parent);
        continue;
      }
      const line = { text, node, parent, depth, targets, inRun };
      if (text) lines.push(line);
      if (!whole && node.children) addAll(node.children, line);
    }
  }

  addAll(nodes, undefined);
  return lines;
}

function sizeOf(table: SeenNode): string {
  const rows = rowCountOf(table);
  const columns = missingColumnsOf(table);
  const drawn = columns ? `${columns.drawn} of ${columns.all}` : table.sparseAcross && 'those in view';
  return (rows > 0 ? ` [rows=${rows}]` : '') + (drawn ? ` [columns=${drawn}]` : '');
}

export const outermostOf = (line: Line): Line => (line.parent ? outermostOf(line.parent) : line);

export const withoutRefs = (line: Line) => line.text.replaceAll(` ${REF_MARK}`, '');

export function withRefs(line: Line, refs: Pick<Refs, 'of'>): string {
  const [start = '', ...rest] = line.text.split(REF_MARK);
  return line.targets.reduce((text, target, index) => `${text}[ref=${refs.of(target)}]${rest[index]}`, start);
}
