import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { WorkerSpec } from '../../protocol/launch.ts';
import type { WorkerLog } from '../log.ts';
import type { Launch } from './supervisor.ts';

/** An X server that is its own VNC server. Ready with the value of DISPLAY. */
export function launchDisplay(spec: WorkerSpec, log: WorkerLog): Launch<string> {
  const socket = join(spec.paths.sockets, 'screen.sock');
  rmSync(socket, { force: true });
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
  const ready = once(child.stdio[3] as Readable, 'data').then(([number]) => `:${String(number).trim()}`);
  return { child, ready, lastWords: log.copy('display', child.stderr) };
}
