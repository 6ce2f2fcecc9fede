// Rebuilds whenever src/ changes. With arguments, as in `npm run dev -- serve`, it also runs that wheelhouse command,
// and restarts it after each good build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const command = process.argv.slice(2);
const node = (script, args = []) => spawn(process.execPath, [join(root, script), ...args], { stdio: 'inherit' });

let running;
let queue = Promise.resolve();
let debounce;
let watchers = [];

async function stopCommand(signal) {
  if (running?.kill(signal)) await once(running, 'exit');
}

// Folder by folder: Node 20's recursive watch loses a file once an editor has saved it by renaming.
function watchSource() {
  const source = join(root, 'src');
  const folders = readdirSync(source, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name));
  const old = watchers;
  watchers = [source, ...folders].map((folder) => watch(folder, onChange));
  for (const watcher of old) watcher.close();
}

async function rebuild(script) {
  watchSource();
  const [code] = await once(node(script), 'exit');
  console.error(`${code === 0 ? 'Built' : 'The build failed'}. Watching src/ for changes.`);
  if (code !== 0 || command.length === 0) return;
  // SIGTERM leaves a hub's browsers running for the next one.
  await stopCommand('SIGTERM');
  running = node('bin/wheelhouse.js', command);
}

function enqueue(script) {
  queue = queue.then(() => rebuild(script)).catch((error) => console.error(error.message));
}

function onChange(_, name) {
  if (/\.test\.tsx?$/.test(name ?? '')) return;
  clearTimeout(debounce);
  debounce = setTimeout(enqueue, 100, 'scripts/build.js');
}

process.once('SIGTERM', () => stopCommand('SIGINT').then(() => process.exit(0)));
enqueue('scripts/setup.js');
