import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDokuWiki } from '../../test/harness/dokuwiki.ts';
import { freePort } from '../../test/harness/ports.ts';
import { nodeRedOn } from './node-red.js';
import {
  appPage,
  buttonsPage,
  chatterPage,
  formPage,
  hugePage,
  INVOICE_PAGES,
  INVOICES_PER_PAGE,
  invoicesPage,
  lampPage,
  layout,
  rowsPage,
  shopPage,
  signInPage,
  TICKETS,
} from './pages.js';

export const ACCOUNT = { user: 'tester', email: 'tester@example.com', password: 'c0rrect-horse' };
const SLOW_MS = 300;
const newCode = () => String(randomInt(100_000, 1_000_000));

/** What the site has seen of one run. Its codes and amounts are new each time, so they can only be read off the page. */
const newRun = () => ({
  code: newCode(),
  amounts: Array.from({ length: INVOICE_PAGES * INVOICES_PER_PAGE }, () => randomInt(100, 1000)),
  attachment: `chart${newCode()}.zip`,
  basket: [],
  replies: {},
  serverMs: 0,
});

const fieldsOf = (body) => Object.fromEntries(new URLSearchParams(body));
const HUGE_PAGE = hugePage();

const ROUTES = {
  'GET /hello': () => layout('Hello', '<button>Begin</button>'),
  'GET /huge': () => HUGE_PAGE,
  'GET /rows': ({ query }) => rowsPage(Number(query.count)),
  'GET /rows/ship': ({ run, query }) => void run.basket.push(query.id),
  'GET /chatter': ({ query }) => chatterPage(Number(query.count)),
  'GET /buttons': buttonsPage,
  'GET /lamp': lampPage,
  'GET /slow/quote': ({ run }) => `Quote ${run.code}`,
  'GET /shop': signInPage,
  'POST /shop'({ run, body }) {
    const { email, password } = fieldsOf(body);
    run.signedIn = email === ACCOUNT.email && password === ACCOUNT.password;
    return run.signedIn ? shopPage() : signInPage();
  },
  'POST /shop/add': ({ run, query }) => `${run.basket.push(query.id)} in the basket.`,
  'POST /slow/basket': ({ run }) => `${run.basket.length} to be delivered on Friday.`,
  'POST /shop/order'({ run }) {
    run.ordered = run.basket.join();
    return `Order code ${run.code}`;
  },
  'GET /form': formPage,
  'POST /form'({ run, body }) {
    run.form = fieldsOf(body);
    return layout('Thank you', `<p>Application number ${run.code}</p>`);
  },
  'GET /app': appPage,
  'GET /app/api/tickets': () => JSON.stringify(TICKETS),
  'GET /app/api/ticket': ({ query }) => JSON.stringify(TICKETS[query.id - 1]),
  'POST /app/api/reply'({ run, query, body }) {
    run.replies[query.id] = body;
    return JSON.stringify({ receipt: `${query.id} ${run.code}` });
  },
  'GET /invoices': ({ run, query }) => invoicesPage(Number(query.page ?? 1), run.amounts),
  'POST /invoices'({ run, body }) {
    run.total = Number(fieldsOf(body).total);
    return layout('Filed', `<p>Report number ${run.code}</p>`);
  },
};

/** The benchmark's pages and, behind the same address, a real DokuWiki. Node-RED has an address of its own. */
export async function startSite() {
  const wiki = await startDokuWiki(ACCOUNT);
  const inWiki = (path) => join(wiki.dataFolder, path);
  let run = newRun();
  const writeTides = () =>
    writeFileSync(
      inWiki('pages/tides.txt'),
      `====== Tides ======\nThe zeppelinmast has gate code ${run.code}. See {{:${run.attachment}}}.\n`,
    );
  writeTides();
  const visit = async (path) => (await fetch(wiki.url(path))).text();
  await visit('/lib/exe/taskrunner.php?id=tides');
  // The wiki compiles its styles and scripts on first use, which must not fall to the first contender.
  for (const [path] of (await visit('/doku.php')).matchAll(/\/lib\/exe\/\w+\.php[^"]*/g)) {
    await visit(path.replaceAll('&amp;', '&'));
  }

  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const { pathname, searchParams } = new URL(request.url, 'http://site');
    const route = ROUTES[`${method} ${pathname}`];
    const [current, start] = [run, performance.now()];
    // Only what every contender must wait for is the site's own time: its pages and their data, not images.
    if (route || pathname === '/doku.php') {
      response.on('finish', () => {
        current.serverMs += performance.now() - start;
      });
    }
    if (!route) {
      const onward = forward(wiki.url(request.url), { method, headers }, (answer) => {
        if (pathname === '/lib/exe/fetch.php' && searchParams.get('media') === current.attachment) {
          response.on('finish', () => {
            current.downloaded ||= answer.statusCode === 200;
          });
        }
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      });
      return request.pipe(onward.on('error', () => response.destroy()));
    }
    const body = await text(request);
    if (pathname.startsWith('/slow/')) await sleep(SLOW_MS);
    const page = route({ run, body, query: Object.fromEntries(searchParams) });
    response.writeHead(page ? 200 : 204, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' });
    response.end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;

  const nodeRedPort = await freePort();
  const nodeRed = nodeRedOn(nodeRedPort);

  return {
    hosts: [host, `127.0.0.1:${nodeRedPort}`],
    nodeRed,
    url: (path) => `http://${host}${path}`,
    wikiFile: (path) => (existsSync(inWiki(path)) ? readFileSync(inWiki(path)) : undefined),
    beginRun() {
      run = newRun();
      return run;
    },
    async beginTask(task) {
      run = newRun();
      if (task === 'flows') await nodeRed.reset(run.code);
      return run;
    },
    /** Gives the name of a page to write, and a file to upload. Every run meets an empty media folder. */
    prepareWiki() {
      writeTides();
      for (const name of readdirSync(inWiki('media'))) rmSync(inWiki(`media/${name}`));
      return { page: `note${newCode()}`, file: { name: run.attachment, bytes: randomBytes(60_000) } };
    },
    async close() {
      server.close();
      server.closeAllConnections();
      await Promise.all([wiki.close(), nodeRed.close()]);
    },
  };
}
