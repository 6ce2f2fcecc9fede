import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createWebSocketStream, WebSocket } from 'ws';
import { untilAborted } from '../../src/base/waiting.ts';
import { encodeClientMessage } from '../../src/screens/rfb/client-messages.ts';
import { handshakeWithServer } from '../../src/screens/rfb/handshake.ts';
import { cursorBytes, readServerCutText } from '../../src/screens/rfb/server-messages.ts';
import { ENCODING, parseBox, RGBX, SERVER_MESSAGE } from '../../src/screens/rfb/wire.ts';
import { withContender } from '../contenders/contenders.js';
import { calm, startVncStack, timed } from '../machine.js';

// On the lamp, which is in the middle of the page, however tall the browser's own bars are.
const LAMP = { x: 640, y: 460 };

/** As noVNC does, it asks for the whole screen's next change as soon as it has the last. */
async function openViewer(url, headers) {
  const socket = new WebSocket(url, { headers });
  const stream = createWebSocketStream(socket).on('error', () => undefined);
  await once(socket, 'open');
  const { reader, size } = await handshakeWithServer(stream);
  const send = (...messages) => stream.write(Buffer.concat(messages.map(encodeClientMessage)));
  const ask = (incremental) => send({ type: 'updateRequest', incremental, box: { x: 0, y: 0, ...size } });
  const lamp = new EventTarget();
  let lit;

  async function readRectangle() {
    const header = await reader.read(12);
    const box = parseBox(header);
    if (header.readInt32BE(8) === ENCODING.cursor) return reader.skip(cursorBytes(box, RGBX));
    const [x, y] = [LAMP.x - box.x, LAMP.y - box.y];
    for (let row = 0; row < box.height; row++) {
      const pixels = await reader.read(box.width * 4);
      if (row !== y || x < 0 || x >= box.width || lit === pixels[x * 4] > 127) continue;
      lit = pixels[x * 4] > 127;
      lamp.dispatchEvent(new Event('change'));
    }
  }

  async function follow() {
    for (ask(false); ; ) {
      const type = await reader.byte();
      if (type === SERVER_MESSAGE.cutText) await readServerCutText(reader);
      if (type !== SERVER_MESSAGE.update) continue;
      for (let left = (await reader.read(3)).readUInt16BE(1); left > 0; left--) await readRectangle();
      ask(true);
    }
  }

  const changed = () => untilAborted(once(lamp, 'change'), AbortSignal.timeout(10_000));
  send({ type: 'pixelFormat', format: RGBX }, { type: 'encodings', encodings: [ENCODING.raw, ENCODING.cursor] });
  follow().catch(() => undefined);
  await changed();
  return {
    click() {
      send(...[0, 1, 0].map((buttons) => ({ type: 'pointer', buttons, ...LAMP })));
      return changed();
    },
    close: () => socket.terminate(),
  };
}

async function clickLamp({ record, repeats }, name, viewer) {
  await calm();
  await viewer.click();
  for (let round = 0; round < repeats(20); round++) {
    // Uneven, so that clicks keep step with no frame clock or polling loop.
    await sleep(150 + Math.random() * 100);
    record('viewer', name, { ms: await timed(viewer.click) });
  }
  viewer.close();
}

async function throughHub(bench, hub) {
  const headers = { ...(await hub.signIn()), origin: hub.url };
  const id = 'bench-viewer';
  const route = `${hub.url}/api/vnc-proxy/browser`;
  const viewer = await openViewer(`${route.replace('http', 'ws')}/websockify?viewer=${id}`, headers);
  const taken = await fetch(`${route}/take-control`, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify({ viewer: id }),
  });
  if (!taken.ok) throw new Error(await taken.text());
  await clickLamp(bench, 'wheelhouse', viewer);
}

async function throughX11vnc(bench) {
  const stack = await startVncStack(bench.world.display);
  try {
    await clickLamp(bench, 'x11vnc', await openViewer(stack.url));
  } finally {
    await stack.close();
  }
}

export const measureViewer = (bench) =>
  bench.each(['wheelhouse', 'raw-cdp'], (name) =>
    withContender(name, bench.world, async (session) => {
      await session.act([{ action: 'open', url: bench.world.site.url('/lamp'), loads: true }]);
      await calm();
      await (name === 'wheelhouse' ? throughHub(bench, session) : throughX11vnc(bench));
    }),
  );
