import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';

/** Listens on a free loopback port. `close` also ends open connections. */
export async function listen(server) {
  const sockets = new Set();
  let connections = 0;
  server.on('connection', (socket) => {
    connections += 1;
    sockets.add(socket.on('error', () => {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    connections: () => connections,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

// Whatever host is asked for, these proxies connect to that port on loopback.
function join(client, port, greeting) {
  const server = connect(port, '127.0.0.1', () => {
    client.write(greeting);
    client.pipe(server).pipe(client);
  });
  server.on('error', () => client.destroy());
  client.on('close', () => server.destroy());
}

/** An HTTP proxy that wants `login` (`user:password`), if given, and records what it is asked for. */
export async function startHttpProxy({ login, tls } = {}) {
  const asked = [];
  const admits = ({ headers }) => !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('request', (incoming, outgoing) => {
    if (!admits(incoming)) return outgoing.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
    asked.push(`${incoming.method} ${incoming.url}`);
    const { port, pathname, search } = new URL(incoming.url);
    const { 'proxy-authorization': _, ...headers } = incoming.headers;
    const onward = request({ host: '127.0.0.1', port, path: pathname + search, method: incoming.method, headers });
    onward.on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  server.on('connect', (incoming, client) => {
    if (!admits(incoming)) return client.end('HTTP/1.1 407 Login\r\n\r\n');
    asked.push(`CONNECT ${incoming.url}`);
    join(client, Number(incoming.url.split(':').at(-1)), 'HTTP/1.1 200 OK\r\n\r\n');
  });
  return { ...(await listen(server)), asked };
}

export async function startSocksProxy({ login }) {
  const asked = [];
  const server = createTcpServer(async (client) => {
    const next = () => new Promise((resolve) => client.once('data', resolve));
    await next();
    client.write(Buffer.from([5, 2]));
    const auth = await next();
    if (`${auth.subarray(2, 2 + auth[1])}:${auth.subarray(3 + auth[1])}` !== login) {
      return client.end(Buffer.from([1, 1]));
    }
    client.write(Buffer.from([1, 0]));
    const target = await next();
    const port = target.readUInt16BE(target.length - 2);
    asked.push(`${target[3] === 3 ? target.subarray(5, -2) : target.subarray(4, -2).join('.')}:${port}`);
    join(client, port, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  });
  return { ...(await listen(server)), asked };
}
