import { text } from 'node:stream/consumers';
import { startSite } from '../../harness/site.ts';

const escaped = (value) => value.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const fieldsOf = async (request) => Object.fromEntries(new URLSearchParams(await text(request)));
const redirect = (response, location) => void response.writeHead(303, { location }).end();

/** A help desk that counts what it is sent. `desk.state` changes how it behaves. */
export async function startDesk() {
  const state = {};
  const reset = () =>
    Object.assign(state, {
      tickets: [],
      cancelled: [],
      logins: [],
      signedIn: true,
      button: 'Create ticket',
      onPost: undefined,
    });
  reset();

  const form = (
    error = '',
  ) => `<title>New ticket</title><h1>New ticket</h1>${error && `<p role="alert" class="error">${error}</p>`}
    <form method="post" action="/new"><label>Subject <input name="subject"></label>
    <label>Priority <select name="priority"><option>Low<option>High<option>Urgent</select></label>
    <button>${state.button}</button></form>`;

  const site = await startSite({
    async '/new'(request, response) {
      if (!state.signedIn) return redirect(response, '/login');
      if (request.method === 'GET') return form();
      const ticket = await fieldsOf(request);
      if (ticket.subject.startsWith('bad')) return form('Subject is invalid');
      const number = state.tickets.push(ticket);
      await state.onPost?.(number);
      site.page(`<h1>Filed</h1><p id="receipt">Ticket ${number}: ${escaped(ticket.subject)}</p>`, `/tickets/${number}`);
      return redirect(response, `/tickets/${number}`);
    },
    async '/login'(request, response) {
      if (request.method === 'GET') {
        return `<form method="post"><label>User <input name="user"></label>
          <label>Password <input type="password" name="password"></label><button>Sign in</button></form>`;
      }
      state.logins.push(await fieldsOf(request));
      state.signedIn = true;
      return redirect(response, '/home');
    },
    '/home': '<h1>Home</h1>',
    '/orders': () =>
      `<table><tr><th>Order<th>Customer<th></tr>${[1041, 1042, 1043]
        .map(
          (id, index) => `<tr><td>Order ${id}<td>${['Ada', 'Bo', 'Cy'][index]}<td>
          <button onclick="if (confirm('Cancel order ${id}?')) fetch('/cancel?id=${id}', { method: 'POST' })">Cancel</button>`,
        )
        .join('')}</table><a href="/reports" target="_blank">Reports</a>`,
    '/cancel': (_request, _response, url) => String(state.cancelled.push(url.searchParams.get('id'))),
    '/reports': '<a href="/report.csv">Get the report</a>',
    '/report.csv'(_request, response) {
      response
        .writeHead(200, { 'content-disposition': 'attachment; filename="report.csv"' })
        .end(state.cancelled.join());
    },
  });
  return { ...site, state, reset, subjects: () => state.tickets.map(({ subject }) => subject) };
}

/** Files one ticket by hand, and saves that as a routine. */
export async function teachTicket(agent, desk, name = 'file_ticket') {
  await agent.ok('browser_navigate', { url: desk.url('/new') });
  const fields = [
    { target: '[name=subject]', value: 'Printer jam' },
    { target: '[name=priority]', value: 'High' },
  ];
  await agent.ok('browser_fill_form', { fields });
  await agent.ok('browser_click', { target: 'button' });
  await agent.ok('browser_read', { target: '#receipt' });
  const saved = await agent.ok('browser_routine', {
    action: 'save',
    name,
    params: { subject: 'Printer jam', priority: 'High' },
  });
  desk.reset();
  return saved;
}

export const runIdIn = (reply) => /run_\w{12}/.exec(reply)[0];
