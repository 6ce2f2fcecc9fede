import { readFile } from 'node:fs/promises';
import { PNG } from 'pngjs';
import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { compareScreenshot } from '../../protocol/commands/debugging.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { type Photograph, photograph } from '../actions/photograph.ts';
import { stage, uploadPath } from '../files/staging.ts';
import { ask, elementKey, type PageElement } from '../view/documents.ts';
import type { Box } from '../view/page-view.ts';
import { type Bitmap, changedRegions, type Region } from './changed-regions.ts';
import { elementsInPicture, intersection, type PicturedElement } from './elements-in-picture.ts';
import { nameElements } from './named-elements.ts';

type Params = z.output<typeof compareScreenshot.params>;
type Result = z.input<typeof compareScreenshot.result>;

const MAX_MEGAPIXELS = 32;
const MAX_REGIONS = 10;
const MAX_ELEMENTS = 4;
const MAX_WEIGHED = 500;
const OUTLINE_GAP = 3;
const PNG_START = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const PNG_HEADER_BYTES = 29;

const notAScreenshot = () =>
  new WheelhouseError('invalid_argument', '`baseline` is not a PNG screenshot.', {
    next: 'Save one with browser_take_screenshot and a `filename` that ends in .png. JPEG and WebP change the pixels.',
  });

function decode(png: Buffer): Bitmap {
  const isPng = png.length >= PNG_HEADER_BYTES && png.subarray(0, PNG_START.length).equals(PNG_START);
  // The decoder would unpack an interlaced one with no limit, and would take the size from a second header.
  if (!isPng || png[PNG_HEADER_BYTES - 1] !== 0 || hasSecondHeader(png)) throw notAScreenshot();
  if (png.readUInt32BE(16) * png.readUInt32BE(20) > MAX_MEGAPIXELS * 1e6) {
    throw new WheelhouseError('resource_exhausted', `Pictures of over ${MAX_MEGAPIXELS} megapixels are not compared.`, {
      next: 'Compare the viewport, or a `target`.',
    });
  }
  try {
    return PNG.sync.read(png);
  } catch {
    throw notAScreenshot();
  }
}

function hasSecondHeader(png: Buffer): boolean {
  for (let at = PNG_HEADER_BYTES + 4; at + 8 <= png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString('latin1', at + 4, at + 8) === 'IHDR') return true;
  }
  return false;
}

const areaOf = (box: Box | undefined) => (box ? box.width * box.height : 0);

const scaled = ({ x, y, width, height }: Box, factor: number): Box => ({
  x: x * factor,
  y: y * factor,
  width: width * factor,
  height: height * factor,
});

/** How nearly two boxes are the same, from 0 to 1. */
function likeness(one: Box, other: Box): number {
  const shared = areaOf(intersection(one, other));
  return shared / (areaOf(one) + areaOf(other) - shared);
}

/** A text cursor blinks, so it is in one picture and not the other by chance: a solid, thin bar in a field. */
function isCaret(region: Region, density: number, elements: PicturedElement[]): boolean {
  const isBar = region.width <= Math.ceil(density) && region.height >= 8 && region.pixels === areaOf(region);
  if (!isBar) return false;
  const box = scaled(region, 1 / density);
  return elements.some(
    (field) => /^(textbox|searchbox|combobox|spinbutton)$/.test(field.node.role) && intersection(field.box, box),
  );
}

/** The element whose box the region is, or else the innermost ones that it touches. */
function elementsAt(region: Box, elements: PicturedElement[]): PicturedElement[] {
  const touched = elements
    .filter(({ box }) => intersection(box, region))
    .sort((one, other) => likeness(other.box, region) - likeness(one.box, region));
  const [best] = touched;
  if (best && likeness(best.box, region) > 0.8) return [best];
  const weighed = touched.slice(0, MAX_WEIGHED);
  const holds = (outer: Box, inner: Box) =>
    areaOf(inner) < areaOf(outer) && areaOf(intersection(outer, inner)) > 0.9 * areaOf(inner);
  return weighed
    .filter(({ box }) => !weighed.some((other) => holds(box, other.box)))
    .sort((one, other) => one.box.y - other.box.y || one.box.x - other.box.x);
}

