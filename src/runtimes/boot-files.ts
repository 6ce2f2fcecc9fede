import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkerSpec } from '../protocol/launch.ts';
import { chromiumPolicy } from './chromium-policy.ts';

/** Fills the folder that a sandbox may only read. `uid` is its user as it sees itself, whom openbox looks up. */
export function writeBootFiles(folder: string, spec: WorkerSpec, uid: number): void {
  mkdirSync(join(folder, 'policy'), { recursive: true, mode: 0o700 });
  const files = {
    'spec.json': JSON.stringify(spec),
    'policy/wheelhouse.json': JSON.stringify(chromiumPolicy(spec.caCertificates)),
    passwd: `browser:x:${uid}:${uid}::/tmp:/bin/false\n`,
  };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), content);
    chmodSync(join(folder, name), 0o644);
  }
  for (const path of [folder, join(folder, 'policy')]) chmodSync(path, 0o755);
}
