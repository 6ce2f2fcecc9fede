// Runs in a hidden page of the worker's own, and never in a site's. It draws frames and encodes them with WebCodecs.

export interface Drawing {
  /** Names the encoder. Its first drawing sets its size. */
  stream: string;
  width: number;
  height: number;
  /** The page, in base64. Without it the last one is drawn again, and with null none is. */
  jpeg?: string | null;
  /** An SVG image to lay over the page. */
  overlay?: string;
  blur?: boolean;
  key: boolean;
}

interface Encoder {
  context: OffscreenCanvasRenderingContext2D;
  page?: ImageBitmap;
  encode(key: boolean): Promise<EncodedVideoChunk>;
  close(): void;
}

/** A fixed quality, from 0 to 63. With a fixed bit rate, a page that then stays still would stay blurred. */
const QUANTIZER = 40;
const BACKDROP = '#10181f';

const encoders = new Map<string, Encoder>();

function createEncoder(width: number, height: number): Encoder {
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext('2d', { alpha: false, willReadFrequently: true });
  if (!context) throw new RangeError('No canvas');
  let waiting: { resolve(chunk: EncodedVideoChunk): void; reject(error: Error): void } | undefined;
  const encoder = new VideoEncoder({
    output: (chunk) => waiting?.resolve(chunk),
    error: (why) => waiting?.reject(why),
  });
  encoder.configure({ codec: 'vp09.00.40.08', width, height, latencyMode: 'realtime', bitrateMode: 'quantizer' });
  let count = 0;
  return {
    context,
    encode: (keyFrame) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        const frame = new VideoFrame(canvas, { timestamp: count++ * 40_000 });
        const options = { keyFrame, vp9: { quantizer: QUANTIZER } };
        encoder.encode(frame, options);
        frame.close();
      }),
    close: () => encoder.close(),
  };
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function base64Of(chunk: EncodedVideoChunk): string {
  const bytes = new Uint8Array(chunk.byteLength);
  chunk.copyTo(bytes);
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}

/** An SVG that is used as an image runs no script and loads nothing, whatever styles an agent gave it. */
function imageOf(svg: string): Promise<HTMLImageElement> {
  return new Promise((resolve, reject) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => reject(new SyntaxError('The overlay is no image'));
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  });
}

async function encode({ stream, width, height, jpeg, overlay, blur, key }: Drawing): Promise<string> {
  if (!key && !encoders.has(stream)) throw new ReferenceError('The stream was lost');
  const encoder = encoders.get(stream) ?? createEncoder(width, height);
  encoders.set(stream, encoder);
  if (jpeg !== undefined) {
    encoder.page?.close();
    encoder.page = jpeg === null ? undefined : await createImageBitmap(new Blob([bytesOf(jpeg)]));
  }
  const { context, page } = encoder;
  context.fillStyle = BACKDROP;
  context.fillRect(0, 0, width, height);
  if (page) {
    const scale = Math.min(width / page.width, height / page.height);
    // A video's sides are even. Cutting off an odd pixel keeps text sharper than scaling would.
    const fit = scale < 1 && page.width - width <= 1 && page.height - height <= 1 ? 1 : scale;
    const [across, down] = [page.width * fit, page.height * fit];
    context.filter = blur ? 'blur(8px)' : 'none';
    context.drawImage(page, Math.round((width - across) / 2), Math.round((height - down) / 2), across, down);
    context.filter = 'none';
  }
  if (overlay) context.drawImage(await imageOf(overlay), 0, 0);
  return base64Of(await encoder.encode(key));
}

function release(stream: string): void {
  encoders.get(stream)?.page?.close();
  encoders.get(stream)?.close();
  encoders.delete(stream);
}

Object.assign(globalThis, { encode, release });
