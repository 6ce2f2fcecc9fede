import { MASK } from './occurrences.ts';
import { isSecretField } from './secrets.ts';

const FIELDS = 'input, textarea, [contenteditable]';

/** The document's HTML as it now is, without what its secret fields hold. */
export function source(): string {
  if (!document.documentElement) return '';
  // A document with no window runs no scripts and fetches nothing for the copy.
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  const copies = copy.querySelectorAll(FIELDS);
  for (const [index, field] of document.documentElement.querySelectorAll(FIELDS).entries()) {
    const copied = copies[index];
    if (!copied || !isSecretField(field)) continue;
    copied.removeAttribute('value');
    if (copied.textContent) copied.textContent = MASK;
  }
  return `${document.doctype ? `<!DOCTYPE ${document.doctype.name}>` : ''}${copy.outerHTML}`;
}
