import type { EventEmitter } from 'node:events';
import type { Page } from 'playwright-core';
import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { WorkerHost } from '../call.ts';
import type { Header } from './exchange.ts';
import { logPerPage } from './page-log.ts';
import { redactBody, redactHeader, redactUrl } from './redaction.ts';

const KEPT_CHARACTERS = 4000;
const BINARY = 2;

/** One WebSocket of a page. All its texts are masked as they are recorded. */
export interface SocketRecord {
  url: string;
  /** The addresses whose secrets it may carry: its own and its page's. */
  from: string[];
  startedAt: number;
  requestHeaders: Header[];
  responseHeaders: Header[];
  status?: number;
  error?: string;
  closed: boolean;
  messageCount: number;
  /** Those that are still kept, oldest first. */
  messages: SocketMessage[];
}

interface SocketMessage {
  direction: 'sent' | 'received';
  at: number;
  text: string;
}

type ServerSocket = EventEmitter & { url(): string };

/** Playwright's public WebSocket tells nothing of the handshake. The object behind it does. */
function serverSideOf(page: Page): EventEmitter {
  return (page as unknown as { _connection: { toImpl(page: Page): EventEmitter } })._connection.toImpl(page);
}

/** Socket.IO and its like put a number or a channel before the JSON, and STOMP sends lines of headers. */
function redactMessage(text: string): string {
  const [head = ''] = /^[^[{]*/.exec(text) ?? [];
  const lines = head.replace(/^([\w-]+):(.+)$/gm, (_, name: string, value: string) => {
    return `${name}:${redactHeader(name === 'passcode' ? 'password' : name, value)}`;
  });
  return redactBody(lines, '') + redactBody(text.slice(head.length), '');
}

/** Gives the function that records a page's sockets. A page's sockets share one allowance of messages. */
export function socketRecorder(host: WorkerHost) {
  const keptOf = logPerPage<SocketRecord>(host.spec.limits.logEntries, (socket) => socket.messages.shift());
  const isPrivate = () => host.takeover.mode === 'private';
  const masked = (headers: Header[], from: string[]) =>
    headers.map(({ name, value }) => ({ name, value: host.masker.mask(redactHeader(name, value), from) }));

  function textOf({ opcode, data }: { opcode: number; data: string }, from: string[]): string {
    if (opcode === BINARY) return `(${formatSize(Buffer.byteLength(data, 'base64'))} of binary data)`;
    // Masked before it is cut, so that no half of a secret is left; copied, so that the whole text can be freed.
    const safe = host.masker.mask(redactMessage(data.slice(0, 2 * KEPT_CHARACTERS)), from);
    const cut = data.length > KEPT_CHARACTERS ? ` (cut from ${data.length} characters)` : '';
    return Buffer.from(shorten(safe, KEPT_CHARACTERS) + cut).toString();
  }

  function follow(page: Page, socket: ServerSocket): SocketRecord {
    const from = [page.url(), socket.url()];
    const record: SocketRecord = {
      url: host.masker.mask(redactUrl(socket.url()), from),
      from,
      startedAt: Date.now(),
      requestHeaders: [],
      responseHeaders: [],
      closed: false,
      messageCount: 0,
      messages: [],
    };
    const onFrame = (direction: SocketMessage['direction']) => (frame: { opcode: number; data: string }) => {
      if (isPrivate()) return;
      record.messageCount++;
      record.messages.push({ direction, at: Date.now(), text: textOf(frame, from) });
      keptOf(page).add(record);
    };
    socket.on('request', ({ headers }) => Object.assign(record, { requestHeaders: masked(headers, from) }));
    socket.on('response', ({ status, headers }) =>
      Object.assign(record, { status, responseHeaders: masked(headers, from) }),
    );
    socket.on('socketerror', (error: string) => Object.assign(record, { error: shorten(error, 200) }));
    socket.on('close', () => Object.assign(record, { closed: true }));
    socket.on('framesent', onFrame('sent')).on('framereceived', onFrame('received'));
    return record;
  }

  return (page: Page, onSocket: (record: SocketRecord) => void): void => {
    serverSideOf(page).on('websocket', (socket: ServerSocket) => isPrivate() || onSocket(follow(page, socket)));
  };
}

/** `101 (WebSocket, 3 messages)` */
export function socketOutcome({ status, error, closed, messageCount }: SocketRecord): string {
  if (status !== 101) return `${status ?? (error || closed ? 'failed' : 'pending')} (WebSocket)`;
  return `101 (WebSocket, ${counted(messageCount, 'message')}${closed ? ', closed' : ''})`;
}
