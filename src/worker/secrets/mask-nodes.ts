import type { Masker } from '../masking.ts';
import type { SeenNode } from '../view/capture.ts';
import { addressOf, type PageDocument } from '../view/documents.ts';

export const addressesOf = (document: PageDocument) => [addressOf(document)];

/** Masks a page's tree in place, before it is searched or cut, so that neither can give away a part of a secret. */
export function maskNodes(masker: Masker, nodes: SeenNode[]): void {
  const masks = new Map<PageDocument, (text: string) => string>();
  function visit(node: SeenNode): void {
    const mask = masks.get(node.document) ?? masker.maskFrom(addressesOf(node.document));
    masks.set(node.document, mask);
    if (node.name) node.name = mask(node.name);
    if (node.value) node.value = mask(node.value);
    if (node.url) node.url = mask(node.url);
    node.children?.forEach(visit);
  }
  if (masker.secrets.all().length > 0) nodes.forEach(visit);
}
