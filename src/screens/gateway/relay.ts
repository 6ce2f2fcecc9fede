import { drained, ProtocolError } from '../../base/byte-reader.ts';
import { windowSideSchema } from '../../protocol/launch.ts';
import { type ClientMessage, encodeClientMessage, readClientMessage } from '../rfb/client-messages.ts';
import { isTransfer } from '../rfb/clipboard.ts';
import type { Peer, ServerConnection } from '../rfb/handshake.ts';
import type { PrepareKey } from '../rfb/keysyms.ts';
import {
  blackUpdate,
  createCopier,
  isSupportedEncoding,
  readServerCutText,
  resizeRefusal,
} from '../rfb/server-messages.ts';
import { ENCODING, encodeCutText, isClipboardCaps, SERVER_MESSAGE } from '../rfb/wire.ts';
import { createHeldInput } from './held-input.ts';
import { createInputQueue } from './input-queue.ts';
import { createShortcutTranslator } from './latin-shortcuts.ts';

export type ViewerMode = 'watch' | 'drive' | 'blank';

export interface Relay {
  setMode(mode: ViewerMode): void;
  /** Resolves once the input that has come so far has been passed on. */
  finishInput(): Promise<void>;
  /** Closes the connection to the server. Whoever owns the viewer's stream closes that. */
  close(): void;
}

interface RelayOptions {
  /** Its handshake gave it the size and pixel format of `server`. */
  viewer: Peer;
  server: ServerConnection;
  mode: ViewerMode;
  reconnect(): Promise<ServerConnection>;
  /** Undefined if the screen's keymap is not ours to change. */
  prepareKey: PrepareKey | undefined;
  /** A message from the driver has passed. */
  onInput(message: ClientMessage): void;
  isPrivate(): boolean;
  /** Called at most once, unless `close` came first. */
  onEnd(side: 'viewer' | 'server', error: unknown): void;
}

const BATCH_BYTES = 256 * 1024;
const FLUSH_BEFORE_CLOSE_MS = 2000;

const isUsableSize = (...sides: number[]) => sides.every((side) => windowSideSchema.safeParse(side).success);

/**
 * Carries RFB between one viewer and a connection of its own to the server, so that a slow viewer holds back only
 * itself. A blank viewer has no connection to the server at all: there is nothing that could leak.
 */
