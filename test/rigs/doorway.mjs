// Runs in a rig's network, and joins its ports to unix sockets, which the machine outside can use.
//   node doorway.mjs IN_SOCKET PORT OUT_SOCKET HOST:PORT
// IN_SOCKET leads to the rig's loopback PORT; the rig's HOST:PORT leads to OUT_SOCKET. It ends when its stdin does.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [inSocket, port, outSocket, address] = process.argv.slice(2);
const [outHost, outPort] = address.split(':');
const leadingTo = (...target) => createServer((client) => pipeline(client, connect(...target), client, () => {}));

await once(leadingTo(Number(port), '127.0.0.1').listen(inSocket), 'listening');
await once(leadingTo(outSocket).listen(Number(outPort), outHost), 'listening');
console.log('ready');
process.stdin.on('end', () => process.exit()).resume();
