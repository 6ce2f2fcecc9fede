import { createDecipheriv } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { createWebSocketStream, WebSocket } from 'ws';
import { WheelhouseError } from '../base/errors.ts';
import { type DesktopSettings, locateDesktop } from '../config/sections/desktops.ts';
import { vncCipherKey } from './rfb/handshake.ts';

// Every vncpasswd obscures its file with this one key.
const VNCPASSWD_KEY = Buffer.from([23, 82, 107, 6, 35, 78, 88, 7]);

/** The password in a file of text, or in one that `vncpasswd` or `x11vnc -storepasswd` wrote. */
function parsePasswordFile(bytes: Buffer): Buffer {
  const text = bytes.toString().replace(/^\ufeff|[\r\n]+$/g, '');
  const obscured = [8, 16].includes(bytes.length) && /[\p{Cc}\ufffd]/u.test(text);
  if (!obscured) return Buffer.from(text);
  return createDecipheriv('des-ede3-ecb', vncCipherKey(VNCPASSWD_KEY), null)
    .setAutoPadding(false)
    .update(bytes.subarray(0, 8));
}

/** Read anew for each connection, so that a changed password needs no restart. */
export async function readDesktopPassword(name: string, desktop: DesktopSettings): Promise<Buffer | undefined> {
  if (desktop.password_file === undefined) return undefined;
  try {
    return parsePasswordFile(await readFile(desktop.password_file));
  } catch (cause) {
    throw new WheelhouseError('unavailable', `The password file of the desktop "${name}" cannot be read.`, {
      next: `Ask an admin to check desktops.${name}.password_file.`,
      cause,
    });
  }
}

export function dialDesktop({ address }: DesktopSettings): Duplex {
  const place = locateDesktop(address);
  if (place && !place.webSocket) return connect({ host: place.host, port: place.port, noDelay: true, keepAlive: true });
  return createWebSocketStream(new WebSocket(address, { perMessageDeflate: false }));
}
