/** A larger canvas is scaled down to this, by averaging, so that a change of a few pixels still counts. */
const MAX_SIDE = 400;
const OPAQUE_BLACK = 0xff000000;

/**
 * A number that changes with the canvas's picture. Undefined if the picture cannot be read: one from another site is
 * protected, and WebGL's reads as blank once it has been shown.
 */
export function digestOfCanvas(canvas: HTMLCanvasElement): number | undefined {
  const [width, height] = [Math.min(canvas.width, MAX_SIDE), Math.min(canvas.height, MAX_SIDE)];
  try {
    const copy = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    if (!copy) return undefined;
    copy.imageSmoothingQuality = 'medium';
    copy.drawImage(canvas, 0, 0, width, height);
    const pixels = new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer);
    let digest = 0;
    let isBlank = true;
    for (const pixel of pixels) {
      digest = Math.imul(digest ^ pixel, 0x01000193) ^ (digest >>> 15);
      isBlank &&= pixel === 0 || pixel === OPAQUE_BLACK;
    }
    return isBlank ? undefined : digest;
  } catch {
    return undefined;
  }
}
