// Whether a person can see an element that the browser lays out.
//
// 1. An element is concealed if it is transparent, or clipped or scaled to nothing. That holds for all inside it.
// 2. It is also out of sight if no scrolling brings it into view (reachable-area.ts). Its children may still be seen.
// 3. What an animation is moving or fading in counts as seen, and what is briefly fading out as gone, so that a reply
//    does not depend on the frame that it caught.
// 4. Text that cannot be seen is left out. Controls stay where people still use them: an input over a drawn checkbox,
//    buttons that appear on hover, a button meant for screen readers.
// 5. Transparent content that takes up room further down the page may fade in on scroll. It stays, marked as unseen.
import { type Area, isEmpty, overlaps, rectOf } from './geometry.ts';
import { isWhollyInside, isWithinReach } from './reachable-area.ts';
import type { Look } from './styles.ts';
import { allRoots, closest, matches, parentOf } from './tree.ts';

export type Visibility = 'seen' | 'on-scroll' | 'controls-only' | 'hidden';

const ORDER: Visibility[] = ['seen', 'on-scroll', 'controls-only', 'hidden'];

export const lesserOf = (one: Visibility, other: Visibility) =>
  ORDER.indexOf(one) > ORDER.indexOf(other) ? one : other;

export const showsText = (visibility: Visibility) => visibility === 'seen' || visibility === 'on-scroll';

const FAINTEST = 0.02;
const LONGEST_DELAY_MS = 500;
const LONGEST_FADE_MS = 1000;
/** Content that fades in on scroll waits until it is some way into the view. */
const FADE_IN_LINE = 0.75;
const CONTROLS = 'a[href], button, input, select, textarea, [tabindex], [role=button]';
const FIELDS = 'input, select, textarea';
const POPUPS = 'dialog, [role=dialog], [role=alertdialog], [role=alert], [role=status], [role=menu], [role=listbox]';
const FADES = /^opacity$/;
const MOVES = /^(transform|translate|scale|left|right|top|bottom|inset|clip|margin|gridTemplate)|(height|width)$/i;

function animates(element: Element, property: RegExp): boolean {
  return element.getAnimations().some(({ playState, effect, timeline, currentTime }) => {
    if (playState !== 'running' || timeline !== document.timeline || !(effect instanceof KeyframeEffect)) return false;
    if ((effect.getTiming().delay ?? 0) - Number(currentTime) > LONGEST_DELAY_MS) return false;
    return effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => property.test(name)));
  });
}

function isFadingOut(animation: Animation): boolean {
  if (!(animation instanceof CSSTransition) || !(animation.effect instanceof KeyframeEffect)) return false;
  const isBrief = Number(animation.effect.getComputedTiming().endTime) <= LONGEST_FADE_MS;
  return isBrief && Number(animation.effect.getKeyframes().at(-1)?.opacity ?? 1) < FAINTEST;
}

export function isTransparent(element: Element, { style: { opacity } }: Look): boolean {
  if (opacity === '1') return false;
  return element.getAnimations().some(isFadingOut) || (Number(opacity) < FAINTEST && !animates(element, FADES));
}

