import type { Readable, Writable } from 'node:stream';
import type { ConnectOverCDPTransport } from 'playwright-core';

/** CDP over the two descriptors of `--remote-debugging-pipe`, where a NUL ends each message. No port is opened. */
export function cdpPipe(toBrowser: Writable, fromBrowser: Readable): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void toBrowser.write(`${JSON.stringify(message)}\0`),
    close: () => void toBrowser.end(),
  };
  let pieces: Buffer[] = [];
  fromBrowser.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(0); end !== -1; end = chunk.indexOf(0, start)) {
      const text = Buffer.concat([...pieces, chunk.subarray(start, end)]).toString();
      pieces = [];
      start = end + 1;
      // Playwright hangs unless the promises that one message settles run before the next message arrives.
      setImmediate(() => transport.onmessage?.(JSON.parse(text)));
    }
    if (start < chunk.length) pieces.push(chunk.subarray(start));
  });
  fromBrowser.on('close', () => setImmediate(() => transport.onclose?.()));
  // The supervisor learns of a dead browser from its exit.
  for (const stream of [toBrowser, fromBrowser]) stream.on('error', () => undefined);
  return transport;
}
