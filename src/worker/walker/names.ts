// Accessible names (accname 1.2). The libraries for this stop at shadow roots and read password fields aloud.
import { labelsOf } from './labels.ts';
import { FIELD_ROLES, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { fieldValue } from './states.ts';
import { stylesOf } from './styles.ts';
import { tidy, UNDRAWN_TAGS } from './text.ts';
import { childrenOf, isElement, isText } from './tree.ts';
import { isTransparent } from './visibility.ts';

interface Naming {
  visited: Set<Element>;
  /** Inside an `aria-labelledby`, which is not followed twice. */
  referenced: boolean;
  /** A hidden label still names; hidden parts of a visible one do not. */
  withHidden: boolean;
}

const DEFAULT_LABELS = new Map([
  ['submit', 'Submit'],
  ['image', 'Submit'],
  ['reset', 'Reset'],
]);

const CAPTION_TAGS = new Map([
  ['fieldset', 'legend'],
  ['figure', 'figcaption'],
  ['table', 'caption'],
]);

const NESTED_ROLES = new Set(['group', 'menu', 'listbox', 'tree']);

function referencedBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

export function generatedText(element: Element, pseudo: string): string {
  const { content } = getComputedStyle(element, pseudo);
  // What follows a slash is the text meant for people who cannot see the rest.
  const quoted = /"((?:[^"\\]|\\.)*)"$/.exec(content)?.[1] ?? '';
  return quoted.replace(/\\(.)/g, '$1');
}

function contentText(element: Element, naming: Naming): string {
  let text = '';
  let transparent = '';
  for (const child of childrenOf(element)) {
    if (isText(child)) text += child.data;
    else if (isElement(child) && !UNDRAWN_TAGS.has(child.localName) && !naming.visited.has(child)) {
      const look = stylesOf(child);
      const hidden = !look?.visible || child.ariaHidden === 'true';
      if (hidden && !naming.withHidden) continue;
      const part = partText(child, naming);
      if (part && look && isTransparent(child, look)) transparent += ` ${part} `;
      else text += look?.inline && child.localName !== 'br' ? part : ` ${part} `;
    }
  }
  // A tooltip or a second label that has yet to fade in names only what has no other name.
  if (!tidy(text)) text += transparent;
  return tidy(text) ? text : generatedText(element, '::before') + text + generatedText(element, '::after');
}

function labelsText(labels: Iterable<Element>, naming: Naming): string {
  return [...labels]
    .map((label) => {
      const withHidden = !label.checkVisibility({ visibilityProperty: true }) || label.ariaHidden === 'true';
      return partText(label, { ...naming, withHidden });
    })
    .join(' ');
}

function nativeText(element: Element, naming: Naming): string {
  if (element instanceof HTMLInputElement && ['button', 'submit', 'reset', 'image'].includes(element.type)) {
    const own = (element.type === 'image' && element.alt) || element.value || DEFAULT_LABELS.get(element.type);
    if (own) return own;
  }
  const labels = labelsOf(element);
  if (labels.length > 0) {
    return labelsText(
      labels.filter((label) => !naming.visited.has(label)),
      naming,
    );
  }
  if (element instanceof HTMLInputElement && element.type === 'file') return 'Choose File';
  if (element instanceof HTMLOptionElement) return element.label;
  if (element.localName === 'img' || element.localName === 'area') return element.getAttribute('alt') ?? '';
  const captionTag = element instanceof SVGElement ? 'title' : CAPTION_TAGS.get(element.localName);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? contentText(caption, naming) : '';
}

function authoredText(element: Element, naming: Naming): string {
  if (!naming.referenced) {
    const labels = referencedBy(element, 'aria-labelledby');
    const text = labels.length > 0 ? tidy(labelsText(labels, { ...naming, referenced: true })) : '';
    if (text) return text;
  }
  return tidy(element.getAttribute('aria-label') ?? '') || tidy(nativeText(element, naming));
}

/** What an element adds to the name of another. */
function partText(element: Element, naming: Naming): string {
  const namesItself = naming.visited.has(element);
  naming.visited.add(element);
  const role = roleOf(element);
  if (!namesItself && (FIELD_ROLES.has(role) || element instanceof HTMLSelectElement)) {
    return fieldValue(element, role) ?? '';
  }
  if (!naming.referenced && NESTED_ROLES.has(role)) return '';
  const text = authoredText(element, naming) || contentText(element, naming);
  return text.trim() ? text : (element.getAttribute('title') ?? text);
}

export function nameOf(element: Element, role: string): string {
  const naming = { visited: new Set([element]), referenced: false, withHidden: false };
  return (
    authoredText(element, naming) ||
    (NAMED_BY_CONTENT.has(role) ? tidy(contentText(element, naming)) : '') ||
    tidy(element.getAttribute('title') || element.getAttribute('placeholder') || element.ariaPlaceholder || '')
  );
}
