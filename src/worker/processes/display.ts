import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { WorkerSpec } from '../../protocol/launch.ts';
import type { WorkerLog } from '../log.ts';
import { createKeymap, type Keymap } from './keymap.ts';
import type { Launch } from './supervisor.ts';
import { connectToX11, X11_SOCKETS } from './x11.ts';

export interface Display {
  /** The value of DISPLAY. */
  name: string;
  keymap: Keymap;
}

async function setUp(name: string): Promise<Display> {
  const x11 = await connectToX11(name);
  await x11.undoMinimizing();
  return { name, keymap: await createKeymap(x11) };
}

/** An X server that is its own VNC server. */
export function launchDisplay(spec: WorkerSpec, log: WorkerLog): Launch<Display> {
  const socket = join(spec.paths.sockets, 'screen.sock');
  rmSync(socket, { force: true });
  // An X server that is not root may not make this folder itself.
  mkdirSync(X11_SOCKETS, { recursive: true });
  const options = {
    '-geometry': `${spec.width}x${spec.height}`,
    // X has no usable 32-bit depth: a depth of 24 is what gives 32 bits per pixel.
    '-depth': String(Math.min(spec.colorDepth, 24)),
    '-rfbport': '-1',
    '-rfbunixpath': socket,
    '-rfbunixmode': '0666',
    // Only the hub's gateway can reach the socket, and it decides who may watch or drive.
    '-SecurityTypes': 'None',
    '-desktop': 'Wheelhouse',
    // Chromium draws WebGL by itself, and GLX would load 10 MB of Mesa.
    '-extension': 'GLX',
    // It holds each change back for half a frame. Chromium draws at most 60 a second, so no more are sent.
    '-FrameRate': '250',
    '-nolisten': 'tcp',
    '-Log': '*:stderr:0',
    '-displayfd': '3',
  };
  // Text that is merely selected must not replace what a viewer has on their clipboard.
  const switches = ['-AlwaysShared', '-UseBlacklist=0', '-SendPrimary=0', '-SetPrimary=0', '-noreset'];
  const child = spawn('Xtigervnc', [...Object.entries(options).flat(), ...switches], {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
  });
  const ready = once(child.stdio[3] as Readable, 'data').then(([number]) => setUp(`:${String(number).trim()}`));
  return { child, ready, lastOutput: log.copy('display', child.stderr) };
}
