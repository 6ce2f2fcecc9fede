// The extended clipboard: the side that has text announces it, and sends it when a program asks to paste.
import { constants, deflateSync } from 'node:zlib';
import type { ClientMessage } from './client-messages.ts';
import { type CutText, uint32 } from './wire.ts';

const ACTION = { caps: 1, request: 2, notify: 8, provide: 16 } as const;
const TEXT_FORMAT = 1;

function message(actions: number, rest: Uint8Array = Buffer.alloc(0)): ClientMessage {
  return { type: 'cutText', extended: true, body: Buffer.concat([Buffer.of(actions, 0, 0, TEXT_FORMAT), rest]) };
}

/** The size of 0 says that no text may be sent without a request. */
export const clipboardCaps = () =>
  message(ACTION.caps | ACTION.request | ACTION.notify | ACTION.provide, Buffer.from(uint32(0)));

export const notifyText = () => message(ACTION.notify);

export function provideText(text: string): ClientMessage {
  const bytes = Buffer.from(`${text}\0`);
  const sized = Buffer.concat([Buffer.from(uint32(bytes.length)), bytes]);
  return message(ACTION.provide, deflateSync(sized, { finishFlush: constants.Z_SYNC_FLUSH }));
}

export const isRequestForText = ({ extended, body }: CutText) => extended && body[0] === ACTION.request;

/** A request or its answer, as opposed to a change of the clipboard. */
export const isTransfer = ({ extended, body }: CutText) =>
  extended && (body[0] === ACTION.request || body[0] === ACTION.provide);

/** Reads a server's caps message. x11vnc sends one too, but without `notify`, and it ignores the text. */
export const supportsNotify = ({ body }: CutText) => (body.readUInt8(0) & ACTION.notify) !== 0;
