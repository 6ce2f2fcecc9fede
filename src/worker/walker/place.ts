import { shownSurfaceOf } from './editors/hidden-inputs.ts';
import { type Area, type Clip, clipInside, overlaps, rectOf, viewportArea } from './geometry.ts';
import { INTERACTIVE_CURSOR, LEAF_TAGS } from './nodes.ts';
import { EVERYWHERE, isWithinReach, pageReach, reachInside } from './reachable-area.ts';
import { CELL_ROLES, CONTROL_ROLES } from './roles.ts';
import type { Look } from './styles.ts';
import { matches } from './tree.ts';
import { lesserOf, type Visibility, type VisibilityJudge, visibilityOutOfSight } from './visibility.ts';

/** What limits the view of a box: what is in view now, and what scrolling can bring into view. */
interface Bounds {
  clip: Clip;
  reach: Area;
}

/** Where an element is, and what it hands down to those inside it. */
export interface Place extends Bounds {
  rect: Area;
  away: boolean;
  /** The bounds that hold for absolutely positioned elements. */
  positioned: Bounds;
  visibility: Visibility;
  /** The most that can be seen of anything inside. */
  inherited: Visibility;
  pointer: boolean;
  /** In a table, tree or list box but not in a cell. Their rows and columns count even where they are clipped. */
  amongRows: boolean;
  /** What is in a canvas describes it, and is never drawn. */
  inCanvas: boolean;
  inControl: boolean;
  /** Under `aria-hidden`, so only its words and what takes clicks count. */
  decorative: boolean;
  /** The text here is already the name of a control, or is no words at all. */
  muted: boolean;
  blocked: boolean;
  sampled: boolean;
  touched: boolean;
}

/** The place around the element that a walk starts from. A part of a page may be in a scroller that the walk never meets. */
export function outermostPlace(wholePage: boolean): Place {
  const clip = viewportArea();
  const { flow, positioned } = wholePage ? pageReach() : { flow: EVERYWHERE, positioned: EVERYWHERE };
  return {
    rect: clip,
    away: false,
    clip,
    reach: flow,
    positioned: { clip, reach: positioned },
    visibility: 'seen',
    inherited: 'seen',
    pointer: false,
    amongRows: false,
    inCanvas: false,
    inControl: false,
    decorative: false,
    muted: false,
    blocked: false,
    sampled: false,
    touched: false,
  };
}

function boundsAround(element: Element, position: string, outer: Place, page: Place): Bounds {
  if (position === 'absolute') return outer.positioned;
  if (position !== 'fixed') return outer;
  // A transformed ancestor takes the viewport's place.
  return element instanceof HTMLElement && element.offsetParent
    ? outer.positioned
    : { clip: page.clip, reach: page.clip };
}

const hasNoBox = ({ left, top, right, bottom }: Area) => left === 0 && top === 0 && right === 0 && bottom === 0;

/** `page` is the outermost place of the walk. */
export function placeOf(element: Element, look: Look, parent: Place, page: Place, judge: VisibilityJudge): Place {
  // An editor's hidden input stands for the text that the editor draws.
  const drawn = shownSurfaceOf(element)?.getBoundingClientRect();
  if (drawn) return { ...parent, rect: drawn, away: !overlaps(drawn, page.clip), clip: page.clip, visibility: 'seen' };
  const { position, cursor } = look.style;
  // No ancestor clips or fades what is in the top layer.
  const isOnTop = (position === 'fixed' || position === 'absolute') && matches(element, ':modal, :popover-open');
  const outer: Place = isOnTop ? { ...parent, positioned: page.positioned, inherited: 'seen' } : parent;
  const { clip, reach } = boundsAround(element, position, outer, page);
  // Measuring is slow, and a cell or a word of something that is out of view is out of view too.
  const inherits = outer.away && position === 'static' && (look.inline || look.display === 'table-cell');
  const measured = !inherits || LEAF_TAGS.has(element.localName);
  const measure = () => (look.display === 'contents' ? rectOf(element) : element.getBoundingClientRect());
  const rect = measured ? measure() : outer.rect;

  let inherited = outer.inherited;
  if (inherited !== 'hidden' && !outer.inCanvas) {
    inherited = lesserOf(inherited, judge.ofSubtree(element, look, position, rect, clip, measured));
  }
  let visibility = inherited;
  if (!measured || hasNoBox(rect)) visibility = lesserOf(inherited, outer.visibility);
  else if (inherited !== 'hidden' && !isWithinReach(rect, reach) && !judge.isMoving(element)) {
    const isFirst = outer.visibility === 'seen' || outer.visibility === 'on-scroll';
    // What slides in from the side as it fades in starts out of reach.
    if (inherited !== 'on-scroll') {
      visibility = lesserOf(inherited, isFirst ? visibilityOutOfSight(element, position) : outer.visibility);
    }
  }

  const innerClip = clipInside(element, look, rect, clip);
  let inside = { flow: reach, positioned: reach };
  if (look.clips && measured && !outer.amongRows) inside = reachInside(element, look, rect, reach);
  // Until it is scrolled to, its size is only a guess, which its content overflows.
  else if (look.contentVisibility === 'auto' && visibility === 'seen') inside.flow = EVERYWHERE;
  // Written out, because a spread is slow and this runs for every element.
  return {
    rect,
    away: inherits || !overlaps(rect, clip),
    clip: innerClip,
    reach: inside.flow,
    positioned: position === 'static' ? outer.positioned : { clip: innerClip, reach: inside.positioned },
    visibility,
    inherited,
    pointer: INTERACTIVE_CURSOR.test(cursor),
    amongRows: outer.amongRows,
    inCanvas: outer.inCanvas || element.localName === 'canvas',
    inControl: outer.inControl,
    decorative: outer.decorative,
    muted: outer.muted,
    blocked: outer.blocked,
    sampled: outer.sampled,
    touched: outer.touched,
  };
}

const HOLDS_ROWS = /^(table|grid|treegrid|tree|listbox)$/;

/** The place for the children of an element that has this role. */
export function placeInside(place: Place, role: string): Place {
  if (HOLDS_ROWS.test(role)) {
    return { ...place, amongRows: true, reach: EVERYWHERE, positioned: { ...place.positioned, reach: EVERYWHERE } };
  }
  // A clickable may turn out to be only a container that listens for what is inside it.
  if (CONTROL_ROLES.has(role) && role !== 'clickable') return { ...place, amongRows: false, inControl: true };
  return CELL_ROLES.has(role) ? { ...place, amongRows: false } : place;
}
