import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

// systemd's exit status when it cannot put a process into its cgroup.
const EXIT_CGROUP = 219;

test('on cgroup v2, the unit restarts while a sandbox runs, and the sandbox gets its limits back', async ({ skip }) => {
  skip(process.arch !== 'x64', 'the virtual machine is amd64');
  const [rig, guest] = ['rigs/vm-run.sh', 'cgroups/guest'].map((path) => join(PACKAGE_ROOT, 'test', path));
  const { stdout } = await promisify(execFile)(rig, [guest]);
  const [, pid] = /start: .*pid=(\d+)/.exec(stdout) ?? [];
  const well = `status=0 pid=${pid} limits=${300 * 2 ** 20} 0 50000 100000 33`;
  expect(stdout.match(/[\w-]+: status=.*/g), stdout).toEqual([
    `start: ${well}`,
    `restart: ${well}`,
    `crash: ${well}`,
    expect.stringContaining(`without-ExecStopPost: status=${EXIT_CGROUP} `),
  ]);
});
