import { PassThrough, type Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { VideoContent } from './playback.ts';

/** The same frames in an MP4 file. Nothing is encoded again. */
export async function asMp4({ size, open }: VideoContent): Promise<Readable> {
  const { AppendOnlyStreamTarget, Conversion, CustomSource, Input, Mp4OutputFormat, Output, WEBM } = await import(
    'mediabunny'
  );
  const bytes = new PassThrough();
  const source = new CustomSource({
    getSize: () => size,
    read: async (start, end) => buffer(await open({ start, end: end - 1 })),
    prefetchProfile: 'fileSystem',
  });
  const input = new Input({ formats: [WEBM], source });
  const target = new AppendOnlyStreamTarget(Writable.toWeb(bytes));
  const output = new Output({ format: new Mp4OutputFormat({ fastStart: 'fragmented' }), target });
  const conversion = await Conversion.init({ input, output });
  conversion.execute().catch((error) => bytes.destroy(error));
  return bytes;
}
