// Runs inside the sandbox: relays each port that has a socket in the given folder, and then runs the command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [sockets, program, ...args] = process.argv.slice(2);
for (const port of readdirSync(sockets)) {
  const relay = createServer((client) => pipeline(client, connect(join(sockets, port)), client, () => {}));
  await once(relay.listen(Number(port), '127.0.0.1'), 'listening');
}
const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);
