import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { PNG } from 'pngjs';
import { readFrame } from '../../src/screens/pictures/reading.ts';

/** The words that tesseract finds in a PNG, from the top down, each with its `text`, `box` and `confidence`. */
export async function wordsInPicture(png) {
  const { width, height, data } = PNG.sync.read(png);
  const { lines } = await readFrame({ width, height, pixels: data }, AbortSignal.timeout(100_000));
  return lines.flat();
}

const ZOOM = 3;

/** Another reading, of the enlarged picture as one block of text. It finds short and faint words that the first misses. */
export async function textInPicture(png) {
  const { width, height, data } = PNG.sync.read(png);
  const grey = Buffer.alloc(width * height * ZOOM ** 2);
  for (let index = 0; index < grey.length; index++) {
    const [x, y] = [Math.floor((index % (width * ZOOM)) / ZOOM), Math.floor(index / (width * ZOOM ** 2))];
    grey[index] = data[(y * width + x) * 4 + 1];
  }
  const env = { ...process.env, OMP_THREAD_LIMIT: '1' };
  const reading = promisify(execFile)('tesseract', ['stdin', 'stdout', '--psm', '6', '--dpi', '288'], { env });
  reading.child.stdin.end(Buffer.concat([Buffer.from(`P5 ${width * ZOOM} ${height * ZOOM} 255\n`), grey]));
  return (await reading).stdout;
}
