import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';

export type StreamName = 'stdout' | 'stderr';

/** Gathers output in bounded memory. It keeps the start and the end, because the end is where errors are. */
export function createOutput(maxCharacters: number) {
  const half = Math.ceil(maxCharacters / 2);
  // A character may be split between two chunks of one stream.
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  let head = '';
  let tail = '';
  let cut = 0;
  let wroteToStderr = false;

  return {
    add(stream: StreamName, chunk: Buffer): void {
      wroteToStderr ||= stream === 'stderr' && chunk.length > 0;
      const text = decoders[stream].write(chunk);
      const room = half - head.length;
      head += text.slice(0, room);
      tail += text.slice(room);
      if (tail.length <= half) return;
      cut += tail.length - half;
      tail = tail.slice(tail.length - half);
    },
    wroteToStderr: () => wroteToStderr,
    text(): string {
      const gap = cut > 0 ? `\n[${cut} characters cut here; narrow the command to see them]\n` : '';
      return stripVTControlCharacters(head + gap + tail).replace(/\p{Surrogate}/gu, '');
    },
  };
}
