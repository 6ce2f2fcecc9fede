import { z } from 'zod';
import { listedName, listOf, text } from '../values.ts';

const ADDRESS_HINT = 'Use HOST:PORT, or a ws:// or wss:// address';

/** Where a desktop listens. Undefined for text that is no desktop's address. */
export function locateDesktop(address: string): { host: string; port: number; webSocket: boolean } | undefined {
  const webSocket = /^wss?:\/\//.test(address);
  if (!webSocket && !/^[^/@?#]+:\d+$/.test(address)) return undefined;
  const url = URL.parse(webSocket ? address : `vnc://${address}`);
  if (!url) return undefined;
  const port = Number(url.port || (url.protocol === 'wss:' ? 443 : 80));
  return port > 0 ? { host: url.hostname.replace(/^\[|\]$/g, ''), port, webSocket } : undefined;
}

const desktopSchema = z.strictObject({
  address: text.refine(locateDesktop, ADDRESS_HINT).describe('A VNC server: `HOST:PORT`, or `ws://` or `wss://`'),
  password_file: text.optional().describe("A file that holds the server's password, as text or from `vncpasswd`"),
  users: listOf(listedName).prefault([]).describe('The accounts that may reach it'),
});
export type DesktopSettings = z.output<typeof desktopSchema>;

export const desktopsSection = z
  .record(z.string(), desktopSchema)
  .superRefine((desktops, context) => {
    for (const name of Object.keys(desktops)) {
      if (/^(?!browser$|playwright$|br_)[a-z][a-z0-9_-]{0,62}$/.test(name)) continue;
      const message = 'Name a desktop with lower-case letters, digits, - and _, and not `browser` or `playwright`';
      context.addIssue({ code: 'custom', path: [name], message });
    }
  })
  .describe('Outside VNC desktops, by name');
