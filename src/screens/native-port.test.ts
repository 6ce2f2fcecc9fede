import { connect } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openNativePort } from './native-port.ts';
import { authenticateToServer, handshakeWithServer, handshakeWithViewer, peerOf } from './rfb/handshake.ts';
import { RGBX } from './rfb/wire.ts';

const SIZE = { width: 300, height: 200 };

async function openPort() {
  const dial = vi.fn(async () => {
    const [up, down] = [new PassThrough(), new PassThrough()];
    handshakeWithViewer(peerOf(Duplex.from({ readable: up, writable: down })), SIZE, RGBX, 'screen').catch(() => {});
    return Duplex.from({ readable: down, writable: up });
  });
  const native = await openNativePort(0, dial);
  onTestFinished(native.close);
  return { ...native, dial, connectClient: () => connect(native.port, '127.0.0.1') };
}

test.each(['003', '007', '008', '889'])(
  'a viewer of RFB 3.%s can connect, and the port closes when it leaves',
  async (minor) => {
    const { connectClient, password, finished } = await openPort();
    // The hub's own client speaks whichever version it is offered, so the offer is swapped on its way in.
    const socket = connectClient();
    const inward = new PassThrough();
    socket.once('data', () => {
      inward.write(`RFB 003.${minor}\n`);
      socket.pipe(inward);
    });
    const connection = await handshakeWithServer(
      Duplex.from({ readable: inward, writable: socket }),
      Buffer.from(password),
    );
    expect(connection.size).toEqual(SIZE);
    socket.end();
    await finished;
  },
);

test('five wrong passwords close the port, and the gateway is never dialled', async () => {
  const { connectClient, finished, dial } = await openPort();
  const outcome = finished.catch((error) => error.code);
  for (let tries = 0; tries < 5; tries++) {
    await expect(authenticateToServer(peerOf(connectClient()), Buffer.from('wrong'))).rejects.toThrow();
  }
  expect(await outcome).toBe('permission_denied');
  expect(dial).not.toHaveBeenCalled();
});

test('the error for a port in use names the port', async () => {
  const { port } = await openPort();
  await expect(openNativePort(port, vi.fn())).rejects.toThrow(`Port ${port} cannot be listened on`);
});
