// Walking every row of a vast page takes longer than a call may. A search first takes a gist of each row, which needs
// no layout, and then walks only the rows whose gists might match.
import type { Gists } from './model.ts';
import { roleOf } from './roles.ts';
import { marks } from './secret-marks.ts';
import { fieldValue, statesOf } from './states.ts';
import { UNDRAWN_TAGS } from './text.ts';
import { childrenOf, isElement, isText } from './tree.ts';

const VAST = 30_000;
const MIN_ITEMS = 30;
/** A larger item, unless it is a table's row, is skimmed part by part. */
const MAX_ITEM_NODES = 300;
/** These take a role, and have no state, unless they have attributes. */
const PLAIN_TAGS = /^(t[rdh]|li|div|span|p)$/;

/** Of the last skim, in the order of their gists. */
let items: Element[] = [];

export const isVast = () => document.getElementsByTagName('*').length > VAST;

function marksOf(element: Element): string[] {
  const role = roleOf(element);
  const isField = element instanceof HTMLInputElement && !/^(button|submit|reset|radio|checkbox)$/.test(element.type);
  const names = element.getAttributeNames().filter((name) => name !== 'style' && !(isField && name === 'value'));
  const attributes = names.map((name) => element.getAttribute(name) ?? '');
  const labelledBy = element.ariaLabelledByElements?.map((label) => (marks.has(label) ? '' : label.textContent)) ?? [];
  return [role, ...attributes, ...labelledBy, ...statesOf(element, role), fieldValue(element, role) ?? ''];
}

/** Nothing for an item that is large or holds a frame. */
function gistOf(item: Element): { text: string; extra: string } | undefined {
  const [texts, extras]: [string[], string[]] = [[], []];
  let room = item.localName === 'tr' ? Number.POSITIVE_INFINITY : MAX_ITEM_NODES;
  function add(node: Node): boolean {
    if (isText(node)) texts.push(node.data);
    if (!isElement(node)) return true;
    const tag = node.localName;
    if (--room < 0 || tag === 'iframe' || tag === 'frame') return false;
    if (UNDRAWN_TAGS.has(tag) && tag !== 'title') return true;
    if (!PLAIN_TAGS.test(tag) || node.hasAttributes()) extras.push(...marksOf(node));
    if (tag === 'td' || tag === 'th') texts.push('\n');
    return tag === 'textarea' || marks.has(node) || childrenOf(node).every(add);
  }
  return add(item) ? { text: texts.join('').trim(), extra: extras.filter(Boolean).join('\n') } : undefined;
}

/** Whether these are a list's items, each with lines of its own. The cells of a row and the words of a line are not. */
function areItems(parent: Element, children: Element[]): boolean {
  const middle = children[children.length >> 1];
  if (children.length < MIN_ITEMS || !middle || /^(row|combobox)$/.test(roleOf(parent))) return false;
  return !(parent instanceof HTMLSelectElement) && getComputedStyle(middle).display !== 'inline';
}

export function skim(): Gists {
  const gists: Gists = { texts: [], extras: [] };
  items = [];
  function visit(parent: Element): void {
    const children = childrenOf(parent).filter(isElement);
    const isList = areItems(parent, children);
    for (const child of children) {
      const gist = isList && child.checkVisibility() && gistOf(child);
      if (gist) {
        items.push(child);
        gists.texts.push(gist.text);
        gists.extras.push(gist.extra);
      } else if (child.firstElementChild || child.localName.includes('-') || child.localName === 'slot') visit(child);
    }
  }
  visit(document.documentElement);
  return gists;
}

/** The items of the last skim, but for those at these places. */
export function itemsBut(places: number[]): Set<Element> {
  const wanted = new Set(places);
  return new Set(items.filter((_, place) => !wanted.has(place)));
}
