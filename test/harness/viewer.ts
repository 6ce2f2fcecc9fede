import { once } from 'node:events';
import { createWebSocketStream, WebSocket } from 'ws';
import { createRfbClient } from '../../src/screens/rfb/client.ts';
import { handshakeWithServer } from '../../src/screens/rfb/handshake.ts';
import { keysymOfCharacter, parseChord, pressKeys } from '../../src/screens/rfb/keysyms.ts';
import { withSessionKey } from './sessions.ts';

/** The socket of a screen, as a token or a signed-in person. A refusal rejects with `Unexpected server response: 404`. */
export async function openScreenSocket(
  hub,
  { cookie = undefined, token = undefined },
  type = 'browser',
  id = undefined,
) {
  const headers = cookie
    ? withSessionKey({ cookie, origin: hub.url })
    : token
      ? { authorization: `Bearer ${token}` }
      : {};
  const address = `${hub.url.replace('http', 'ws')}/api/vnc-proxy/${type}/websockify${id ? `?viewer=${id}` : ''}`;
  const socket = new WebSocket(address, { headers });
  const stream = createWebSocketStream(socket).on('error', () => {});
  const closed = new Promise((resolve) => socket.once('close', resolve));
  await once(socket, 'open');
  return { socket, stream, closed };
}

/** A VNC viewer over any stream. Each of its actions resolves once the server has answered something sent after it. */
export async function viewerOver(stream, password = undefined) {
  const connection = await handshakeWithServer(stream, password && Buffer.from(password));
  const client = createRfbClient(connection);
  const send = (...messages) => {
    client.send(...messages);
    return client.flush();
  };
  return {
    client,
    connection,
    send,
    click: ({ x, y }) => send(...[0, 1, 0].map((buttons) => ({ type: 'pointer', buttons, x, y }))),
    type: (text) => send(...[...text].flatMap((character) => pressKeys([keysymOfCharacter(character)]))),
    press: (chord) => send(...pressKeys(parseChord(chord))),
    colourAt: async (point) => colourAt(await client.capture(), point),
    close: () => stream.destroy(),
  };
}

export function colourAt({ width, pixels }, { x, y }) {
  return `#${pixels.toString('hex', (y * width + x) * 4, (y * width + x) * 4 + 3)}`;
}

let count = 0;

/** A viewer of one of the hub's screens. Pass its `id` as `viewer` to take control. `closed` gives the close code. */
export async function openViewer(hub, who, type = 'browser', id = `test-viewer-${++count}`) {
  const { socket, stream, closed } = await openScreenSocket(hub, who, type, id);
  return { id, socket, closed, ...(await viewerOver(stream)) };
}
