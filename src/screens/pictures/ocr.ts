import { execFile } from 'node:child_process';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { colourDistance, type Frame } from '../../base/frame.ts';
import type { Box } from '../rfb/wire.ts';
import type { Patch } from './patches.ts';

export interface Word {
  text: string;
  box: Box;
  /** From 0 to 100. */
  confidence: number;
}

const MIN_CONFIDENCE = 30;
/** Tesseract reads screen text far better at twice its size, which a very large screen cannot afford. */
const DOUBLED_UP_TO_PIXELS = 2_500_000;
const BORDER = 3;
const CONTROL_HEIGHT = 100;
const SAME_COLOUR = 24;
const FAINTEST_INK = 80;

/** The stroke of a large letter, and the hole in one, are patches too. */
const isNoPartOfALetter = ({ width, height, empty }: Patch) =>
  (width >= 24 && height >= 14) || (empty && Math.abs(width - height) <= 1);

/** Redraws a patch as dark ink on white. Around a control the border is wiped, and so are its rounded corners. */
function redraw({ width, height, pixels }: Frame, ink: Uint8Array, patch: Patch): void {
  const isControl = patch.height < CONTROL_HEIGHT;
  const margin = isControl ? BORDER : 0;
  const distance = (pixel: number) => colourDistance(pixels, pixel, pixels, patch.sample);
  const spans: [first: number, last: number][] = [];
  let strongest = FAINTEST_INK;
  for (let y = Math.max(0, patch.y - margin); y < Math.min(height, patch.y + patch.height + margin); y++) {
    const row = y * width;
    ink.fill(255, row + Math.max(0, patch.x - margin), row + Math.min(width, patch.x + patch.width + margin));
    if (y < patch.y || y >= patch.y + patch.height) continue;
    let [first, last] = [row + patch.x, row + patch.x + patch.width - 1];
    while (isControl && first < last && distance(first) > SAME_COLOUR) first++;
    while (isControl && first < last && distance(last) > SAME_COLOUR) last--;
    for (let pixel = first; pixel <= last; pixel++) {
      ink[pixel] = distance(pixel);
      strongest = Math.max(strongest, ink[pixel] ?? 0);
    }
    spans.push([first, last]);
  }
  // At full contrast, or a grey placeholder would be lost beside the black text elsewhere.
  for (const [first, last] of spans) {
    for (let pixel = first; pixel <= last; pixel++) ink[pixel] = 255 - ((ink[pixel] ?? 0) * 255) / strongest;
  }
}

/** Tesseract misses light text on a dark button, and reads the borders of controls as letters. */
function inkOf(frame: Frame, patches: Patch[]): Uint8Array {
  const ink = new Uint8Array(frame.width * frame.height);
  for (let pixel = 0; pixel < ink.length; pixel++) ink[pixel] = frame.pixels[pixel * 4 + 1] ?? 0;
  for (const patch of patches.filter(isNoPartOfALetter)) redraw(frame, ink, patch);
  return ink;
}

function doubled(ink: Uint8Array, width: number, height: number): Uint8Array {
  const large = new Uint8Array(ink.length * 4);
  for (let y = 0; y < height * 2; y++) {
    const near = (y >> 1) * width;
    const far = Math.min(height - 1, Math.max(0, (y >> 1) + (y & 1 ? 1 : -1))) * width;
    for (let x = 0; x < width * 2; x++) {
      const column = x >> 1;
      const beside = Math.min(width - 1, Math.max(0, column + (x & 1 ? 1 : -1)));
      const sides = (ink[near + beside] ?? 0) + (ink[far + column] ?? 0);
      large[y * width * 2 + x] = (9 * (ink[near + column] ?? 0) + 3 * sides + (ink[far + beside] ?? 0)) >> 4;
    }
  }
  return large;
}

function runTesseract(image: Buffer, signal: AbortSignal): Promise<string> {
  // Page mode 11 looks for text anywhere, in no order. More threads only slow it down on a picture this small.
  const args = ['stdin', 'stdout', '--psm', '11', '--dpi', '192', '-c', 'tessedit_create_tsv=1'];
  const options = { signal, env: { ...process.env, OMP_THREAD_LIMIT: '1' }, maxBuffer: 32 * 1024 * 1024 };
  return new Promise((resolve, reject) => {
    const child = execFile('tesseract', args, options, (cause, output) => {
      if (!cause) return resolve(output);
      if (signal.aborted) return reject(signal.reason);
      const what = systemCodeOf(cause) === 'ENOENT' ? 'is not installed on the hub' : 'failed';
      const next = 'Ask an admin to install the packages tesseract-ocr and tesseract-ocr-eng.';
      reject(new WheelhouseError('unavailable', `Reading text needs tesseract, which ${what}.`, { next, cause }));
    });
    // If it ends before it has read the picture, the callback says why.
    child.stdin?.on('error', () => {}).end(image);
  });
}

/** The words on a frame, a line to a list, from the top. */
export async function readLines(frame: Frame, patches: Patch[], signal: AbortSignal): Promise<Word[][]> {
  const { width, height } = frame;
  const scale = width * height <= DOUBLED_UP_TO_PIXELS ? 2 : 1;
  const ink = inkOf(frame, patches);
  const header = Buffer.from(`P5 ${width * scale} ${height * scale} 255\n`);
  const table = await runTesseract(Buffer.concat([header, scale === 2 ? doubled(ink, width, height) : ink]), signal);

  const lines = new Map<string, Word[]>();
  for (const row of table.split('\n')) {
    const cells = row.split('\t');
    const text = cells[11]?.trim();
    const confidence = Math.round(Number(cells[10]));
    if (!text || !(confidence >= MIN_CONFIDENCE)) continue;
    const side = (index: number) => Math.round(Number(cells[index]) / scale);
    const line = cells.slice(2, 5).join();
    const word = { text, box: { x: side(6), y: side(7), width: side(8), height: side(9) }, confidence };
    lines.set(line, [...(lines.get(line) ?? []), word]);
  }
  return [...lines.values()];
}
