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
const LABEL_HEIGHT = 13;

const overlap = (one: Box, other: Box) =>
  Math.max(0, Math.min(one.x + one.width, other.x + other.width) - Math.max(one.x, other.x)) *
  Math.max(0, Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y));

/** How much text or other detail lies in a place: the pixels that are unlike the one before. */
function inkIn(context: OffscreenCanvasRenderingContext2D, { x, y, width, height }: Box): number {
  const { data } = context.getImageData(x, y, width, height);
  let ink = 0;
  for (let green = 5; green < data.length; green += 4) {
    if (Math.abs((data[green] ?? 0) - (data[green - 4] ?? 0)) > 40) ink++;
  }
  return ink;
}

/** The place at the box's edge that hides the least, and nothing of another label. */
function placeLabel(context: OffscreenCanvasRenderingContext2D, box: Box, label: string, boxes: Box[], labels: Box[]) {
  const { canvas } = context;
  const [width, height] = [Math.ceil(context.measureText(label).width) + 4, LABEL_HEIGHT];
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const rows = [box.y - height, box.y, bottom, box.y - height / 2];
  const corners = [
    ...rows.flatMap((y) => [box.x, right - width].map((x) => ({ x, y }))),
    ...[box.x - width, right].map((x) => ({ x, y: box.y })),
  ];
  const places = corners
    .map(({ x, y }) => ({
      x: Math.round(Math.max(0, Math.min(x, canvas.width - width))),
      y: Math.round(Math.max(0, Math.min(y, canvas.height - height))),
      width,
      height,
    }))
    .filter((place) => labels.every((other) => overlap(place, other) === 0));
  // A label over another element would be taken for that one's.
  const intrusion = (place: Box) =>
    boxes.reduce((sum, other) => sum + (other === box || overlap(other, box) > 0 ? 0 : overlap(place, other)), 0);
  return places
    .map((place) => ({ place, cost: inkIn(context, place) + intrusion(place) / 3 }))
    .sort((one, other) => one.cost - other.cost)[0]?.place;
}

/** `unlabelled` counts the outlines whose label found no room. */
export async function drawOutlines({ image, type, width, maxSide = Infinity, outlines }: Outlines) {
  const bitmap = await decodeImage(image);
  const shrink = Math.min(1, maxSide / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * shrink), Math.ceil(bitmap.height * shrink));
  const context = canvas.getContext('2d', { willReadFrequently: true });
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
  Object.assign(context, { font: 'bold 12px sans-serif', textBaseline: 'middle' });
  const boxes = marks.map(({ box }) => box);
  const labels: (Box & { label: string; color: string })[] = [];
  for (const { box, label, color } of marks) {
    const place = placeLabel(context, box, label, boxes, labels);
    if (place) labels.push({ ...place, label, color });
  }
  // Lines go around a box, not over its text. The pale one shows on a dark page.
  const around = ({ x, y, width, height }: Box, gap: number) => {
    const [left, top] = [Math.max(1, x - gap), Math.max(1, y - gap)];
    const [right, bottom] = [
      Math.min(canvas.width - 1, x + width + gap),
      Math.min(canvas.height - 1, y + height + gap),
    ];
    context.strokeRect(left, top, right - left, bottom - top);
  };
  context.strokeStyle = '#fffa';
  for (const box of boxes) around(box, 2.5);
  context.lineWidth = 2;
  for (const { box, color } of marks) {
    context.strokeStyle = color;
    around(box, 1);
  }
  for (const { x, y, width, height, label, color } of labels) {
    context.fillStyle = color;
    context.fillRect(x, y, width, height);
    context.fillStyle = '#fff';
    context.fillText(label, x + 2, y + height / 2 + 1);
  }
  const base64 = await toBase64(await canvas.convertToBlob({ type, quality: 0.85 }));
  return { base64, unlabelled: marks.length - labels.length };
}
