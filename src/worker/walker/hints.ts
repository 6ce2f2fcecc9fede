// A control with no name gets a hint: what the page's own code calls it, chosen so that it differs from its neighbours'.

import type { PageNode } from './model.ts';
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from './roles.ts';
import { ownTestIdAttribute } from './test-id.ts';
import { tidy } from './text.ts';
import { allRoots } from './tree.ts';

const MAX_LENGTH = 40;
const MAX_PARTS = 6;

/** The address of a link tells what it is, unless a script does the link's work. */
const leadsNowhere = (url: string) => url.endsWith('#') || url.startsWith('javascript:') || url === location.href;

const holdsText = (node: PageNode): boolean => node.role === 'text' || (node.children?.some(holdsText) ?? false);

export function needsHint({ role, name, url, children = [] }: PageNode): boolean {
  if (name || !(CONTROL_ROLES.has(role) || role === 'img' || role === 'canvas')) return false;
  if (url) return leadsNowhere(url);
  if (role === 'clickable' && children.length > 1) return !children.some(holdsText);
  return FIELD_ROLES.has(role) || children.every((child) => child.role === 'img' && !child.name);
}

const fileOf = (element: Element | undefined) =>
  (element?.getAttribute('href') ?? element?.getAttribute('xlink:href') ?? element?.getAttribute('src'))?.match(
    /^(?!data:|blob:|javascript:)[^?]*?([^/#?]+)(\?|$)/,
  )?.[1];

const dataOf = (element: Element) =>
  [...element.attributes].flatMap(({ name, value }) =>
    name.startsWith('data-') && value ? `${name.slice('data-'.length)}=${value}` : [],
  );

/** Where a shape's middle is in its drawing, which finds it in a screenshot. */
function placeInDrawing(shape: SVGElement): string {
  const drawing = shape.ownerSVGElement?.getBoundingClientRect();
  const { x, y, width, height } = shape.getBoundingClientRect();
  const middle = [x + width / 2 - (drawing?.x ?? 0), y + height / 2 - (drawing?.y ?? 0)];
  return `${shape.localName} at ${middle.map(Math.round)}`;
}

/** For each first class, the classes that all elements with it have in common. */
function sharedClasses(elements: Element[]): Map<string | undefined, string[]> {
  const shared = new Map<string | undefined, string[]>();
  for (const { classList } of elements) {
    shared.set(
      classList[0],
      (shared.get(classList[0]) ?? [...classList]).filter((name) => classList.contains(name)),
    );
  }
  return shared;
}

/** All that might serve, the best first. `usual` are the classes that say nothing among its neighbours. */
function candidatesFor(element: Element, usual: string[] = []): string[] {
  const parts = allRoots(element)
    .flatMap((root) => [...root.querySelectorAll('use, img, [class], [data-icon], [data-testid]')])
    .filter((part) => !(part instanceof SVGGeometryElement))
    .slice(0, MAX_PARTS);
  const icon = parts.find((part) => /^(use|img|i|svg|span)$/.test(part.localName));
  const isShape = element instanceof SVGElement && element.ownerSVGElement !== null;
  const isChoice = element instanceof HTMLInputElement && /^(radio|checkbox)$/.test(element.type);
  const isTypedInto = FIELD_ROLES.has(roleOf(element));
  const all = [element, ...parts];
  const candidates = [
    element.getAttribute(ownTestIdAttribute()) ?? element.getAttribute('data-testid'),
    element.getAttribute('name'),
    isChoice ? element.getAttribute('value') : undefined,
    element.getAttribute('id'),
    ...parts.map((part) => part.getAttribute('data-testid') ?? part.getAttribute('data-icon')),
    ...(element.localName === 'a' ? parts : all).map(fileOf),
    ...(isShape ? [...dataOf(element), placeInDrawing(element)] : []),
    ...parts.map((part) => part.getAttribute('id')),
    icon?.getAttribute('class'),
    isTypedInto ? undefined : [...element.classList].filter((name) => !usual.includes(name)).join(' '),
    element.getAttribute('class'),
    // A field's classes and data follow what is typed into it.
    ...(isTypedInto ? [] : [...all.flatMap((each) => [...each.classList]), ...all.flatMap(dataOf)]),
  ];
  return [
    ...new Set(
      candidates.flatMap(
        (text) =>
          tidy(text?.replace(/[[\]]/g, ' ') ?? '')
            .slice(0, MAX_LENGTH)
            .trimEnd() || [],
      ),
    ),
  ];
}

function hintNeighbours(neighbours: [PageNode, Element][]): void {
  const shared = sharedClasses(neighbours.map(([, element]) => element));
  const candidates = neighbours.map(([, element]) => candidatesFor(element, shared.get(element.classList[0])));
  const uses = new Map<string, number>();
  const use = (key: string) => uses.set(key, (uses.get(key) ?? 0) + 1).get(key);
  for (const [index, [{ role }]] of neighbours.entries()) {
    for (const text of new Set([...(candidates[index] ?? []), ''])) use(`${role} ${text}`);
  }
  for (const [index, [node]] of neighbours.entries()) {
    const own = candidates[index] ?? [];
    const [best = ''] = own;
    const unique = [...own, ''].find((text) => uses.get(`${node.role} ${text}`) === 1);
    // Where the page's code makes no difference, their order does.
    const hint = unique ?? `${best} #${use(`${node.role} #${best}`)}`.trimStart();
    if (hint) node.states = [...(node.states ?? []), `hint=${hint}`];
  }
}

const hasText = (node: PageNode): boolean => Boolean(node.name?.trim()) || (node.children?.some(hasText) ?? false);

/** Gives each of the `nameless` nodes its hint. The words of a row already tell its controls from those of other rows. */
export function addHints(nodes: PageNode[], nameless: Map<PageNode, Element>): void {
  if (nameless.size === 0) return;
  const neighbours: [PageNode, Element][] = [];
  function collect(node: PageNode): void {
    const element = nameless.get(node);
    if (element) neighbours.push([node, element]);
    if (!node.children) return;
    const isRow = /^(row|listitem|article|treeitem|option|tab|clickable)$/.test(node.role) && hasText(node);
    if (isRow) addHints(node.children, nameless);
    else node.children.forEach(collect);
  }
  nodes.forEach(collect);
  hintNeighbours(neighbours);
}
