// Puts screenshots together. The worker has no image library, and the browser is one.
import type { Box } from './model.ts';

export interface Collage {
  width: number;
  height: number;
  /** Later pieces cover earlier ones. `from` is a part of one of the `images`, which are in base64. */
  pieces: { image: number; from: Box; x: number; y: number }[];
  images: string[];
  type: string;
  quality: number;
  /** One picture is made for each. */
  scales: number[];
}

const BACKGROUND = '#eee';

export const decodeImage = (base64: string) =>
  createImageBitmap(new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]));

export function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export async function drawCollage({
  width,
  height,
  pieces,
  images,
  type,
  quality,
  scales,
}: Collage): Promise<string[]> {
  const whole = new OffscreenCanvas(width, height);
  const context = whole.getContext('2d');
  if (!context) throw new Error('The browser cannot draw a picture of this size.');
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, width, height);
  for (const { image, from, x, y } of pieces) {
    const bitmap = await decodeImage(images[image] ?? '');
    context.drawImage(bitmap, from.x, from.y, from.width, from.height, x, y, from.width, from.height);
    bitmap.close();
  }
  const encode = async (scale: number) => {
    const side = (length: number) => Math.max(1, Math.round(length * scale));
    const scaled = new OffscreenCanvas(side(width), side(height));
    const drawing = scaled.getContext('2d');
    if (drawing) drawing.imageSmoothingQuality = 'high';
    drawing?.drawImage(whole, 0, 0, scaled.width, scaled.height);
    return toBase64(await scaled.convertToBlob({ type, quality }));
  };
  return Promise.all(scales.map(encode));
}
