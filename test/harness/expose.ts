import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { tmpdir } from 'node:os';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { WHEELHOUSE } from './served-hub.ts';

/** The real `wheelhouse expose`, until the running test ends. */
export function startExpose({ url, token }, args, env = {}) {
  const [node, script] = WHEELHOUSE;
  const child = spawn(node, [script, 'expose', ...args.map(String)], {
    cwd: tmpdir(),
    env: { PATH: process.env.PATH, ...(url && { WHEELHOUSE_URL: url, WHEELHOUSE_TOKEN: token }), ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  const ended = once(child, 'close').then(([code]) => ({ code, output }));
  const stop = (signal = 'SIGINT') => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => stop('SIGKILL'));
  return {
    ended,
    stop,
    pid: child.pid,
    output: () => output,
    /** Resolves once it has connected that many times. */
    async connected(times = 1) {
      await expect.poll(() => output).toMatch(new RegExp(`(can now open[^]*){${times}}`));
      return this;
    },
  };
}

/**
 * An app on loopback, until the running test ends. It answers with its name and the host that was asked for, and echoes
 * WebSocket messages. `paths` maps a path to a handler of its own.
 */
export async function startApp(name, { host = '127.0.0.1', port = 0, tls = undefined, paths = {} } = {}) {
  const requests = [];
  const server = (tls ? createSecureServer(tls) : createServer()).on('request', (request, response) => {
    if (request.url === '/favicon.ico') return void response.writeHead(204).end();
    requests.push(`${request.method} ${request.url}`);
    if (paths[request.url]) return void paths[request.url](request, response);
    response.writeHead(200, { 'content-type': 'text/html', 'access-control-allow-origin': '*' });
    response.end(`<!doctype html><h1>${name} as ${request.headers.host}</h1>`);
  });
  const webSockets = new WebSocketServer({ server }).on('connection', (socket, request) => {
    requests.push(`WS ${request.url}`);
    socket.on('error', () => {}).on('message', (text) => socket.send(`${name} heard ${text}`));
  });
  await once(server.listen(port, host), 'listening');
  function close() {
    for (const socket of webSockets.clients) socket.terminate();
    server.close();
    server.closeAllConnections();
  }
  onTestFinished(close);
  return { port: server.address().port, requests, close, openWebSockets: () => webSockets.clients.size };
}

/** A function for `browser_evaluate`. The socket stays open. */
export const echoOver = (address) => `() => new Promise((resolve) => {
  const socket = (window.socket = new WebSocket(${JSON.stringify(address)}));
  socket.onopen = () => socket.send('hello');
  socket.onmessage = ({ data }) => resolve(data);
  socket.onclose = () => resolve('no socket');
})`;
