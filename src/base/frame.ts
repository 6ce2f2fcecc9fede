interface Size {
  width: number;
  height: number;
}

/** Rows of pixels, each red, green, blue and a byte that means nothing. */
export interface Frame extends Size {
  pixels: Buffer;
}

export function blackFrame({ width, height }: Size): Frame {
  return { width, height, pixels: Buffer.alloc(width * height * 4) };
}

/** `box` must lie within the frame. */
export function crop(frame: Frame, box: Size & { x: number; y: number }): Frame {
  const part = blackFrame(box);
  for (let row = 0; row < box.height; row++) {
    const start = ((box.y + row) * frame.width + box.x) * 4;
    frame.pixels.copy(part.pixels, row * box.width * 4, start, start + box.width * 4);
  }
  return part;
}

const RED_AND_BLUE = 0xff00ff;
const GREEN = 0xff00;

const wordsOf = ({ buffer, byteOffset, length }: Buffer) => new Int32Array(buffer, byteOffset, length / 4);

/** The thumbnail of a default screen, made after most calls. Red and blue are summed side by side in one word. */
function halve(frame: Frame): Frame {
  const { width } = frame;
  const small = blackFrame({ width: width / 2, height: frame.height / 2 });
  const source = wordsOf(frame.pixels);
  const target = wordsOf(small.pixels);
  for (let to = 0, from = 0; to < target.length; from += width) {
    for (const end = from + width; from < end; from += 2) {
      const a = source[from] ?? 0;
      const b = source[from + 1] ?? 0;
      const c = source[from + width] ?? 0;
      const d = source[from + width + 1] ?? 0;
      const outer = (a & RED_AND_BLUE) + (b & RED_AND_BLUE) + (c & RED_AND_BLUE) + (d & RED_AND_BLUE);
      const green = (a & GREEN) + (b & GREEN) + (c & GREEN) + (d & GREEN);
      target[to++] = ((outer >> 2) & RED_AND_BLUE) | ((green >> 2) & GREEN);
    }
  }
  return small;
}

/** Shrinks, by averaging, until the longer side is at most `maxSide`. */
export function shrink(frame: Frame, maxSide: number): Frame {
  const scale = Math.max(frame.width, frame.height) / maxSide;
  if (scale <= 1) return frame;
  const width = Math.max(1, Math.round(frame.width / scale));
  const height = Math.max(1, Math.round(frame.height / scale));
  if (frame.width === width * 2 && frame.height === height * 2 && frame.pixels.byteOffset % 4 === 0)
    return halve(frame);
  const small = blackFrame({ width, height });
  const source = frame.pixels;
  const target = small.pixels;
  const columns = Int32Array.from({ length: width + 1 }, (_, x) => Math.floor((x * frame.width) / width));
  for (let y = 0, to = 0; y < height; y++) {
    const top = Math.floor((y * frame.height) / height);
    const bottom = Math.floor(((y + 1) * frame.height) / height);
    for (let x = 0; x < width; x++, to += 4) {
      const left = columns[x] ?? 0;
      const span = (columns[x + 1] ?? 0) - left;
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let row = top; row < bottom; row++) {
        for (let at = (row * frame.width + left) * 4, end = at + span * 4; at < end; at += 4) {
          red += source[at] ?? 0;
          green += source[at + 1] ?? 0;
          blue += source[at + 2] ?? 0;
        }
      }
      const count = span * (bottom - top);
      target[to] = red / count;
      target[to + 1] = green / count;
      target[to + 2] = blue / count;
    }
  }
  return small;
}

/** The largest difference, over the three colours, between a pixel of `a` and one of `b`, each given by its number. */
export function colourDistance(a: Buffer, pixelOfA: number, b: Buffer, pixelOfB: number): number {
  const i = pixelOfA * 4;
  const j = pixelOfB * 4;
  return Math.max(
    Math.abs((a[i] ?? 0) - (b[j] ?? 0)),
    Math.abs((a[i + 1] ?? 0) - (b[j + 1] ?? 0)),
    Math.abs((a[i + 2] ?? 0) - (b[j + 2] ?? 0)),
  );
}
