// The texts that a person sees around an element.
import { labelsOf } from '../labels.ts';
import { marks } from '../secret-marks.ts';
import { tidy, UNDRAWN_TAGS } from '../text.ts';
import { isElement, isText, parentOf, shadowRootOf } from '../tree.ts';

/** A longer text is left out and not cut, since a cut could leave half of a secret that masking would then miss. */
export const MAX_TEXT = 120;
const MAX_NODES_PASSED = 300;

export const isDrawn = (element: Element) =>
  element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === 'contents';

/** What a field or an editor holds is data, and may be secret. */
export const holdsNoLabel = (element: Element) =>
  UNDRAWN_TAGS.has(element.localName) ||
  element instanceof HTMLTextAreaElement ||
  element instanceof HTMLSelectElement ||
  (element instanceof HTMLElement && element.isContentEditable) ||
  marks.has(element);

/** The nearest text on one side of an element, leaving out its own label. Empty if that text is long or far away. */
export function neighbourText(element: Element, side: 'previous' | 'next'): string {
  const sibling = `${side}Sibling` as const;
  const edge = side === 'next' ? 'firstChild' : 'lastChild';
  const ownLabels = labelsOf(element);
  let passed = 0;

  function textIn(node: Node): string | undefined {
    if (++passed > MAX_NODES_PASSED) return '';
    if (isText(node)) {
      const parent = parentOf(node);
      return /[\p{L}\p{N}]/u.test(node.data) && !(parent && ownLabels.includes(parent)) ? tidy(node.data) : undefined;
    }
    if (!isElement(node) || holdsNoLabel(node) || ownLabels.includes(node) || !isDrawn(node)) return undefined;
    return textFrom((shadowRootOf(node) ?? node)[edge]);
  }

  function textFrom(first: Node | null): string | undefined {
    for (let node = first; node; node = node[sibling]) {
      const text = textIn(node);
      if (text !== undefined) return text;
    }
    return undefined;
  }

  for (let level: Element | undefined = element; level && level !== document.body; level = parentOf(level)) {
    const text = textFrom(level[sibling]);
    if (text !== undefined) return text.length > MAX_TEXT ? '' : text;
  }
  return '';
}
