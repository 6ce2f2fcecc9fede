// The few X11 requests that the worker needs.
import { once } from 'node:events';
import { connect } from 'node:net';

export const X11_SOCKETS = '/tmp/.X11-unix';

const OPCODE = {
  changeWindowAttributes: 2,
  internAtom: 16,
  sendEvent: 25,
  getInputFocus: 43,
  queryExtension: 98,
  changeKeyboardMapping: 100,
};
const XTEST_FAKE_INPUT = 2;
const PACKET = { reply: 1, keyRelease: 3, clientMessage: 33 };
const PACKET_BYTES = 32;
/** Set in the type of an event that another client sent. */
const SENT_BY_CLIENT = 0x80;
const EVENT_MASK_ATTRIBUTE = 1 << 11;
const SUBSTRUCTURE_NOTIFY = 1 << 19;
const SUBSTRUCTURE_REDIRECT = 1 << 20;
/** The source of an EWMH request that a window manager must obey. */
const FROM_PAGER = 2;
/** Little-endian, version 11.0, no credentials. */
const SETUP = Buffer.from([0x6c, 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0]);

export interface X11Connection {
  /** Makes a key type `keysym`, with or without Shift. Resolves once the server has done so. */
  setKeysym(keycode: number, keysym: number): Promise<void>;
  /** From now on, a window that asks to be minimized is shown again at once. No taskbar could bring it back. */
  undoMinimizing(): Promise<void>;
}

const padded = (length: number) => Math.ceil(length / 4) * 4;

function encodeRequest(opcode: number, detail: number, words: number[], text = ''): Buffer {
  const bytes = Buffer.alloc(4 + 4 * words.length + padded(text.length));
  bytes.set([opcode, detail]);
  bytes.writeUInt16LE(bytes.length / 4, 2);
  for (const [index, word] of words.entries()) bytes.writeUInt32LE(word, 4 + 4 * index);
  bytes.write(text, 4 + 4 * words.length, 'latin1');
  return bytes;
}

/** `display` is a value of DISPLAY, such as `:0`. The connection lasts as long as the server. */
export async function connectToX11(display: string): Promise<X11Connection> {
  const socket = connect(`${X11_SOCKETS}/X${display.slice(1)}`).on('error', () => {});
  const closed = new AbortController();
  socket.once('close', () => closed.abort());
  const awaitingReply: { resolve(reply: Buffer): void; reject(error: unknown): void }[] = [];
  let onClientMessage = (_type: number, _window: number) => {};

  async function read(count: number): Promise<Buffer> {
    for (;;) {
      const bytes: Buffer | null = socket.read(count);
      if (bytes) return bytes;
      await once(socket, 'readable', { signal: closed.signal });
    }
  }

  /** Sends requests of which only the last has a reply. */
  function roundTrip(...requests: Buffer[]): Promise<Buffer> {
    closed.signal.throwIfAborted();
    socket.write(Buffer.concat(requests));
    return new Promise((resolve, reject) => awaitingReply.push({ resolve, reject }));
  }

  // Errors are skipped: the only one to expect is for a window that has closed meanwhile.
  async function readPackets(): Promise<never> {
    for (;;) {
      const packet = await read(PACKET_BYTES);
      const type = packet.readUInt8(0) & ~SENT_BY_CLIENT;
      if (type === PACKET.reply) awaitingReply.shift()?.resolve(packet);
      if (type === PACKET.clientMessage) onClientMessage(packet.readUInt32LE(8), packet.readUInt32LE(4));
    }
  }

  socket.write(SETUP);
  const header = await read(8);
  if (header[0] !== PACKET.reply) throw new Error('The display refused the connection.');
  const setup = await read(4 * header.readUInt16LE(6));
  // The first screen follows the fixed fields, the vendor's name and the pixmap formats.
  const rootWindow = setup.readUInt32LE(32 + padded(setup.readUInt16LE(16)) + 8 * setup.readUInt8(21));
  readPackets().catch((error: unknown) => {
    for (const { reject } of awaitingReply.splice(0)) reject(error);
  });

  const lookUp = (opcode: number, name: string) => roundTrip(encodeRequest(opcode, 0, [name.length], name));
  const atom = async (name: string) => (await lookUp(OPCODE.internAtom, name)).readUInt32LE(8);
  const xtestOpcode = (await lookUp(OPCODE.queryExtension, 'XTEST')).readUInt8(9);

  return {
    async setKeysym(keycode, keysym) {
      const keysyms = [keysym, keysym];
      await roundTrip(
        encodeRequest(OPCODE.changeKeyboardMapping, 1, [keycode | (keysyms.length << 8), ...keysyms]),
        // Chromium reloads the keymap behind `KeyboardEvent.key` only when another keyboard is used. This releases a
        // key that is not down, on the XTEST keyboard.
        encodeRequest(xtestOpcode, XTEST_FAKE_INPUT, [PACKET.keyRelease | (keycode << 8), 0, 0, 0, 0, 0, 0, 0]),
        encodeRequest(OPCODE.getInputFocus, 0, []),
      );
    },

    async undoMinimizing() {
      // A window asks to be minimized with a message to the root window (ICCCM 4.1.4). Ours follows it there.
      const [changeState, activate] = await Promise.all([atom('WM_CHANGE_STATE'), atom('_NET_ACTIVE_WINDOW')]);
      onClientMessage = (type, window) => {
        if (type !== changeState) return;
        const message = [PACKET.clientMessage | (32 << 8), window, activate, FROM_PAGER, 0, 0, 0, 0];
        socket.write(encodeRequest(OPCODE.sendEvent, 0, [rootWindow, SUBSTRUCTURE_REDIRECT, ...message]));
      };
      const listen = [rootWindow, EVENT_MASK_ATTRIBUTE, SUBSTRUCTURE_NOTIFY];
      socket.write(encodeRequest(OPCODE.changeWindowAttributes, 0, listen));
    },
  };
}
