import { connect } from 'node:net';
import { join } from 'node:path';
import type { WorkerSpec } from '../../protocol/launch.ts';

/** In the address bar, which shows no tooltip. */
const PARKED_Y = 62;
const GIVE_UP_MS = 2000;

/**
 * Moves the screen's own pointer off the page. Agents move a mouse that only their page knows of, and while the real
 * one rests over the page, every change of tab tells that page that the mouse has left, which closes its menus.
 */
export function parkPointer(spec: WorkerSpec): Promise<void> {
  // RFC 6143: the version, the security type None, a shared session, then one PointerEvent.
  const pointerEvent = Buffer.from([5, 0, 0, 0, 0, 0]);
  pointerEvent.writeUInt16BE(Math.floor(spec.width / 2), 2);
  pointerEvent.writeUInt16BE(PARKED_Y, 4);
  // A request for one pixel follows, whose answer shows that the event has been read.
  const updateRequest = Buffer.from([3, 0, 0, 0, 0, 0, 0, 1, 0, 1]);
  const socket = connect(join(spec.paths.sockets, 'screen.sock'));
  socket.write(Buffer.concat([Buffer.from('RFB 003.008\n'), Buffer.from([1, 1]), pointerEvent, updateRequest]));
  let received = Buffer.alloc(0);
  socket.on('data', (bytes) => {
    received = Buffer.concat([received, bytes]);
    // The handshake is 42 bytes and the desktop's name, whose length is in the last four of those.
    if (received.length >= 42 && received.length > 42 + received.readUInt32BE(38)) socket.destroy();
  });
  socket.setTimeout(GIVE_UP_MS, () => socket.destroy()).on('error', () => {});
  return new Promise((resolve) => socket.once('close', () => resolve()));
}