/** `clip: rect(0 0 0 0)`, `clip-path: inset(50%)` and their like. */
function isClippedToNothing({ style }: Look, position: string, rect: Area): boolean {
  if ((position === 'absolute' || position === 'fixed') && style.clip !== 'auto') {
    const [top = 0, right = 0, bottom = 0, left = 0] = style.clip
      .slice('rect('.length)
      .split(',')
      .map(Number.parseFloat);
    if (right - left <= 1 || bottom - top <= 1) return true;
  }
  const { clipPath } = style;
  if (clipPath === 'none') return false;
  if (/^(circle|ellipse)\(0(px|%)/.test(clipPath)) return true;
  const corners = /^polygon\((.*)\)/.exec(clipPath)?.[1]?.split(', ');
  const isFlat = (axis: number) =>
    new Set(corners?.map((xy) => xy.replace(/\b0%/g, '0px').split(' ')[axis])).size === 1;
  if (corners) return !clipPath.includes('calc') && (isFlat(0) || isFlat(1));
  const [top = '', right = top, bottom = top, left = right] =
    /^inset\(([^()]*?)( round|\))/.exec(clipPath)?.[1]?.split(' ') ?? [];
  const pixels = (length: string, whole: number) =>
    Number.parseFloat(length) * (length.endsWith('%') ? whole / 100 : 1);
  const covers = (one: string, other: string, whole: number) => pixels(one, whole) + pixels(other, whole) >= whole;
  return covers(top, bottom, rect.bottom - rect.top) || covers(left, right, rect.right - rect.left);
}

const isTiny = ({ left, top, right, bottom }: Area) => right - left <= 1 || bottom - top <= 1;

const isScaledToNothing = (element: Element, rect: Area) =>
  isEmpty(rect) && element instanceof HTMLElement && element.offsetWidth > 1 && element.offsetHeight > 1;

const controlsIn = (element: Element) => [...element.querySelectorAll(CONTROLS)];

const lengthOfText = (node: Node) => node.textContent?.replace(/\s/g, '').length ?? 0;

const hasOwnText = (element: Element) =>
  !matches(element, CONTROLS) &&
  lengthOfText(element) > controlsIn(element).reduce((sum, control) => sum + lengthOfText(control), 0);

/** Of something out of sight: a single control, or a few words, are put there for keyboards and screen readers. */
export function visibilityOutOfSight(element: Element, position: string): Visibility {
  if (matches(element, FIELDS)) return 'controls-only';
  if (position !== 'absolute' && position !== 'fixed') return 'hidden';
  const { length } = controlsIn(element);
  return length === 0 || (length === 1 && !hasOwnText(element)) ? 'controls-only' : 'hidden';
}

function visibilityOfTransparent(element: Element, { style }: Look, rect: Area, view: Area): Visibility {
  if (matches(element, FIELDS)) return 'controls-only';
  const { position } = style;
  if (position === 'fixed' || matches(element, POPUPS)) return 'hidden';
  const pageGoesOn = () => document.documentElement.scrollHeight > scrollY + innerHeight + 1;
  const awaitsScroll = !overlaps(rect, view) || (rect.bottom > innerHeight * FADE_IN_LINE && pageGoesOn());
  if (position !== 'absolute' && awaitsScroll) return 'on-scroll';
  return style.pointerEvents === 'none' && hasOwnText(element) ? 'hidden' : 'controls-only';
}

/** Judges the elements of one walk. */
export function createVisibilityJudge() {
  const moving = new Map<Element, boolean>();
  let canvases: Area[] | undefined;

  function isMoving(element: Element | undefined): boolean {
    if (!element) return false;
    const answer = moving.get(element) ?? (animates(element, MOVES) || isMoving(parentOf(element)));
    moving.set(element, answer);
    return answer;
  }

  /** PDF viewers and apps that paint their own interface lay invisible text over the same words on a canvas. */
  function liesOverCanvas(rect: Area): boolean {
    canvases ??= allRoots()
      .flatMap((root) => [...root.querySelectorAll('canvas')])
      .map((canvas) => canvas.getBoundingClientRect());
    return canvases.some((canvas) => !isEmpty(canvas) && overlaps(rect, canvas));
  }

  function hasInk(parent: Element, { style }: Look, rect: Area): boolean {
    if (parent instanceof SVGElement) return style.fill !== 'none' || style.stroke !== 'none';
    if (!/(^rgba\(.*,|\/) 0\)$/.test(style.webkitTextFillColor)) return true;
    if (style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px') return true;
    const isFilledByBackground = (outer: Element) => getComputedStyle(outer).backgroundClip.includes('text');
    return closest(parent, isFilledByBackground) !== undefined || liesOverCanvas(rect);
  }

  return {
    isMoving,

    /** What an element's own styles leave of it, and of all inside it. `view` is the area that is in view there. */
    ofSubtree(element: Element, look: Look, position: string, rect: Area, view: Area, measured: boolean): Visibility {
      if (look.display === 'contents') return 'seen';
      if (isTransparent(element, look)) return visibilityOfTransparent(element, look, rect, view);
      // Each style costs time, and the rarer ways to hide are not used on the bare cells and words of a long page.
      if (!measured && !element.hasAttributes()) return 'seen';
      if (look.style.filter.includes('opacity(0)') && !liesOverCanvas(rect)) return 'hidden';
      const isPinhole = look.clips && isTiny(rect) && !isEmpty(rect);
      if (isPinhole || isClippedToNothing(look, position, rect) || isScaledToNothing(element, rect)) {
        return isMoving(element) ? 'seen' : visibilityOutOfSight(element, isPinhole ? 'absolute' : position);
      }
      return 'seen';
    },

    /** For text in an element that is seen. `rect` is that element's, and `reach` holds inside it. */
    isLegible(text: Text, parent: Element, look: Look, rect: Area, reach: Area): boolean {
      const { style } = look;
      if (style.fontSize === '0px' || !hasInk(parent, look, rect)) return false;
      const staysInParent =
        !look.clips && !isEmpty(rect) && isWhollyInside(rect, reach) && (look.inline || style.textIndent === '0px');
      if (staysInParent) return true;
      const own = rectOf(text);
      return isEmpty(own) || isWithinReach(own, reach) || isMoving(parent);
    },
  };
}

export type VisibilityJudge = ReturnType<typeof createVisibilityJudge>;

/** A page draws its own checkbox, picker or editor, and keeps the real field invisible behind it. */
export function hasVisibleReplacement(element: Element, look: Look, rect: Area, reach: Area): boolean {
  if (matches(element, 'input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), textarea'))
    return true;
  return matches(element, FIELDS) && isTransparent(element, look) && !isTiny(rect) && isWithinReach(rect, reach);
}
