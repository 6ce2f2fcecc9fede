import type { Readable, Writable } from 'node:stream';

/** The peer broke the protocol. The message quotes nothing that it sent. */
export class ProtocolError extends Error {}

/** The peer went away, in good order or not. */
export class StreamEnded extends Error {}

/** Reads a stream by byte counts, however it was split. What has not been asked for holds the sender back. */
export interface ByteReader {
  read(count: number): Promise<Buffer>;
  /** At least one byte and at most `count`, so that a long run can be passed on without being held. */
  readSome(count: number): Promise<Buffer>;
  /** Reads as many bytes as `target` holds, into it. */
  fill(target: Buffer): Promise<Buffer>;
  byte(): Promise<number>;
  uint32(): Promise<number>;
  skip(count: number): Promise<void>;
}

export function createByteReader(stream: Readable): ByteReader {
  const chunks: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  let chunk: Buffer = Buffer.alloc(0);
  let offset = 0;
  // A failure reaches whoever reads next; unheard, it would end the process.
  stream.on('error', () => {});

  function take(count: number): Buffer {
    const bytes = chunk.subarray(offset, offset + count);
    offset += bytes.length;
    return bytes;
  }

  async function readSome(count: number): Promise<Buffer> {
    while (offset === chunk.length) {
      const next = await chunks.next().catch((cause: unknown) => {
        throw new StreamEnded('The connection broke.', { cause });
      });
      if (next.done) throw new StreamEnded('The connection was closed.');
      chunk = next.value;
      offset = 0;
    }
    return take(count);
  }

  async function fill(target: Buffer): Promise<Buffer> {
    for (let at = 0; at < target.length; ) at += (await readSome(target.length - at)).copy(target, at);
    return target;
  }

  const read = async (count: number) =>
    count <= chunk.length - offset ? take(count) : fill(Buffer.allocUnsafe(count));

  return {
    read,
    readSome,
    fill,
    byte: async () => (await read(1)).readUInt8(),
    uint32: async () => (await read(4)).readUInt32BE(),
    async skip(count) {
      for (let left = count; left > 0; ) left -= (await readSome(left)).length;
    },
  };
}

/** Resolves once the stream wants more, or is gone. */
export async function drained(stream: Writable): Promise<void> {
  if (!stream.writableNeedDrain) return;
  await new Promise<void>((resolve) => {
    const done = () => {
      stream.off('drain', done).off('close', done);
      resolve();
    };
    stream.on('drain', done).on('close', done);
  });
}
