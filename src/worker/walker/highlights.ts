// A highlight is an outline that an animation holds on the element. That adds nothing to the DOM, so no snapshot,
// selector, mutation observer or click meets it, and it follows the element through scrolling and layout.

const MAX_HIGHLIGHTS = 20;
const MAX_WIDTH = 4;
const USUAL = { color: '#e6007a', line: 'solid', width: 3 };
const USED = /^(outline|border-(top|right|bottom|left))-(color|style|width)$|^border-image/;

const held = new Map<Element, Animation>();

/** Any other CSS could cover, hide or add to what the page shows. */
function outlineFrom(css: string) {
  const { style } = document.createElementNS('http://www.w3.org/1999/xhtml', 'div');
  style.cssText = css;
  const given = (...values: string[]) => values.find((value) => !/^(|initial|none|hidden|currentcolor)$/.test(value));
  const width = Number.parseFloat(style.outlineWidth || style.borderTopWidth) || USUAL.width;
  return {
    color: given(style.outlineColor, style.borderTopColor, style.backgroundColor) ?? USUAL.color,
    line: given(style.outlineStyle, style.borderTopStyle) ?? USUAL.line,
    width: Math.min(Math.max(width, 1), MAX_WIDTH),
    ignored: width > MAX_WIDTH || [...style].some((name) => !USED.test(name)) || (css.trim() !== '' && !style.length),
  };
}

/** Without an element, all. Returns how many there were. */
export function hideHighlights(element?: Element): number {
  const hidden = [...held].filter(([each]) => !element || each === element);
  for (const [each, animation] of hidden) {
    animation.cancel();
    held.delete(each);
  }
  return hidden.length;
}

/** True if some of `css` was not used. */
export function showHighlight(element: Element, css: string): boolean {
  const { color, line, width, ignored } = outlineFrom(css);
  hideHighlights(element);
  const [oldest] = held.keys();
  if (held.size >= MAX_HIGHLIGHTS) hideHighlights(oldest);

  function hold(keyframe: Keyframe): void {
    const animation = element.animate([keyframe, keyframe], { fill: 'forwards' });
    animation.persist();
    held.set(element, animation);
  }
  // A box keeps a pixel of it inside, where no ancestor can clip it.
  const outlineOffset = getComputedStyle(element).display === 'inline' ? '1px' : '-1px';
  hold({ outlineColor: color, outlineStyle: line, outlineWidth: `${width}px`, outlineOffset });
  // A page's `outline: none !important` beats any animation.
  const drawn = getComputedStyle(element);
  if (drawn.outlineStyle === 'none' || drawn.outlineWidth === '0px') {
    hideHighlights(element);
    hold({ boxShadow: `0 0 0 ${width}px ${color}` });
  }
  return ignored;
}
