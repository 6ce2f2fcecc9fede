// The worker with V8's coverage on; see worker-coverage.ts.
import { readFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';

const inspector = new Session();
inspector.connect();
await inspector.post('Profiler.enable');
await inspector.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

await import('../../src/worker/main.ts');

const bundles = new URL('.', import.meta.url).href;
const { paths } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
createServer(async (socket) => {
  socket.on('error', () => {});
  const { result } = await inspector.post('Profiler.takePreciseCoverage');
  const own = result.filter(({ url }) => url.startsWith(bundles));
  socket.end(JSON.stringify({ result: own.map((script) => ({ ...script, url: script.url.slice(bundles.length) })) }));
}).listen(join(paths.sockets, 'coverage'));
