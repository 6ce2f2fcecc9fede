import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createWebSocketStream, WebSocketServer } from 'ws';
import { freePort } from './ports.ts';

/** An X display with its own VNC server on loopback, and whatever a test starts on it. */
export async function startDesktop({ width = 640, height = 480, password = undefined } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-desktop-'));
  const children = [];
  const bridges = [];
  const port = await freePort();
  const passwordFile = join(folder, 'password');
  const obscuredFile = join(folder, 'passwd');
  if (password) {
    writeFileSync(passwordFile, `${password}\n`);
    execFileSync('x11vnc', ['-storepasswd', password, obscuredFile], { stdio: 'ignore' });
  }

  const security = password ? ['-SecurityTypes', 'VncAuth', '-rfbauth', obscuredFile] : ['-SecurityTypes', 'None'];
  const options = `-geometry ${width}x${height} -depth 24 -rfbport ${port} -interface 127.0.0.1 -UseBlacklist=0`;
  const server = spawn('Xtigervnc', [...`${options} -nolisten tcp -noreset -displayfd 3`.split(' '), ...security], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  children.push(server);
  const display = `:${String((await once(server.stdio[3], 'data'))[0]).trim()}`;
  const env = { ...process.env, DISPLAY: display, HOME: folder, LANG: 'C.UTF-8' };

  /** `lines` fills with what the program prints. */
  function run(program, args = []) {
    const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'ignore'] });
    children.push(child);
    const lines = [];
    const output = createInterface(child.stdout).on('line', (line) => lines.push(line));
    return { child, lines, firstLine: once(output, 'line').then(([line]) => line) };
  }

  return {
    address: `127.0.0.1:${port}`,
    port,
    env,
    passwordFile,
    obscuredFile,
    run,

    /** Shares the same display through x11vnc. Resolves with its address. */
    async startX11vnc() {
      const quick = '-forever -shared -quiet -noipv6 -no6 -noshm -nonap -wait 10 -defer 10 -listen 127.0.0.1';
      const lock = password ? ['-rfbauth', obscuredFile] : ['-nopw'];
      const { firstLine } = run('x11vnc', [...quick.split(' '), '-rfbport', String(await freePort()), ...lock]);
      return `127.0.0.1:${/^PORT=(\d+)/.exec(await firstLine)[1]}`;
    },

    /** Offers the display's server over WebSocket, as websockify does. Resolves with its address. */
    async startWebSocketBridge() {
      const bridge = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) => {
        const [outer, inner] = [createWebSocketStream(socket), connect(port, '127.0.0.1')];
        for (const stream of [outer, inner]) stream.on('error', () => {});
        outer
          .on('close', () => inner.destroy())
          .pipe(inner)
          .pipe(outer);
      });
      bridges.push(bridge);
      await once(bridge, 'listening');
      return `ws://127.0.0.1:${bridge.address().port}/websockify`;
    },

    async stop() {
      for (const bridge of bridges) bridge.close();
      for (const child of children.reverse()) {
        if (child.exitCode !== null || child.signalCode !== null) continue;
        // The X server removes its socket and lock only when it is asked nicely.
        child.kill(child === server ? 'SIGTERM' : 'SIGKILL');
        await once(child, 'exit');
      }
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
