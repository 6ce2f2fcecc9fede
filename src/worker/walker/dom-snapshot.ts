// A document as Playwright's trace viewer redraws it. The attributes that begin with `__playwright_` are the viewer's.
import { textAsDrawn } from './hide-secrets.ts';
import { idOf } from './identity.ts';
import { MASK } from './occurrences.ts';
import { isSecretField } from './secrets.ts';
import { closest, elementAt, isElement, isText, shadowRootOf } from './tree.ts';

type Attributes = Record<string, string>;
export type DomNode = string | [tag: string, attributes: Attributes, ...children: DomNode[]];
type Box = Pick<DOMRect, 'x' | 'y' | 'width' | 'height'>;

const MAX_CHARACTERS = 2_000_000;
const MAX_DEPTH = 300;
const LEFT_OUT = /^(script|noscript|template|base|meta)$/;

function cssOf(sheet: CSSStyleSheet | null): string {
  return [...(sheet?.cssRules ?? [])].map((rule) => rule.cssText).join('\n');
}

/** What the element's attributes do not say. */
function stateOf(element: Element, isSecret: boolean): Attributes {
  const state: Attributes = {};
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    state.__playwright_value_ = isSecret && element.value ? MASK : element.value;
    if ('checked' in element) state.__playwright_checked_ = String(element.checked);
  } else if (element instanceof HTMLOptionElement) state.__playwright_selected_ = String(element.selected);
  else if (element instanceof HTMLImageElement) state.__playwright_current_src__ = element.currentSrc;
  else if (element instanceof HTMLDialogElement && element.matches(':modal')) state.__playwright_dialog_open_ = 'modal';
  if (element.hasAttribute('popover') && element.matches(':popover-open')) state.__playwright_popover_open_ = 'true';
  if (element.scrollTop) state.__playwright_scroll_top_ = String(element.scrollTop);
  if (element.scrollLeft) state.__playwright_scroll_left_ = String(element.scrollLeft);
  if (/^(canvas|i?frame)$/.test(element.localName)) {
    state.__playwright_bounding_rect__ = JSON.stringify(element.getBoundingClientRect());
  }
  return state;
}

function elementWith({ x, y, width, height }: Box): Element | undefined {
  return closest(elementAt(x + width / 2, y + height / 2), (element) => {
    const own = element.getBoundingClientRect();
    return Math.abs(own.width - width) + Math.abs(own.height - height) < 4;
  });
}

/** A frame in it is named `NAME-ID`, by its element's id. `target` is the box of what is about to be acted on. */
export function domSnapshot(name: string, target: Box | null) {
  const marked = target && elementWith(target);
  const frames: number[] = [];
  const customElements = new Set<string>();
  let room = MAX_CHARACTERS;

  function spend(text: string): string {
    room -= text.length;
    return room < 0 ? '' : text;
  }

  const sheetsOf = ({ adoptedStyleSheets }: Document | ShadowRoot) =>
    adoptedStyleSheets.map((sheet): DomNode => ['template', { __playwright_style_sheet_: spend(cssOf(sheet)) }]);

  function childrenOf(parent: Node, depth: number): DomNode[] {
    const children: DomNode[] = [];
    for (let child = parent.firstChild; child && room > 0 && depth < MAX_DEPTH; child = child.nextSibling) {
      if (isText(child)) children.push(spend(textAsDrawn(child)));
      else if (isElement(child) && !LEFT_OUT.test(child.localName)) children.push(copy(child, depth + 1));
    }
    return children;
  }

  function copy(element: Element, depth: number): DomNode {
    const tag = spend(String(element.nodeName));
    // A hidden field often holds a token.
    const isSecret = isSecretField(element) || (element instanceof HTMLInputElement && element.type === 'hidden');
    const attributes = stateOf(element, isSecret);
    for (const key of element.getAttributeNames()) {
      if (!/^(__playwright|on|srcdoc$)/.test(key)) attributes[key] = element.getAttribute(key) ?? '';
    }
    if (isSecret) delete attributes.value;
    if (attributes.__playwright_dialog_open_) delete attributes.open;
    if (element === marked) attributes.__playwright_target__ = '';
    for (const [key, value] of Object.entries(attributes)) attributes[spend(key) || 'title'] = spend(value);
    if (tag.includes('-') && element.matches(':defined')) customElements.add(element.localName);

    if (isSecret) return [tag, attributes, element.textContent ? MASK : ''];
    if (element instanceof HTMLIFrameElement || element.localName === 'frame') {
      frames.push(idOf(element));
      return [tag, { ...attributes, src: `/snapshot/${name}-${frames.at(-1)}` }];
    }
    if (element instanceof HTMLStyleElement) {
      // Libraries that write CSS from scripts leave the element empty.
      return [tag, attributes, spend(element.textContent?.trim() || cssOf(element.sheet))];
    }
    const shadow = shadowRootOf(element);
    const first: DomNode[] = [];
    if (shadow) {
      first.push([
        'template',
        { __playwright_shadow_root_: 'open' },
        ...childrenOf(shadow, depth),
        ...sheetsOf(shadow),
      ]);
    }
    if (element === document.head) first.push(['BASE', { href: document.baseURI }], ...sheetsOf(document));
    const children = childrenOf(element, depth);
    if (element === document.body) attributes.__playwright_custom_elements__ = [...customElements].join();
    if (!attributes.__playwright_custom_elements__) delete attributes.__playwright_custom_elements__;
    return [tag, attributes, ...first, ...children];
  }

  return {
    html: copy(document.documentElement, 0),
    doctype: document.doctype?.name,
    url: location.href,
    viewport: { width: innerWidth, height: innerHeight },
    frames,
  };
}
