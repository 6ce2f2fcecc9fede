import type { Selector } from '../../protocol/selector.ts';
import { controlActivatedBy, roleAndName } from './describe.ts';
import { roleOf } from './roles.ts';
import { ownTestIdAttribute } from './test-id.ts';
import { tidy, UNDRAWN_TAGS } from './text.ts';
import { allRoots, childrenOf, isElement, isText, matches } from './tree.ts';

export class InvalidSelectorError extends Error {}

const fold = (text: string) => tidy(text).toLowerCase();

function byXpath(xpath: string): Element[] {
  const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).flatMap((node) => {
    return (node && (isElement(node) ? node : node.parentElement)) ?? [];
  });
}

function cssParts(selector: Selector): string[] {
  const attribute = (name: string, value?: string) => value && `[${name}="${CSS.escape(value)}"]`;
  const classes = selector.class_name?.trim().split(/\s+/);
  return [
    selector.css_selector,
    attribute('id', selector.id),
    attribute('name', selector.name),
    attribute(ownTestIdAttribute(), selector.data_testid),
    classes?.map((name) => `.${CSS.escape(name)}`).join(''),
    selector.tag_name && CSS.escape(selector.tag_name.toLowerCase()),
    selector.placeholder && '[placeholder]',
  ].filter((part): part is string => !!part);
}

function createTextReader() {
  const texts = new Map<Element, string>();
  return function textOf(element: Element): string {
    let text = texts.get(element);
    if (text !== undefined) return text;
    if (UNDRAWN_TAGS.has(element.localName) || element.localName === 'textarea') text = '';
    else if (element instanceof HTMLInputElement)
      text = /^(button|submit|reset)$/.test(element.type) ? element.value : '';
    else text = childrenOf(element).reduce((all, n) => all + (isText(n) ? n.data : isElement(n) ? textOf(n) : ''), '');
    texts.set(element, text);
    return text;
  };
}

/** Those whose text is just what is wanted or, failing any, those whose text has it. */
function bestMatches(elements: Element[], wanted: string, read: (element: Element) => string): Element[] {
  const needle = fold(wanted);
  const having = elements.filter((element) => fold(read(element)).includes(needle));
  const exact = having.filter((element) => fold(read(element)) === needle);
  return exact.length > 0 ? exact : having;
}

function withoutWrappers(elements: Element[]): Element[] {
  return elements.filter((element, index) => {
    const next = elements[index + 1];
    return !(next && element.contains(next)) && !childrenOf(element).some((c) => isElement(c) && c === next);
  });
}

function candidates(selector: Selector, only: Element | undefined): Element[] {
  const [first = '*', ...rest] = cssParts(selector);
  const everywhere = () => (only ? [only] : allRoots().flatMap((root) => [...root.querySelectorAll(first)]));
  try {
    const found = selector.xpath ? byXpath(selector.xpath).filter((each) => !only || each === only) : everywhere();
    return found.filter((element) => [first, ...rest].every((part) => matches(element, part)));
  } catch {
    throw new InvalidSelectorError(selector.xpath ? 'xpath or css_selector' : 'css_selector');
  }
}

/** The elements that meet every part of a selector object. Its `ref` comes as `only`. */
export function select(selector: Selector, only?: Element): Element[] {
  const { aria_role, aria_label, placeholder, text } = selector;
  let found = candidates(selector, only);
  if (aria_role) found = found.filter((element) => roleOf(element) === aria_role.toLowerCase());
  if (placeholder) found = bestMatches(found, placeholder, (element) => element.getAttribute('placeholder') ?? '');
  if (aria_label) {
    const nameable = found.filter((element) => element.hasAttribute('aria-label') || roleOf(element) !== '');
    const stated = bestMatches(nameable, aria_label, (element) => element.getAttribute('aria-label') ?? '');
    const named = () => withoutWrappers(bestMatches(nameable, aria_label, (element) => roleAndName(element).name));
    found = stated.length > 0 ? stated : named();
  }
  if (!text) return found;
  found = withoutWrappers(bestMatches(found, text, createTextReader()));
  // By its text alone, what is meant is the button and not the span inside it.
  return Object.keys(selector).length === 1 ? [...new Set(found.map(controlActivatedBy))] : found;
}
