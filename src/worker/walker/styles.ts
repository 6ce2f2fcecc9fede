/** The few styles that decide how an element is seen. Reading a style is slow, so each is read once. */
export interface Look {
  style: CSSStyleDeclaration;
  display: string;
  visible: boolean;
  /** Its box cuts off, or scrolls, what does not fit. */
  clips: boolean;
  contentVisibility: string;
  /** It has no box of its own in the line: its text runs on with its neighbours'. */
  inline: boolean;
}

/** Nothing for an element that is not drawn. */
export function stylesOf(element: Element): Look | undefined {
  const style = getComputedStyle(element);
  const { display } = style;
  if (display === 'none') return undefined;
  const inline = display === 'inline' || display === 'contents' || display.startsWith('ruby');
  return {
    style,
    display,
    inline,
    visible: style.visibility === 'visible',
    clips: !inline && (style.overflowY !== 'visible' || (element.hasAttributes() && style.overflowX !== 'visible')),
    contentVisibility: !inline && element.hasAttributes() ? style.contentVisibility : 'visible',
  };
}

export const keepsLineBreaks = ({ style }: Look) => style.getPropertyValue('white-space-collapse') !== 'collapse';