export function startRelay({
  viewer,
  reconnect,
  prepareKey,
  onInput,
  isPrivate,
  onEnd,
  ...first
}: RelayOptions): Relay {
  const held = createHeldInput();
  let toLatinShortcut = createShortcutTranslator();
  let { size, format } = first.server;
  let encodings: number[] = [];
  let mode: ViewerMode = 'watch';
  let server: ServerConnection | undefined;
  let closed = false;
  let updateRequested = false;
  let viewerIsBlack = false;
  let isMidMessage = false;
  let resizeWasRefused = false;
  let viewerZlibStreams = 0;

  const sendToServer = (message: ClientMessage) => server?.stream.write(encodeClientMessage(message));

  function deliver(message: ClientMessage): void {
    held.note(message);
    if (isPrivate()) held.notePrivateInput();
    sendToServer(message);
    onInput(message);
  }

  const input = createInputQueue({
    prepareKey,
    deliver,
    onError: (error) => fail(error instanceof ProtocolError ? 'viewer' : 'server', error),
  });

  function releaseInput(): void {
    input.clear();
    toLatinShortcut = createShortcutTranslator();
    held.release().forEach(sendToServer);
  }

  function dropServer(): void {
    const stream = server?.stream;
    server = undefined;
    if (!stream) return;
    // Released keys may still be on their way.
    stream.end();
    setTimeout(() => stream.destroy(), FLUSH_BEFORE_CLOSE_MS).unref();
  }

  function close(): void {
    closed = true;
    releaseInput();
    dropServer();
  }

  function fail(side: 'viewer' | 'server', error: unknown): void {
    if (closed) return;
    close();
    onEnd(side, error);
  }

  async function pumpServer(connection: ServerConnection): Promise<never> {
    let batch: Buffer[] = [];
    let batchBytes = 0;
    let updating = false;

    async function flush(whole: boolean): Promise<void> {
      const bytes = Buffer.concat(batch);
      batch = [];
      batchBytes = 0;
      if (server !== connection || bytes.length === 0) return;
      isMidMessage = !whole;
      viewerZlibStreams = copier.openStreams();
      if (whole && updating) updateRequested = false;
      viewer.stream.write(bytes);
      answerRefusedResize();
      await drained(viewer.stream);
    }

    const copier = createCopier(connection.reader, viewerZlibStreams, (bytes) => {
      // Flushing before a piece, never after, leaves the end of each message for the flush that says it is whole.
      const flushed = batchBytes >= BATCH_BYTES ? flush(false) : undefined;
      batch.push(bytes);
      batchBytes += bytes.length;
      return flushed;
    });

    for (;;) {
      const type = await connection.reader.byte();
      updating = type === SERVER_MESSAGE.update;
      if (type === SERVER_MESSAGE.cutText) {
        const text = await readServerCutText(connection.reader);
        if (text && (mode === 'drive' || isClipboardCaps(text))) batch.push(encodeCutText(type, text));
      } else {
        const newSize = await copier.copyMessage(type, format);
        if (newSize && server === connection) size = newSize;
      }
      await flush(true);
    }
  }

  function attach(connection: ServerConnection): void {
    server = connection;
    pumpServer(connection).catch((error: unknown) => {
      if (server === connection) fail('server', error);
    });
  }

  function paintBlack(): void {
    if (mode !== 'blank' || !updateRequested || viewerIsBlack) return;
    updateRequested = false;
    viewerIsBlack = true;
    for (const piece of blackUpdate(size, format, encodings)) viewer.stream.write(piece);
  }

  async function resume(): Promise<void> {
    const connection = await reconnect();
    if (closed || server || mode === 'blank') return void connection.stream.destroy();
    attach(connection);
    if (connection.size.width !== size.width || connection.size.height !== size.height) {
      throw new Error('The screen changed its size while it was hidden.');
    }
    sendToServer({ type: 'pixelFormat', format });
    sendToServer({ type: 'encodings', encodings });
    sendToServer({ type: 'updateRequest', incremental: false, box: { x: 0, y: 0, ...size } });
  }

  function setMode(next: ViewerMode): void {
    if (closed || next === mode) return;
    const previous = mode;
    mode = next;
    releaseInput();
    if (previous === 'blank') resume().catch((error: unknown) => fail('server', error));
    if (next !== 'blank') return;
    dropServer();
    viewerIsBlack = false;
    if (isMidMessage) fail('server', new Error('The screen was hidden in the middle of an update.'));
    else paintBlack();
  }

  /** A viewer that gets no answer to a resize never asks again, not even once it has the wheel. */
  function answerRefusedResize(): void {
    if (!resizeWasRefused || isMidMessage) return;
    resizeWasRefused = false;
    if (encodings.includes(ENCODING.extendedDesktopSize)) viewer.stream.write(resizeRefusal(size));
  }

  function receive(message: ClientMessage): void {
    if (message.type === 'pixelFormat') {
      format = message.format;
      sendToServer(message);
    } else if (message.type === 'encodings') {
      encodings = message.encodings.filter(
        // Scancodes serve only to translate shortcuts, which an outside desktop does by itself.
        (encoding) => isSupportedEncoding(encoding) && (prepareKey || encoding !== ENCODING.qemuKeyEvent),
      );
      sendToServer({ type: 'encodings', encodings });
    } else if (message.type === 'updateRequest') {
      updateRequested = true;
      viewerIsBlack &&= message.incremental;
      paintBlack();
      sendToServer(message);
    } else if (message.type === 'cutText' && isClipboardCaps(message)) {
      sendToServer(message);
    } else if (mode === 'drive' && (message.type !== 'resize' || isUsableSize(message.width, message.height))) {
      // Chromium stands still until it has the text that it pastes, so that cannot wait behind a key that waits for it.
      if (message.type === 'cutText' && isTransfer(message)) deliver(message);
      else input.push(prepareKey ? toLatinShortcut(message) : message);
    } else if (message.type === 'resize') {
      resizeWasRefused = true;
      answerRefusedResize();
    }
  }

  async function pumpViewer(): Promise<void> {
    while (!closed) {
      const message = await readClientMessage(viewer.reader);
      if (message && !closed) receive(message);
      await input.hasRoom();
      if (server) await drained(server.stream);
      else await drained(viewer.stream);
    }
  }

  attach(first.server);
  setMode(first.mode);
  pumpViewer().catch((error: unknown) => fail('viewer', error));
  return { setMode, finishInput: input.drained, close };
}
