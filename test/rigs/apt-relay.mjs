// Package installs for an image's RUN steps. The engine's network has no way out, so apt's requests
// travel over a unix socket. Only GETs of the Debian archives that this machine's apt uses are passed on.
//   outside: node apt-relay.mjs out SOCKET      inside: node apt-relay.mjs in SOCKET
import { execFileSync } from 'node:child_process';
import http from 'node:http';
import net from 'node:net';
import { pipeline } from 'node:stream';

const [side, socket] = process.argv.slice(2);
const ignore = () => {};

if (side === 'in') {
  net.createServer((client) => pipeline(client, net.connect(socket), client, ignore)).listen(23142, '172.30.0.1');
} else {
  const archives = execFileSync('apt-get', ['indextargets', '--format', '$(REPO_URI)', 'Origin: Debian'], {
    encoding: 'utf8',
  })
    .split('\n')
    .filter((uri) => uri.startsWith('http://'));
  http
    .createServer((request, response) => {
      if (request.method !== 'GET' || !archives.some((uri) => request.url.startsWith(uri)))
        return response.writeHead(403).end();
      http
        .get(request.url, { headers: request.headers }, (upstream) =>
          pipeline(upstream, response.writeHead(upstream.statusCode, upstream.headers), ignore),
        )
        .on('error', () => response.destroy());
    })
    .listen(socket);
}
