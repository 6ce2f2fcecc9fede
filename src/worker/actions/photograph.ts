import { untilAborted } from '../../base/waiting.ts';
import type { IMAGE_FORMATS } from '../../protocol/commands/inspection.ts';
import type { Query } from '../../protocol/selector.ts';
import { withoutHiddenFrames } from '../guard/hidden-frames.ts';
import type { Tab } from '../session/tab.ts';
import { ask } from '../view/documents.ts';
import type { Box, Point } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { captureWholeScroller, type InnerScroller, innerScrollers } from './scroller-screenshot.ts';
import { authorizeStep, findTarget, notInteractable } from './targets.ts';

/** Chromium draws nothing larger, and WebP holds nothing larger. */
const MAX_SIDE = 16_383;
const LOSSY_QUALITY = 80;
/** Time reserved for stitching the pieces together. */
const DRAWING_MS = 10_000;
const MAX_NAMED = 6;

type Size = Pick<Box, 'width' | 'height'>;

interface Shot {
  /** In CSS pixels of the document. */
  area: Box;
  beyondViewport: boolean;
  format: (typeof IMAGE_FORMATS)[number];
}

async function capture({ cdp }: Tab, { area, beyondViewport, format }: Shot, scale: number): Promise<string> {
  const { data } = await cdp.send('Page.captureScreenshot', {
    format,
    quality: format === 'png' ? undefined : LOSSY_QUALITY,
    clip: { ...area, scale },
    captureBeyondViewport: beyondViewport,
  });
  return data;
}

interface Framing {
  shot: Shot;
  /** How far the page is scrolled. */
  offset: Point;
  viewport: Size;
  /** Pixels of the picture for each CSS pixel, and the browser's own. */
  density: number;
  pixelRatio: number;
}

interface Picture extends Size {
  full: string;
  /** No larger than a reply may show. */
  shown: string;
  notes: string[];
  /** The scroller whose whole content it shows, and by how many CSS pixels that made it taller. */
  unrolled?: { scroller: InnerScroller; added: number };
}

const liesWithin = ({ x, y, width, height }: Box, viewport: Size) =>
  x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height;

export const shrinkOf = ({ session }: ActionContext, { width, height }: Size, density: number) =>
  Math.min(1, session.host.spec.limits.screenshotSide / (Math.max(width, height) * density));

async function plainPicture(context: ActionContext, { shot, density, pixelRatio }: Framing): Promise<Picture> {
  const { tab, signal } = context;
  const shrink = shrinkOf(context, shot.area, density);
  const full = await untilAborted(capture(tab, shot, density / pixelRatio), signal);
  const shown = shrink < 1 ? await capture(tab, shot, (shrink * density) / pixelRatio) : full;
  return { ...shot.area, full, shown, notes: [] };
}

async function unrolledPicture(context: ActionContext, framing: Framing, scroller: InnerScroller): Promise<Picture> {
  const { tab, signal, call, view } = context;
  const { shot, offset, viewport, density, pixelRatio } = framing;
  const take = (area: Box) => {
    const beyondViewport = !liesWithin({ ...area, x: area.x - offset.x, y: area.y - offset.y }, viewport);
    return untilAborted(capture(tab, { area, beyondViewport, format: 'png' }, density / pixelRatio), signal);
  };
  const box = { ...scroller.box, x: scroller.box.x + offset.x, y: scroller.box.y + offset.y };
  const { collage, added } = await captureWholeScroller({
    scroller,
    page: { ...shot.area, box, image: await take(shot.area) },
    density,
    room: Math.floor(MAX_SIDE / density) - shot.area.height,
    captureBox: () => take(box),
    isOutOfTime: () => Date.now() > call.deadline - DRAWING_MS,
  });
  const size = { width: shot.area.width, height: shot.area.height + added };
  const shrink = shrinkOf(context, size, density);
  const encoding = {
    type: `image/${shot.format}`,
    quality: LOSSY_QUALITY / 100,
    scales: shrink < 1 ? [1, shrink] : [1],
  };
  const [full = '', shown = full] = await ask(scroller.node.document, 'drawCollage', { ...collage, ...encoding });
  const rest = Math.round(scroller.range - added);
  const ref = view.refs.of(scroller.node);
  const notes = [`It has the content that scrolls inside ${ref}${rest > 1 ? `, but for the last ${rest} px` : ''}.`];
  return { ...size, full, shown, notes, unrolled: { scroller, added } };
}

