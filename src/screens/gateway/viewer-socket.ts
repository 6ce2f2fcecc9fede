import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { createWebSocketStream, WebSocketServer } from 'ws';
import { type Peer, peerOf } from '../rfb/handshake.ts';
import { MAX_CLIPBOARD_BYTES } from '../rfb/wire.ts';

export interface Upgrade {
  request: IncomingMessage;
  socket: Duplex;
  head: Buffer;
}

export interface ViewerSocket extends Peer {
  isOpen(): boolean;
  close(code: number, reason: string): void;
}

// Shorter than the idle timeout of a reverse proxy.
const PING_EVERY_MS = 5000;
const UNANSWERED_PINGS = 9;
const CLOSE_HANDSHAKE_MS = 1000;

const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  perMessageDeflate: false,
  maxPayload: MAX_CLIPBOARD_BYTES + 1024,
  // None is needed, but older noVNC asks for `binary` and gives up without it.
  handleProtocols: (protocols) => protocols.has('binary') && 'binary',
});

/** Undefined if the request was no proper upgrade, which has then been answered, or if the client has left. */
export function acceptViewerSocket({ request, socket, head }: Upgrade): ViewerSocket | undefined {
  let accepted: ViewerSocket | undefined;
  // With no `verifyClient`, the callback runs before this returns, or never.
  server.handleUpgrade(request, socket, head, (webSocket) => {
    const peer = peerOf(createWebSocketStream(webSocket));
    let unanswered = 0;
    const pinging = setInterval(() => {
      if (++unanswered > UNANSWERED_PINGS) webSocket.terminate();
      else webSocket.ping();
    }, PING_EVERY_MS).unref();
    webSocket.on('pong', () => {
      unanswered = 0;
    });
    webSocket.once('close', () => clearInterval(pinging));
    accepted = {
      ...peer,
      isOpen: () => webSocket.readyState === webSocket.OPEN,
      close(code, reason) {
        webSocket.close(code, reason);
        setTimeout(() => peer.stream.destroy(), CLOSE_HANDSHAKE_MS).unref();
      },
    };
  });
  return accepted;
}
