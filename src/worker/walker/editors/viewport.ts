import { closest, parentOf } from '../tree.ts';

/** The window through which an editor's lines are seen. All distances are in CSS pixels. */
export interface EditorViewport {
  element: Element;
  /** Its edges on the screen. */
  edges(): { top: number; bottom: number };
  /** How far it has been scrolled. */
  offset(): number;
  contentHeight(): number;
  /** Resolves once the editor has had time to draw. */
  scrollTo(offset: number): Promise<void>;
}

const FRAME_WAIT_MS = 100;
const SCROLL_TRIES = 5;

export function afterNextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    // A background tab gets no animation frames.
    setTimeout(resolve, FRAME_WAIT_MS);
  });
}

const overflows = (element: Element, how: RegExp) =>
  element.scrollHeight > element.clientHeight + 2 && how.test(getComputedStyle(element).overflowY);

const scrollsNatively = (element: Element) => overflows(element, /auto|scroll/);

function nativeViewport(scroller: Element): EditorViewport {
  const isPage = scroller === document.scrollingElement;
  return {
    element: scroller,
    edges: () => (isPage ? { top: 0, bottom: innerHeight } : scroller.getBoundingClientRect()),
    offset: () => scroller.scrollTop,
    contentHeight: () => scroller.scrollHeight,
    async scrollTo(top) {
      // An editor with a scroll bar of its own may answer that bar's late event by undoing a newer scroll.
      for (let tries = 0; tries < SCROLL_TRIES; tries++) {
        scroller.scrollTo({ top, behavior: 'instant' });
        const reached = scroller.scrollTop;
        await afterNextFrame();
        if (Math.abs(scroller.scrollTop - reached) < 2) return;
      }
    },
  };
}

/** An editor that moves its own content under a clipping box is scrolled as a mouse wheel would. */
function wheelViewport(box: Element, content: Element): EditorViewport {
  const offset = () => box.getBoundingClientRect().top - content.getBoundingClientRect().top;
  // Editors differ in how far one wheel step scrolls.
  let gain = 1;
  return {
    element: box,
    edges: () => box.getBoundingClientRect(),
    offset,
    contentHeight: () => content.getBoundingClientRect().height,
    async scrollTo(wanted) {
      for (let tries = 0; tries < SCROLL_TRIES && Math.abs(wanted - offset()) >= 2; tries++) {
        const from = offset();
        const deltaY = Math.round((wanted - from) / gain);
        // Scripts still read the older `wheelDeltaY`, which a made-up event would have with the wrong sign.
        const step = { deltaY, wheelDeltaY: -deltaY, bubbles: true, cancelable: true, composed: true };
        content.dispatchEvent(new WheelEvent('wheel', step));
        await afterNextFrame();
        if (offset() === from) return;
        // A step that the end of the text cut short says nothing of the gain.
        if (tries === 0 && offset() > 0) gain = Math.max(0.1, (offset() - from) / deltaY);
      }
    },
  };
}

/** `content` holds the lines. `surface` is given for an editor that may scroll by means of its own. */
export function viewportAround(content: Element, surface?: Element): EditorViewport {
  if (surface) {
    const within = (test: (element: Element) => boolean) => {
      const found = closest(content, (outer) => outer === parentOf(surface) || test(outer));
      return found === parentOf(surface) ? undefined : found;
    };
    // A scroll bar may be an empty scroller of its own beside the text.
    const scroller =
      within(scrollsNatively) ?? [...surface.children].find((bar) => !bar.textContent?.trim() && scrollsNatively(bar));
    if (scroller) return nativeViewport(scroller);
    const box = within((outer) => outer.clientHeight <= surface.clientHeight && overflows(outer, /hidden|clip/));
    if (box) return wheelViewport(box, content);
  }
  const scroller = closest(content, (outer) => outer !== document.documentElement && scrollsNatively(outer));
  return nativeViewport(scroller ?? document.scrollingElement ?? document.documentElement);
}
