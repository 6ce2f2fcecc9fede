// Makes an image small enough for a reply. The hub has no image library, and should not decode what sites made.
import { decodeImage, toBase64 } from './collage.ts';

const QUALITIES = [0.8, 0.55];
/** A JPEG's size does not quite follow its area, so each step aims a little lower. */
const MARGIN = 0.9;

interface Fitting {
  base64: string;
  /** Of the result, in base64. */
  maxBytes: number;
  maxSide: number;
}

/** A JPEG of the image. Quality is lowered before size, so that positions in it stay true if they can. */
export async function fitImage({ base64, maxBytes, maxSide }: Fitting): Promise<{ base64: string; scale: number }> {
  const bitmap = await decodeImage(base64);
  try {
    for (let scale = Math.min(1, maxSide / Math.max(bitmap.width, bitmap.height)); ; ) {
      const side = (length: number) => Math.max(1, Math.round(length * scale));
      const canvas = new OffscreenCanvas(side(bitmap.width), side(bitmap.height));
      const context = canvas.getContext('2d');
      if (!context) throw new Error('The browser cannot draw a picture of this size.');
      // JPEG has no transparency, and would show it as black.
      context.fillStyle = 'white';
      context.fillRect(0, 0, canvas.width, canvas.height);
      context.imageSmoothingQuality = 'high';
      context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      let jpeg = '';
      for (const quality of QUALITIES) {
        jpeg = await toBase64(await canvas.convertToBlob({ type: 'image/jpeg', quality }));
        if (jpeg.length <= maxBytes) return { base64: jpeg, scale };
      }
      if (canvas.width * canvas.height === 1) return { base64: jpeg, scale };
      scale *= MARGIN * Math.sqrt(maxBytes / jpeg.length);
    }
  } finally {
    bitmap.close();
  }
}
