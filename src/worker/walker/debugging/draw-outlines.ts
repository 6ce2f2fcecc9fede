// Draws on a copy of a screenshot, so the page itself is not touched.
import { decodeImage, toBase64 } from '../collage.ts';
import type { Box } from '../model.ts';

export interface Outlines {
  /** In base64. */
  image: string;
  type: string;
  /** The width that the boxes are measured against. */
  width: number;
  /** If given, the picture is first shrunk to this on its longer side. */
  maxSide?: number;
  outlines: { box: Box; label: string }[];
}

/** Dark enough for white text, and unlike each other, so that a label can be matched to its outline. */
const COLORS = ['#c2185b', '#1451c9', '#0b6e35', '#9c4a00', '#6a1bb0', '#00666e'];
const LABEL_HEIGHT = 15;

const overlap = (one: Box, other: Box) =>
  Math.max(0, Math.min(one.x + one.width, other.x + other.width) - Math.max(one.x, other.x)) *
  Math.max(0, Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y));

/** The place on the box's edge that hides the least of other boxes, and nothing of another label. */
function placeLabel(box: Box, width: number, canvas: OffscreenCanvas, boxes: Box[], labels: Box[]): Box | undefined {
  const height = LABEL_HEIGHT;
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const corners = [
    [box.x, box.y - height],
    [box.x - width, box.y],
    [right, box.y],
    [box.x, bottom],
    [right - width, box.y - height],
    [right - width, box.y],
    [box.x, box.y],
  ] as const;
  const places = corners
    .map(([x, y]) => ({
      x: Math.round(Math.max(0, Math.min(x, canvas.width - width))),
      y: Math.round(Math.max(0, Math.min(y, canvas.height - height))),
      width,
      height,
    }))
    .filter((place) => labels.every((label) => overlap(place, label) === 0));
  // A label over another element would be taken for that one's.
  const hidden = (place: Box) => boxes.reduce((sum, other) => sum + overlap(place, other) * (other === box ? 1 : 3), 0);
  return places
    .map((place) => ({ place, cost: Math.round(hidden(place) / (4 * width)) }))
    .sort((one, other) => one.cost - other.cost)[0]?.place;
}

/** `unlabelled` counts the outlines whose label found no room. */
export async function drawOutlines({ image, type, width, maxSide = Infinity, outlines }: Outlines) {
  const bitmap = await decodeImage(image);
  const shrink = Math.min(1, maxSide / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * shrink), Math.ceil(bitmap.height * shrink));
  const context = canvas.getContext('2d');
  if (!context) throw new Error('The browser cannot draw a picture of this size.');
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();

  const pixels = (length: number) => Math.round((length * canvas.width) / width);
  const marks = outlines.map(({ box, label }, index) => ({
    label,
    color: COLORS[index % COLORS.length] ?? '',
    box: { x: pixels(box.x), y: pixels(box.y), width: pixels(box.width), height: pixels(box.height) },
  }));
  for (const { box, color } of marks) {
    // The white rim shows on a dark page.
    for (const [style, lineWidth] of [['#fff', 4] as const, [color, 2] as const]) {
      Object.assign(context, { strokeStyle: style, lineWidth });
      context.strokeRect(box.x, box.y, box.width, box.height);
    }
  }
  Object.assign(context, { font: 'bold 12px sans-serif', textBaseline: 'middle' });
  const boxes = marks.map(({ box }) => box);
  const labels: Box[] = [];
  for (const { box, label, color } of marks) {
    const place = placeLabel(box, Math.ceil(context.measureText(label).width) + 6, canvas, boxes, labels);
    if (!place) continue;
    labels.push(place);
    context.fillStyle = color;
    context.fillRect(place.x, place.y, place.width, place.height);
    context.fillStyle = '#fff';
    context.fillText(label, place.x + 3, place.y + place.height / 2 + 1);
  }
  const base64 = await toBase64(await canvas.convertToBlob({ type, quality: 0.85 }));
  return { base64, unlabelled: marks.length - labels.length };
}
