import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from '../harness/temporary.ts';

export const SUITE_FOLDER = import.meta.dirname;
const MODULES = join(SUITE_FOLDER, 'node_modules');
const NODE_PREFIX = dirname(dirname(realpathSync(process.execPath)));

const PROGRAMS = {
  // Its install script, which is not run here, would put this file in place.
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: '.bin/codex',
  gemini: '.bin/gemini',
};

/**
 * A user's computer with the clients installed and no Wheelhouse: an empty home, none of this machine's settings, and
 * a network namespace in which only these loopback `ports` lead anywhere.
 */
export async function startComputer(ports) {
  const folder = temporaryFolder();
  const [home, bin, sockets] = ['home', 'bin', 'sockets'].map((name) => join(folder, name));
  for (const path of [home, bin, sockets]) mkdirSync(path);
  for (const [name, path] of Object.entries(PROGRAMS)) symlinkSync(join(MODULES, path), join(bin, name));
  const received = new Map(ports.map((port) => [port, []]));
  for (const port of ports) {
    const relay = createServer((client) => {
      const server = connect(port, '127.0.0.1').on('data', (bytes) => received.get(port).push(bytes));
      pipeline(client, server, client, () => {});
    });
    await once(relay.listen(join(sockets, String(port))), 'listening');
    onTestFinished(() => void relay.close());
  }

  const readable = ['/usr', '/bin', '/lib', '/lib64', '/etc/alternatives', '/etc/passwd', NODE_PREFIX, SUITE_FOLDER];
  /** The command, arguments and environment that run `command` there. */
  const inside = (command, { env = {}, cwd = home } = {}) => ({
    command: 'bwrap',
    args: [
      ...['--unshare-all', '--die-with-parent', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
      ...readable.flatMap((path) => ['--ro-bind-try', path, path]),
      ...['--bind', folder, folder, '--chdir', cwd],
      ...['node', join(SUITE_FOLDER, 'launcher.mjs'), sockets, ...command],
    ],
    env: { HOME: home, PATH: `${bin}:${NODE_PREFIX}/bin:/usr/bin:/bin`, NO_COLOR: '1', ...env },
  });

  return {
    inside,
    receivedFrom: (port) => Buffer.concat(received.get(port)).toString(),
    write(path, content) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), content, { flag: 'a' });
    },
    /** Runs a shell line that must succeed, and gives its output. */
    async run(line, variables) {
      const { command, args, env } = inside(['sh', '-c', line], { env: variables });
      const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
      onTestFinished(() => void child.kill('SIGKILL'));
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      if (code !== 0) throw new Error(`${line} ended with ${code}:\n${stdout}\n${stderr}`);
      return stdout + stderr;
    },
  };
}
