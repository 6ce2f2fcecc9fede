import type { Duplex } from 'node:stream';
import type { z } from 'zod';

export interface LineChannel<Outgoing> {
  send(message: Outgoing): void;
  close(): void;
}

interface LineChannelOptions<Incoming> {
  schema: z.ZodType<Incoming>;
  maxLineBytes: number;
  onMessage(message: Incoming): void;
  /** Called once. `fault` is set when the peer broke the protocol or the connection failed. */
  onClose(fault?: Error): void;
}

const NEWLINE = 0x0a;

/** JSON lines over a stream whose peer is not trusted: an oversized or malformed line ends the connection. */
export function openLineChannel<Incoming, Outgoing>(
  stream: Duplex,
  { schema, maxLineBytes, onMessage, onClose }: LineChannelOptions<Incoming>,
): LineChannel<Outgoing> {
  let pieces: Buffer[] = [];
  let size = 0;
  let fault: Error | undefined;

  function deliver(line: string): void {
    let message: Incoming;
    try {
      message = schema.parse(JSON.parse(line));
    } catch {
      // The parser's own message would quote the line, which may hold a secret.
      stream.destroy(new Error('The peer sent a malformed message.'));
      return;
    }
    onMessage(message);
  }

  stream.on('data', (chunk: Buffer) => {
    let start = 0;
    while (start < chunk.length && !stream.destroyed) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      size += end - start;
      if (size > maxLineBytes) {
        stream.destroy(new Error(`The peer sent a message over ${maxLineBytes} bytes.`));
        return;
      }
      pieces.push(chunk.subarray(start, end));
      if (newline === -1) return;
      const line = Buffer.concat(pieces).toString();
      pieces = [];
      size = 0;
      start = newline + 1;
      deliver(line);
    }
  });
  stream.on('error', (error) => {
    fault ??= error;
  });
  stream.once('close', () => onClose(fault));

  return {
    send(message) {
      if (stream.writable) stream.write(`${JSON.stringify(message)}\n`);
    },
    close: () => stream.destroy(),
  };
}
