// Prints the bytes that a Node process holds after a garbage collection. Takes the address of its inspector.
import { once } from 'node:events';
import { WebSocket } from 'ws';

const [{ webSocketDebuggerUrl }] = await (await fetch(`http://${process.argv[2]}/json`)).json();
const inspector = new WebSocket(webSocketDebuggerUrl);
await once(inspector, 'open');

async function ask(method, params) {
  inspector.send(JSON.stringify({ id: 1, method, params }));
  return JSON.parse((await once(inspector, 'message'))[0]).result;
}

await ask('HeapProfiler.collectGarbage');
const { result } = await ask('Runtime.evaluate', { expression: 'process.memoryUsage()', returnByValue: true });
console.log(JSON.stringify({ held: result.value.heapUsed + result.value.external, resident: result.value.rss }));
inspector.close();
