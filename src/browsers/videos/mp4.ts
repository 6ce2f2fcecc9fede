import { buffer } from 'node:stream/consumers';
import type { VideoContent } from './playback.ts';

/** Writes the same frames as an MP4 file. Nothing is encoded again. */
export async function writeMp4(
  { size, open }: VideoContent,
  writeAt: (offset: number, bytes: Uint8Array) => Promise<void>,
): Promise<void> {
  const { Conversion, CustomSource, Input, Mp4OutputFormat, Output, StreamTarget, WEBM } = await import('mediabunny');
  const source = new CustomSource({
    getSize: () => size,
    read: async (start, end) => buffer(await open({ start, end: end - 1 })),
    prefetchProfile: 'fileSystem',
  });
  const sink = new WritableStream({ write: ({ position, data }) => writeAt(position, data) });
  const target = new StreamTarget(sink, { chunked: true });
  const output = new Output({ format: new Mp4OutputFormat({ fastStart: false }), target });
  await (await Conversion.init({ input: new Input({ formats: [WEBM], source }), output })).execute();
}
