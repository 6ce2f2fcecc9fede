import { isDisabled } from './acting/aim.ts';
import { entryElementHelpers, entryFrameHelpers } from './acting/entry-helpers.ts';
import { fieldOf } from './acting/fields.ts';
import { pointerElementHelpers, pointerFrameHelpers } from './acting/pointer-helpers.ts';
import { scrollElement, scrollPage } from './acting/scrolling.ts';
import { hiddenControlOf } from './describe.ts';
import { isPasswordField } from './field-purpose.ts';
import { idOf } from './identity.ts';
import { isSecretField, markStored } from './secrets.ts';
import { source } from './source.ts';
import { visibleText } from './text.ts';
import { shownRect } from './visual-viewport.ts';

/** A background tab gets no animation frames, so each wait for one has a limit. */
const FRAME_WAIT_MS = 100;
const SMOOTH_SCROLL_MS = 1000;

function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, FRAME_WAIT_MS);
  });
}

function attributesOf(element: Element): Record<string, string> {
  const shown = [...element.attributes].filter(({ name }) => name !== 'value' || !isSecretField(element));
  return Object.fromEntries(shown.map(({ name, value }) => [name, value]));
}

/** What actions run on one element, through `Target.call`. Arguments and results are JSON; a result may be a promise. */
export const elementHelpers = {
  ...pointerElementHelpers,
  reveal: (element: Element) => element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' }),
  /** The field that a label or a wrapper stands for. */
  innerField(element: Element) {
    const field = fieldOf(element);
    return field === element || hiddenControlOf(element) ? null : idOf(field);
  },
  ...entryElementHelpers,
  takesPassword: (element: Element) => isPasswordField(fieldOf(element)),
  markStored: (element: Element) => markStored(fieldOf(element)),
  scrollElement,
  filesTaken(element: Element) {
    const input = element instanceof HTMLLabelElement ? element.control : element;
    if (!input?.matches('input[type=file]:enabled')) return 'none';
    if (input.hasAttribute('webkitdirectory')) return 'folder';
    return input.hasAttribute('multiple') ? 'several' : 'one';
  },
  facts: (element: Element) => ({
    tag: element.localName,
    text: isSecretField(element) ? '' : visibleText(element),
    enabled: !isDisabled(element),
    attributes: attributesOf(element),
  }),
};

/** What actions run on a document, through `PageView.call` and `Target.callInFrame`. */
export const frameHelpers = {
  ...pointerFrameHelpers,
  scrollPage,
  ...entryFrameHelpers,
  source,
  /** Keys and wheels scroll smoothly, over many frames. */
  async scrollingEnded() {
    const listening = new AbortController();
    let stillFrames = 0;
    addEventListener(
      'scroll',
      () => {
        stillFrames = 0;
      },
      { capture: true, signal: listening.signal },
    );
    const end = performance.now() + SMOOTH_SCROLL_MS;
    while (stillFrames++ < 4 && performance.now() < end) await nextFrame();
    listening.abort();
  },
  /** Resolves once what the page holds now has been drawn. */
  drawn: () => nextFrame().then(nextFrame),
  /** Resolves a frame after the document next changes, or after `ms`. */
  changed: (ms: number) =>
    new Promise<void>((resolve) => {
      const end = () => {
        observer.disconnect();
        clearTimeout(timer);
        resolve(nextFrame());
      };
      const observer = new MutationObserver(end);
      const timer = setTimeout(end, ms);
      observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    }),
  /** The viewport's size, and where its corner is on the screen. */
  viewport() {
    const border = Math.max(0, (outerWidth - innerWidth) / 2);
    const top = Math.max(0, outerHeight - innerHeight - border);
    const { x, y, width, height } = shownRect();
    return {
      x: screenX + border,
      y: screenY + top,
      width,
      height,
      /** How far a phone's screen has moved within the layout viewport. */
      panned: { x, y },
      pixelRatio: devicePixelRatio,
    };
  },
};
