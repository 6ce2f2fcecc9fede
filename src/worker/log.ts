import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { shorten } from '../base/text.ts';
import type { Masker } from './masking.ts';

export interface WorkerLog {
  write(source: string, message: string): void;
  /** Copies a child's output into the log. Returns a way to read its last lines, for saying why it failed. */
  copy(source: string, output: Readable | null): () => string;
}

// Chromium and the display say these in every sandbox, and none is a fault.
const NOISE =
  /dbus|gcm\/engine|_XSERVTransmkdir|mieq: warning|TigerVNC|Cannot load default config file|X server release|^\s*$/i;
const LINES_PER_MINUTE = 600;

/** The worker's stderr, which the runtime keeps for `wheelhouse browser logs`. */
export function createWorkerLog(masker: Masker): WorkerLog {
  // On a full disk, lose the log lines and not the browser.
  process.stderr.on('error', () => undefined);
  let linesLeft = LINES_PER_MINUTE;
  setInterval(() => {
    linesLeft = LINES_PER_MINUTE;
  }, 60_000).unref();

  function write(source: string, message: string): void {
    process.stderr.write(`${new Date().toISOString()} ${source}: ${shorten(masker.mask(message), 2000)}\n`);
  }

  return {
    write,
    copy(source, output) {
      let last: string[] = [];
      if (output) {
        createInterface({ input: output }).on('line', (line) => {
          if (NOISE.test(line)) return;
          last = [...last.slice(-2), shorten(line.trim(), 400)];
          // A page can make Chromium write without end.
          if (linesLeft-- > 0) write(source, line);
        });
      }
      return () => last.join(' ');
    },
  };
}
