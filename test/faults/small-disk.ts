import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { temporaryFolder } from '../harness/temporary.ts';

const MOUNT = 'mount -t tmpfs -o size=256m,mode=700 small "$1" && echo mounted && read _';

/** A small file system in a mount namespace of its own, which goes with the running test. Needs root. */
export async function mountSmallDisk() {
  const inside = temporaryFolder();
  const holder = spawn('unshare', ['--mount', 'sh', '-c', MOUNT, 'disk', inside], { stdio: ['pipe', 'pipe', 2] });
  onTestFinished(() => void holder.kill('SIGKILL'));
  const [said] = await Promise.race([once(holder.stdout, 'data'), once(holder, 'close')]);
  expect(String(said)).toContain('mounted');
  const outside = `/proc/${holder.pid}/root${inside}`;
  const filler = join(outside, 'filler');

  return {
    /** The folder, as a command started behind `enter` finds it. */
    inside,
    /** The same folder, as this process finds it. */
    outside,
    enter: ['nsenter', `--mount=/proc/${holder.pid}/ns/mnt`],
    /** Takes every byte that is free just now. */
    fill() {
      const block = Buffer.alloc(2 ** 20);
      expect(() => {
        for (;;) appendFileSync(filler, block);
      }).toThrow('ENOSPC');
    },
    free: () => rmSync(filler),
  };
}
