import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * A site on loopback. `pages` maps a path to HTML, or to `(request, response, url) => void | HTML`.
 * More can be added later with `site.page(html)`, which returns the new page's address.
 */
export async function startSite(pages = {}, { host = '127.0.0.1' } = {}) {
  const routes = new Map(Object.entries(pages));
  const requests = [];
  const sockets = new Set();
  let connections = 0;

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    requests.push(`${request.method} ${request.url}`);
    const page = routes.get(url.pathname);
    if (page === undefined) return void response.writeHead(url.pathname === '/favicon.ico' ? 204 : 404).end();
    const html = typeof page === 'function' ? await page(request, response, url) : page;
    if (typeof html !== 'string') return;
    if (!response.headersSent) response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(/^\s*<!doctype/i.test(html) ? html : `<!doctype html>${html}`);
  });
  server.on('connection', (socket) => {
    connections += 1;
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, host), 'listening');
  const { port } = server.address();
  const origin = `http://${host}:${port}`;

  return {
    server,
    port,
    origin,
    /** The egress rules that reach it: by its address, and as `localhost`, which is another site to a browser. */
    rules: [`${host}:${port}`, `localhost:${port}`],
    requests,
    connections: () => connections,
    url: (path = '/') => `${origin}${path}`,
    page(content, path = `/page-${routes.size}`) {
      routes.set(path, content);
      return `${origin}${path}`;
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
