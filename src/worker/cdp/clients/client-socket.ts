import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocketServer } from 'ws';
import { MAX_CDP_MESSAGE_BYTES } from '../../../protocol/commands/cdp-clients.ts';

export interface ClientSocket {
  send(message: object): void;
  /** With no reason, the close is an orderly one. */
  close(reason?: string): void;
}

interface Listeners {
  onMessage(text: string): void;
  onClose(reason?: string): void;
}

const MAX_UNREAD_BYTES = 64 * 1024 ** 2;
// Each message costs at least this many bytes of the budget, which makes 2,000 messages or 32 MB a second.
const MIN_COST = 16_000;
const BUDGET_PER_MS = 32_000;
const BURST_MS = 100;
// Shorter than the idle timeout of a reverse proxy.
const PING_EVERY_MS = 5000;
const SILENT_PINGS = 12;
const CLOSE_HANDSHAKE_MS = 1000;
const MAX_REASON_CHARACTERS = 120;

const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: MAX_CDP_MESSAGE_BYTES,
  // One message a turn, so that the hub's calls get theirs.
  allowSynchronousEvents: false,
});

/**
 * Ends a client's WebSocket in the sandbox, so that the hub only copies bytes and a flood costs only this browser.
 * A client that sends too fast is read more slowly. One that does not read, or is silent, is dropped.
 */
export function acceptClientSocket(
  request: IncomingMessage,
  head: Buffer,
  { onMessage, onClose }: Listeners,
): ClientSocket | undefined {
  const socket: Socket = request.socket;
  let accepted: ClientSocket | undefined;
  // With no `verifyClient`, the callback runs before this returns, or never.
  server.handleUpgrade(request, socket, head, (webSocket) => {
    let paidUntil = 0;
    let resuming: NodeJS.Timeout | undefined;
    function charge(bytes: number): void {
      paidUntil = Math.max(paidUntil, Date.now()) + Math.max(bytes, MIN_COST) / BUDGET_PER_MS;
      const debtMs = paidUntil - Date.now() - BURST_MS;
      if (debtMs <= 0) return;
      webSocket.pause();
      clearTimeout(resuming);
      resuming = setTimeout(() => webSocket.resume(), debtMs);
    }

    function keepsUp(): boolean {
      if (webSocket.bufferedAmount <= MAX_UNREAD_BYTES) return true;
      onClose('It did not read what it had asked for.');
      webSocket.terminate();
      return false;
    }

    let heard = { bytes: 0, pingsAgo: 0 };
    const pinging = setInterval(() => {
      heard = { bytes: socket.bytesRead, pingsAgo: socket.bytesRead === heard.bytes ? heard.pingsAgo + 1 : 0 };
      if (heard.pingsAgo < SILENT_PINGS) webSocket.ping();
      else onClose('It did not answer for a minute.');
    }, PING_EVERY_MS).unref();

    webSocket.on('message', (data: Buffer) => {
      charge(data.length);
      onMessage(data.toString());
    });
    webSocket.on('ping', () => keepsUp() && charge(0));
    webSocket.on('pong', () => charge(0));
    webSocket.on('error', (error) => onClose(`It broke the WebSocket protocol: ${error.message}.`));
    webSocket.on('close', () => {
      clearInterval(pinging);
      onClose();
    });

    accepted = {
      send(message) {
        if (webSocket.readyState === webSocket.OPEN && keepsUp()) webSocket.send(JSON.stringify(message));
      },
      close(reason) {
        // A close frame holds 123 bytes.
        webSocket.close(reason ? 1008 : 1000, reason?.replace(/[^ -~]/g, '?').slice(0, MAX_REASON_CHARACTERS));
        setTimeout(() => webSocket.terminate(), CLOSE_HANDSHAKE_MS).unref();
      },
    };
  });
  return accepted;
}