/** A plain box with no text is in no snapshot, and only a hit test finds it. */
async function plainElementAt(context: ActionContext, { area, offset, picture }: Photograph, region: Box) {
  if (picture.unrolled) return undefined;
  const [x, y] = [area.x - offset.x, area.y - offset.y];
  const inViewport = { ...region, x: region.x + x, y: region.y + y };
  const target = await context.view.at({ x: inViewport.x + region.width / 2, y: inViewport.y + region.height / 2 });
  return target && { element: target.element, likeness: likeness(target.box, inViewport) };
}

async function describeRegion(context: ActionContext, taken: Photograph, region: Box, elements: PicturedElement[]) {
  const box = scaled(region, 1 / taken.density);
  const pictured = elementsAt(box, elements);
  const plain = await plainElementAt(context, taken, box);
  const fitsBetter =
    plain && plain.likeness > 0.3 && pictured.every((each) => likeness(each.box, box) < plain.likeness);
  const found: PageElement[] = fitsBetter ? [plain.element] : pictured.map(({ node }) => node);
  const named = await nameElements(context, found.slice(0, MAX_ELEMENTS));
  const { x, y, width, height } = region;
  return { x, y, width, height, elements: [...named.values()], more: Math.max(0, found.length - MAX_ELEMENTS) };
}

/** What the new picture has beyond the old one's edges. */
function addedRegions(before: Bitmap, now: Bitmap): Region[] {
  return [
    { x: 0, y: before.height, width: now.width, height: now.height - before.height },
    { x: before.width, y: 0, width: now.width - before.width, height: Math.min(before.height, now.height) },
  ].flatMap((box) => (box.width > 0 && box.height > 0 ? [{ ...box, pixels: areaOf(box) }] : []));
}

async function outlined({ session, view }: ActionContext, params: Params, image: string, width: number, boxes: Box[]) {
  const { maxBytes, toFile } = params;
  const { spec } = session.host;
  const maxSide = spec.limits.screenshotSide;
  const outlines = boxes.map(({ x, y, width, height }, index) => ({
    box: { x: x - OUTLINE_GAP, y: y - OUTLINE_GAP, width: width + 2 * OUTLINE_GAP, height: height + 2 * OUTLINE_GAP },
    label: String(index + 1),
  }));
  const document = await view.document();
  const draw = async (maxSide?: number) =>
    (await ask(document, 'drawOutlines', { image, type: 'image/png', width, maxSide, outlines })).base64;

  async function inline(maxBytes: number): Promise<Result['image']> {
    const base64 = await draw(maxSide);
    if (base64.length <= maxBytes) return { base64, format: 'png' };
    return { base64: (await ask(document, 'fitImage', { base64, maxBytes, maxSide })).base64, format: 'jpeg' };
  }

  return {
    image: maxBytes === undefined ? undefined : await inline(maxBytes),
    staged: toFile ? await stage(spec, Buffer.from(await draw(), 'base64')) : undefined,
  };
}

export async function compare(context: ActionContext, params: Params): Promise<Result> {
  const { target, fullPage, baseline } = params;
  const png = await readFile(uploadPath(context.session.host.spec, baseline));
  const shoot = (devicePixels: boolean) => photograph(context, { target, fullPage, format: 'png', devicePixels });
  let taken = await shoot(false);
  const before = decode(png);
  // The baseline may have been saved with `scale: "device"`.
  const misfit = (density: number) => Math.abs(before.width - taken.picture.width * density);
  if (misfit(taken.pixelRatio) < misfit(1)) taken = await shoot(true);
  const now = decode(Buffer.from(taken.picture.full, 'base64'));

  const changed = [...changedRegions(before, now, taken.density), ...addedRegions(before, now)];
  const pictured = changed.length > 0 ? await elementsInPicture(context, taken, (node) => !node.unseen) : [];
  const elements = [...new Map(pictured.map((each) => [elementKey(each.node), each])).values()];
  const regions = changed.filter((region) => !isCaret(region, taken.density, elements));
  const told = regions
    .toSorted((one, other) => other.pixels - one.pixels)
    .slice(0, MAX_REGIONS)
    .sort((one, other) => one.y - other.y || one.x - other.x);
  const described: Result['regions'] = [];
  for (const region of told) described.push(await describeRegion(context, taken, region, elements));
  return {
    before: { width: before.width, height: before.height },
    now: { width: now.width, height: now.height },
    changedPixels: regions.reduce((sum, { pixels }) => sum + pixels, 0),
    totalRegions: regions.length,
    regions: described,
    ignoredCaret: regions.length < changed.length,
    ...(await outlined(context, params, taken.picture.full, now.width, told)),
  };
}
