import type { Excerpt, REQUEST_PARTS } from '../../protocol/commands/logs.ts';
import type { WorkerHost } from '../call.ts';
import { droppedNote, excerptOf } from './excerpt.ts';
import type { Header } from './exchange.ts';
import { type SocketRecord, socketOutcome } from './web-sockets.ts';

type Part = (typeof REQUEST_PARTS)[number];

const headerLines = (headers: Header[]) => headers.map(({ name, value }) => `${name}: ${value}`);

/** A socket's request body is what it sent, and its response body what it received. Without a part: both, in order. */
export function socketDetails(
  host: WorkerHost,
  socket: SocketRecord,
  { index, part, toFile }: { index: number; part?: Part; toFile: boolean },
): Promise<Excerpt> {
  const messageLines = (wanted?: string) =>
    socket.messages
      .filter(({ direction }) => !wanted || direction === wanted)
      .map(({ direction, text }) => `[${direction}] ${text.replaceAll('\n', '\n  ')}`);
  const parts: Record<Part, string[]> = {
    'request-headers': headerLines(socket.requestHeaders),
    'request-body': messageLines('sent'),
    'response-headers': headerLines(socket.responseHeaders),
    'response-body': messageLines('received'),
  };
  const error = socket.error ? [`[error] ${socket.error}`] : [];
  const lines = part ? parts[part] : [`GET ${socket.url}`, ...messageLines(), ...error];
  const summary = `Request ${index}: ${socketOutcome(socket)}.${droppedNote(socket.messageCount - socket.messages.length)}`;
  // A secret may have become known since the message was recorded.
  const masked = lines.map((line) => host.masker.mask(line, socket.from));
  return excerptOf(host, summary, masked, toFile);
}
