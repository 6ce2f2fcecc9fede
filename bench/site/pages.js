const STYLE = `body { font: 15px/1.5 sans-serif; margin: 0 24px } nav a { margin-right: 16px } label { display: block; margin: 8px 0 }
  td, th { padding: 2px 12px; text-align: left; border-bottom: 1px solid #ddd }`;
const SECTIONS = ['Home', 'Catalogue', 'Customers', 'Reports', 'Settings', 'Help'];
const GOODS = ['Anchor', 'Buoy', 'Cleat', 'Compass', 'Fender', 'Halyard', 'Lantern', 'Rudder', 'Shackle', 'Winch'];
const TOWNS = ['Bergen', 'Cork', 'Genoa', 'Kiel', 'Porto', 'Split', 'Turku'];

const range = (count, from = 1) => Array.from({ length: count }, (_, index) => from + index);
const cells = (tag, values) => `<tr>${values.map((value) => `<${tag}>${value}</${tag}>`).join('')}</tr>`;
const table = (head, rows) =>
  `<table><thead>${cells('th', head)}</thead><tbody>${rows.map((row) => cells('td', row)).join('')}</tbody></table>`;

export const layout = (title, body) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
  <link rel="icon" href="data:,"><style>${STYLE}</style>
  <header><nav>${SECTIONS.map((name) => `<a href="/hello">${name}</a>`).join('')}</nav></header>
  <main><h1>${title}</h1>${body}</main><footer><p>Harbour Supplies. Prices include tax.</p></footer></html>`;

export const signInPage = () =>
  layout(
    'Welcome',
    `<form method="post" action="/shop"><label>Email <input name="email"></label>
    <label>Password <input name="password" type="password"></label><button>Sign in</button></form>`,
  );

function productTable(count) {
  const rows = range(count).map((id) => {
    const name = `${GOODS[id % 10]} ${1000 + id}`;
    const add = `<button aria-label="Add ${name}" data-id="${id}">Add</button>`;
    return [`<a href="/hello">${name}</a>`, TOWNS[id % 7], (id * 13) % 90, `$${(id * 37) % 400}.50`, add];
  });
  return table(['Product', 'Depot', 'Stock', 'Price', 'Order'], rows);
}

export const shopPage = () =>
  layout(
    'Products',
    `<label>Filter <input id="filter"></label><p role="status" id="note">The basket is empty.</p>
    <button id="review">Review basket</button><div id="basket"></div>${productTable(200)}<script>
    const post = (path) => fetch(path, { method: 'POST' }).then((response) => response.text());
    filter.oninput = () => {
      for (const row of document.querySelectorAll('tbody tr')) row.hidden = !row.textContent.includes(filter.value);
    };
    document.querySelector('tbody').onclick = async ({ target }) => {
      if (target.dataset.id) note.textContent = await post('/shop/add?id=' + target.dataset.id);
    };
    review.onclick = async () => {
      basket.innerHTML = '<p>' + (await post('/slow/basket')) + '</p><button>Confirm order</button>';
      basket.lastChild.onclick = async () => { basket.textContent = await post('/shop/order'); };
    };</script>`,
  );

export const hugePage = () => layout('Stock list', `<label>Filter <input></label>${productTable(5000)}`);

/** A page with no script: each button sends a form, whose answer leaves the page as it is. */
export function rowsPage(count) {
  const rows = range(count).map((id) => [
    `Order ${id}`,
    TOWNS[id % 7],
    `<button name="id" value="${id}">Ship</button>`,
  ]);
  return layout('Orders', `<form action="/rows/ship">${table(['Number', 'Depot', 'Action'], rows)}</form>`);
}

export const chatterPage = (count) =>
  layout(
    'Chatter',
    `<p id="state"></p><script>
    for (let n = 1; n <= ${count}; n++) console.log('line', n);
    state.textContent = 'All said';</script>`,
  );

const text = (name, value) => ({ role: 'textbox', name, value });
const choice = (name, options) => ({ role: 'combobox', name, value: options[2], options });
const tick = (role, name) => ({ role, name, value: 'true' });

export const FORM_FIELDS = [
  text('Company', 'Quay Traders'),
  text('Registration number', 'HRB 55012'),
  text('Contact email', 'office@example.com'),
  text('Telephone', '555 0134'),
  text('Street', '12 Dock Road'),
  text('Postcode', '24103'),
  choice('Home port', TOWNS),
  text('Vessel name', 'Morning Star'),
  text('Call sign', 'DK4471'),
  text('Length in metres', '24'),
  text('Draught in metres', '3'),
  choice('Hull', ['Wood', 'Steel', 'Aluminium', 'Composite']),
  text('Insurer', 'Mutual Marine'),
  text('Policy number', 'P-90817'),
  choice('Billing period', ['Weekly', 'Monthly', 'Quarterly', 'Yearly']),
  tick('radio', 'Pay by transfer'),
  tick('checkbox', 'Shore power'),
  tick('checkbox', 'Fresh water'),
  text('Remarks', 'Arrives on the evening tide.'),
  tick('checkbox', 'I accept the terms'),
];

function control({ role, name, options }) {
  if (options)
    return `<select name="${name}">${options.map((option) => `<option>${option}</option>`).join('')}</select>`;
  return role === 'textbox' ? `<input name="${name}">` : `<input name="${name}" type="${role}" value="true">`;
}

export function formPage() {
  const labels = FORM_FIELDS.map((field) => `<label>${field.name} ${control(field)}</label>`);
  return layout('Apply for a berth', `<form method="post">${labels.join('')}<button>Send application</button></form>`);
}

export const TICKETS = range(40).map((id) => ({ id, title: `${GOODS[id % 10]} missing in ${TOWNS[id % 7]}` }));

export const appPage = () =>
  layout(
    'Help desk',
    `<div id="view"></div><script>
    const api = (path, body) => fetch('/app/api/' + path, { method: body ? 'POST' : 'GET', body }).then((r) => r.json());
    async function draw() {
      const [, id] = location.hash.split('/');
      view.textContent = 'Loading';
      if (!id) {
        const item = (t) => '<li><a href="#/' + t.id + '">Ticket ' + (500 + t.id) + '</a> ' + t.title + '</li>';
        view.innerHTML = '<ul>' + (await api('tickets')).map(item).join('') + '</ul>';
        return;
      }
      view.innerHTML = '<h2>' + (await api('ticket?id=' + id)).title + '</h2><a href="#">All tickets</a> <button>Reply</button>';
      view.lastChild.onclick = () => {
        view.insertAdjacentHTML('beforeend', '<dialog><label>Message <textarea></textarea></label><button>Send and close</button></dialog>');
        const dialog = view.lastChild;
        dialog.showModal();
        dialog.lastChild.onclick = async () => {
          const { receipt } = await api('reply?id=' + id, dialog.querySelector('textarea').value);
          dialog.remove();
          view.insertAdjacentHTML('beforeend', '<p role="status">Closed with receipt ' + receipt + '</p>');
        };
      };
    }
    onhashchange = draw;
    draw();</script>`,
  );

export const INVOICE_PAGES = 4;
export const INVOICES_PER_PAGE = 25;

export function invoicesPage(page, amounts) {
  const ids = range(INVOICES_PER_PAGE, (page - 1) * INVOICES_PER_PAGE);
  const rows = ids.map((id) => [
    `INV-${page}${100 + id}`,
    TOWNS[id % 7],
    GOODS[id % 10],
    `2025-03-${10 + (id % 19)}`,
    `$${amounts[id]}.00`,
  ]);
  const onward =
    page < INVOICE_PAGES
      ? `<a href="/invoices?page=${page + 1}">Next page</a>`
      : '<form method="post"><label>Grand total <input name="total"></label><button>File report</button></form>';
  return layout(`Invoices, page ${page}`, table(['Invoice', 'Port', 'Goods', 'Date', 'Amount'], rows) + onward);
}

export const buttonsPage = () =>
  layout(
    'Buttons',
    `<button id="count">Count</button> <button id="load">Load quote</button><p role="status" id="note"></p><script>
    let clicks = 0;
    count.onclick = () => { note.textContent = 'Clicks: ' + ++clicks; };
    load.onclick = async () => { note.textContent = await (await fetch('/slow/quote')).text(); };</script>`,
  );

export const lampPage = () =>
  layout(
    'Lamp',
    `<div style="position: fixed; inset: calc(50% - 120px); background: #000"
    onmousedown="this.style.background = (this.lit = !this.lit) ? '#fff' : '#000'"></div>`,
  );
