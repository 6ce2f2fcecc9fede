import { text } from 'node:stream/consumers';
import { startSite } from '../../harness/site.ts';

const FORM =
  '<title>New ticket</title><form method="post" action="/tickets"><label>Subject <input name="subject" autofocus></label> <button>Send</button></form>';

/** A site that files tickets, and refuses the subject "spam". `filed` has their subjects. */
export async function startTickets() {
  const filed = [];
  let held = Promise.resolve();
  const site = await startSite({
    '/new': () => held.then(() => FORM),
    async '/tickets'(request) {
      const subject = new URLSearchParams(await text(request)).get('subject');
      if (subject === 'spam') return `<p role="alert" class="error">Error: That is spam.</p>${FORM}`;
      filed.push(subject);
      return `<h1>Filed ${subject.replaceAll('<', '&lt;')}</h1><a href="/receipt">Receipt</a>`;
    },
    '/receipt': (_, response) =>
      void response.writeHead(200, { 'content-disposition': 'attachment; filename=receipt.txt' }).end('Thank you'),
  });

  /** The form does not load until the returned function is called. */
  function hold() {
    let release;
    held = new Promise((resolve) => {
      release = resolve;
    });
    return release;
  }
  return { ...site, filed, hold };
}

/** As a person would write it by hand. */
export const ticketYaml = (site) => `version: 1
name: file_ticket
description: Files a ticket and fetches its receipt
params:
  subject: { default: Printer jam }
steps:
  - { action: navigate, value: "${site.url('/new')}", result: { navigated: true } }
  - { action: type, locator: { role: textbox, name: Subject }, value: "{{subject}}" }
  - { action: click, locator: { role: button, name: Send }, result: { navigated: true } }
  - { action: read_text, locator: { role: heading } }
  - { action: click, locator: { role: link, name: Receipt }, result: { downloads: [receipt.txt] } }
`;
