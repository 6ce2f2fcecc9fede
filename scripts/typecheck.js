// The hub, the code that runs inside pages and the dashboard each have their own globals, and so their own project.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

for (const project of ['.', 'src/worker/walker', 'src/dashboard']) {
  if (!existsSync(`${project}/tsconfig.json`)) continue;
  const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', project], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
