const labelsByRoot = new Map<Node, Map<Element | null, Element[]>>();

/** `element.labels` searches the whole document for each element, which takes seconds on a page of many buttons. */
export function labelsOf(element: Element): Element[] {
  if (!('labels' in element)) return [];
  const root = element.getRootNode() as ParentNode;
  let byControl = labelsByRoot.get(root);
  if (!byControl) {
    byControl = new Map();
    for (const label of root.querySelectorAll('label')) {
      byControl.set(label.control, [...(byControl.get(label.control) ?? []), label]);
    }
    labelsByRoot.set(root, byControl);
    queueMicrotask(() => labelsByRoot.delete(root));
  }
  return byControl.get(element) ?? [];
}
