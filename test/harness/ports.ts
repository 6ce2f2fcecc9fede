import { once } from 'node:events';
import { createServer } from 'node:net';

// Below the range that the system hands out, so that no other listener or connection takes the port before it is used.
// Test files that run side by side start at different places.
let next = 20_000 + (process.pid % 500) * 20;

/** A port of loopback for a program that cannot be told to take any. */
export async function freePort() {
  for (;;) {
    const port = next++;
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
    }
  }
}
