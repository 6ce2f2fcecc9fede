import { MASK } from './occurrences.ts';
import { marks } from './secret-marks.ts';
import { keepsLineBreaks, type Look, stylesOf } from './styles.ts';
import { childrenOf, isElement, isText } from './tree.ts';

export const UNDRAWN_TAGS = new Set(['script', 'style', 'noscript', 'template', 'head', 'title', 'desc', 'defs']);

// Soft hyphens, zero-width spaces, and the private-use characters of icon fonts.
const UNREADABLE = /[\u00ad\u200b\ufeff\ue000-\uf8ff]/g;

export const collapse = (text: string) => text.replace(UNREADABLE, '').replace(/\s+/g, ' ');

export const tidy = (text: string) => collapse(text).trim();

/** The children that the browser draws: a closed `<details>` draws only its summary. */
export function drawnChildren(element: Element, look: Look): Node[] {
  if (element instanceof HTMLDetailsElement && !element.open) {
    return [...element.querySelectorAll(':scope > summary')].slice(0, 1);
  }
  return look.contentVisibility === 'hidden' ? [] : childrenOf(element);
}

function drawnText(element: Element): string {
  if (UNDRAWN_TAGS.has(element.localName) || element instanceof HTMLTextAreaElement) return '';
  const look = stylesOf(element);
  if (!look) return '';
  if (element.localName === 'br') return '\n';
  if (marks.has(element) && !(element instanceof HTMLInputElement)) return element.textContent ? ` ${MASK} ` : '';
  if (element instanceof HTMLSelectElement) return ` ${[...element.selectedOptions].map((o) => o.label).join(', ')} `;
  if (element instanceof HTMLInputElement) return /^(button|submit|reset)$/.test(element.type) ? element.value : '';
  let text = '';
  for (const child of drawnChildren(element, look)) {
    if (isElement(child)) text += drawnText(child);
    else if (isText(child) && look.visible) {
      text += child.data.includes('\n') && !keepsLineBreaks(look) ? child.data.replace(/\s+/g, ' ') : child.data;
    }
  }
  if (look.inline) return text;
  return look.display === 'table-cell' || look.display.startsWith('inline') ? ` ${text} ` : `\n${text}\n`;
}

/** Like `innerText`, but through shadow roots. A line for each block; never what a field holds. */
export function visibleText(element: Element): string {
  return drawnText(element).split('\n').map(tidy).filter(Boolean).join('\n');
}

/** Every piece of text, drawn or not. It needs no styles, so it is cheap. */
export function textPieces(element: Element, limit: number, pieces: Text[] = []): Text[] {
  for (const child of childrenOf(element)) {
    if (pieces.length >= limit) break;
    if (isText(child) && child.data.trim()) pieces.push(child);
    else if (isElement(child) && !UNDRAWN_TAGS.has(child.localName) && child.localName !== 'textarea') {
      textPieces(child, limit, pieces);
    }
  }
  return pieces;
}
