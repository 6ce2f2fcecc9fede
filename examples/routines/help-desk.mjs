// A help desk to try routines on. It keeps its tickets in memory. See docs/routines.md.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const port = Number(process.argv[2] ?? 3000);
const tickets = [];

const escaped = (words) => words.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const FORM = `<h1>New ticket</h1>
<form method="post" action="/tickets">
  <p><label>Subject <input name="subject"></label>
  <p><label>Priority <select name="priority"><option>Low<option>Normal<option>High</select></label>
  <p><button>File the ticket</button>
</form>`;

createServer(async (request, response) => {
  const show = (html) =>
    response
      .writeHead(200, { 'content-type': 'text/html; charset=utf-8' })
      .end(`<!doctype html><title>Help desk</title>${html}`);

  if (request.method === 'POST') {
    const subject = new URLSearchParams(await text(request)).get('subject')?.trim();
    if (!subject) return show(`<p role="alert">The subject is required.</p>${FORM}`);
    console.log(`Ticket ${tickets.push(subject)}: ${JSON.stringify(subject)}`);
    return response.writeHead(303, { location: `/tickets/${tickets.length}` }).end();
  }
  const number = Number(/^\/tickets\/(\d+)$/.exec(request.url)?.[1]);
  const subject = tickets[number - 1];
  show(subject ? `<h1>Ticket ${number}</h1><p>Filed: ${escaped(subject)}` : FORM);
}).listen(port, '127.0.0.1', () => console.log(`The help desk is at http://localhost:${port}/`));
