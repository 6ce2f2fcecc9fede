// The page as it is drawn: through shadow roots, closed ones too, and through slots.

const closedRoots = new WeakMap<Element, ShadowRoot>();
let anyClosedRoot = false;

/** Scripts cannot find a closed root; the worker finds it over CDP and hands it in. */
export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  anyClosedRoot = true;
}

export const hasClosedRoots = () => anyClosedRoot;

export const isInClosedRoot = (element: Element) =>
  closest(parentOf(element), (outer) => closedRoots.has(outer)) !== undefined;

export const shadowRootOf = (element: Element): ShadowRoot | undefined =>
  element.shadowRoot ?? closedRoots.get(element);

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;

export const isText = (node: Node): node is Text => node.nodeType === Node.TEXT_NODE;

/** A form's field named "matches" hides the form's own method. */
export const matches = (element: Element, selector: string) => Element.prototype.matches.call(element, selector);

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children: Node[] = [];
  for (let child = (shadowRootOf(element) ?? element).firstChild; child; child = child.nextSibling) {
    children.push(child);
  }
  return children;
}

export function parentOf(node: Element | Text): Element | undefined {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || !isElement(parent)) return undefined;
  // `assignedSlot` is null for a slot in a closed root.
  const closedSlots = closedRoots.get(parent)?.querySelectorAll('slot') ?? [];
  return node.assignedSlot ?? [...closedSlots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element itself or the nearest ancestor that passes the test. */
export function closest(start: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  for (let element = start; element; element = parentOf(element)) {
    if (test(element)) return element;
  }
  return undefined;
}

export const contains = (outer: Element, inner: Element): boolean =>
  closest(inner, (element) => element === outer) !== undefined;

/** The document, or an element, and every known shadow root in it. */
export function allRoots(root: ParentNode = document): ParentNode[] {
  const own = isElement(root) ? shadowRootOf(root) : undefined;
  const roots = own ? [root, ...allRoots(own)] : [root];
  for (const element of root.querySelectorAll('*')) {
    const shadow = shadowRootOf(element);
    if (shadow) roots.push(...allRoots(shadow));
  }
  return roots;
}

function innermost(pick: (root: Document | ShadowRoot) => Element | null): Element | undefined {
  let element = pick(document) ?? undefined;
  while (element) {
    const root = shadowRootOf(element);
    const inner = root && pick(root);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

export const elementAt = (x: number, y: number) => innermost((root) => root.elementFromPoint(x, y));

export const focusedElement = () => innermost((root) => root.activeElement);