async function fullPagePicture(context: ActionContext, framing: Framing): Promise<Picture> {
  const { view, session } = context;
  const { shot, viewport } = framing;
  const scrollers = await innerScrollers(view);
  const [largest] = scrollers;
  // Next to a page that scrolls itself, a narrow scroller is a sidebar. Nothing may scroll while a person has the
  // wheel.
  const holdsContent = largest && (shot.area.height <= viewport.height + 1 || largest.box.width >= viewport.width / 2);
  const unrolls = holdsContent && session.host.takeover.mode === 'none';
  const picture = await (unrolls ? unrolledPicture(context, framing, largest) : plainPicture(context, framing));
  const cut = scrollers.slice(unrolls ? 1 : 0, MAX_NAMED).map(({ node }) => view.refs.of(node));
  if (cut.length > 0)
    picture.notes.push(`What scrolls inside ${cut.join(', ')} is cut; browser_scroll shows more of it.`);
  return picture;
}

interface Request {
  target?: Query;
  format: Shot['format'];
  fullPage?: boolean;
  devicePixels?: boolean;
}

export type Photograph = Awaited<ReturnType<typeof photograph>>;

/** Authorizes a screenshot of the viewport, the page or an element, and takes it. */
export async function photograph(context: ActionContext, { target: query, format, fullPage, devicePixels }: Request) {
  const { tab } = context;
  let target = query === undefined ? undefined : await findTarget(context, query);
  if (target) {
    await authorizeStep(context, { action: 'browser_take_screenshot', verb: 'Take a screenshot of' }, target);
    if (!target.visible) throw notInteractable(`${target.label} is not visible.`, 'Open what holds it first.');
    await target.call('reveal');
    await context.view.call('drawn');
    target = await target.refresh();
  } else await context.authorize({ action: 'browser_take_screenshot', sentence: 'Take a screenshot' });

  const [{ cssVisualViewport: view, cssContentSize }, { width, height, pixelRatio, panned }] = await Promise.all([
    tab.cdp.send('Page.getLayoutMetrics'),
    context.view.call('viewport'),
  ]);
  const { box } = target ?? { box: { ...panned, width, height } };
  const inView = { ...box, x: box.x - panned.x, y: box.y - panned.y };
  const wanted = fullPage ? cssContentSize : { ...inView, x: inView.x + view.pageX, y: inView.y + view.pageY };
  const side = (length: number) => Math.max(1, Math.min(Math.round(length), MAX_SIDE));
  const area = { x: wanted.x, y: wanted.y, width: side(wanted.width), height: side(wanted.height) };
  const shot = { area, format, beyondViewport: Boolean(fullPage) || !liesWithin(inView, { width, height }) };
  const density = devicePixels ? pixelRatio : 1;
  const framing = {
    shot,
    offset: { x: view.pageX - panned.x, y: view.pageY - panned.y },
    viewport: { width, height },
    density,
    pixelRatio,
  };

  const take = () => (fullPage ? fullPagePicture : plainPicture)(context, framing);
  const { taken: picture, gaps } = await withoutHiddenFrames(tab.page, take);
  if (gaps > 0) picture.notes.push('Frames that a rule hides are left out.');
  if (wanted.height > MAX_SIDE + 1) {
    picture.notes.push(`The page is ${Math.round(wanted.height)} px high; scroll to see the rest.`);
  }
  return { ...framing, ...shot, picture, target };
}
