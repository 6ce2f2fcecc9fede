import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { run } from './project.js';

const NOBODY = 65_534;

async function confirm(question) {
  if (!process.stdin.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  prompt.on('SIGINT', () => process.exit(130));
  const closed = new Promise((resolve) => prompt.on('close', () => resolve('no')));
  const answer = await Promise.race([prompt.question(`${question} [Y/n] `).catch(() => 'no'), closed]);
  prompt.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

/** What set-up needs to know about a machine, and to do on it. Tests give a stand-in root folder and programs. */
export function machineAt(rootFolder = '/', env = process.env) {
  const isRoot = process.getuid?.() === 0;
  const exists = (path) => existsSync(join(rootFolder, path));
  return {
    platform: process.platform,
    isRoot,
    exists,
    /** Empty if there is no such file. */
    read: (path) => (exists(path) ? readFileSync(join(rootFolder, path), 'latin1') : ''),
    has: (program) => (env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program))),
    output: (program, args) => spawnSync(program, args, { env, encoding: 'utf8' }).stdout ?? '',
    /** Root is exempt from limits that its sandboxes are not, so it tries as another user. */
    worksUnprivileged(path, args) {
      const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
      return spawnSync(join(rootFolder, path), args, { env, cwd: '/', ...user }).status === 0;
    },
    confirm,
    run: (program, args) => run(program, args, { env }),
    say: (text) => console.error(text),
  };
}

/** Runs a script as root if the person agrees, and else says how to. With no question, it runs unasked. */
export async function runAsRoot(machine, question, script, args = []) {
  const [program, ...rest] = [...(machine.isRoot ? [] : ['sudo']), 'sh', script, ...args];
  const done =
    (machine.isRoot || machine.has('sudo')) &&
    (!question || (await machine.confirm(question))) &&
    machine.run(program, rest);
  if (!done) machine.say(`That was not done. As root, run:\n  ${[`sh '${script}'`, ...args].join(' ')}`);
  return done;
}
