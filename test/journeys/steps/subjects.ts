// Pages for the mutation test, each with a way of its own to make controls look alike.
const ORDERS = [
  ['1042', 'Alice Berg', 'Open', '$35.00'],
  ['1043', 'Alice Berg', 'Open', '$120.50'],
  ['104', 'Chen Wu', 'Shipped', '$35.00'],
  ['2042', 'Dara Okafor', 'Open', '$9.99'],
  ['2043', 'Chen Wu', 'Shipped', '$14.00'],
];

const orders = `<h1>Orders</h1>
<nav><ul><li><a href="/orders">Orders</a></li><li><a href="/customers">Customers</a></li></ul></nav>
<table class="orders"><thead><tr><th>Pick</th><th>Order</th><th>Customer</th><th>State</th><th>Total</th><th>Actions</th></tr></thead>
<tbody>${ORDERS.map(
  ([number, customer, state, total], index) => `<tr id="row-${index}"><td><input type="checkbox"></td>
  <td><a href="/orders/${number}">Order ${number}</a></td><td>${customer}</td><td>${state}</td><td>${total}</td>
  <td><button class="btn" id="cancel-${index}">Cancel</button> <button class="btn">Delete</button></td></tr>`,
).join('')}</tbody></table>
<section><h2>Export</h2><button>Download report</button> <button>Download reports of last year</button></section>`;

const cards = `<h1>Shop</h1><div class="grid">${['Kettle', 'Kettle XL', 'Teapot', 'Blue mug', 'Red mug']
  .map(
    (
      name,
      index,
    ) => `<div class="card" data-card><div class="title">${name}</div><div class="price">$${index + 9}.00</div>
    <div class="bar"><button class="add">Add to cart</button><button aria-label="Save for later">♡</button></div></div>`,
  )
  .join('')}</div>
<section><h2>To do</h2><ul>${['Buy milk', 'Buy milk and eggs', 'Call Ann']
  .map((task) => `<li><input type="checkbox"> <span>${task}</span> <button>Delete</button></li>`)
  .join('')}</ul></section>`;

const address = (kind) => `<fieldset><legend>${kind} address</legend>
  <p><label for="${kind}-street">Street</label> <input id="${kind}-street"></p>
  <p><label for="${kind}-city">City</label> <input id="${kind}-city"></p>
  <p><label>Country <select><option>Finland</option><option>Kenya</option></select></label></p></fieldset>`;

const forms = `<h1>Account</h1>
<section><h2>Checkout</h2><form>${address('Billing')}${address('Shipping')}
  <div><span>Coupon</span> <input></div><div><span>Gift message</span> <input></div>
  <p><label><input type="radio" name="speed"> Standard</label> <label><input type="radio" name="speed"> Express</label></p>
  <button type="button">Save draft</button> <button data-testid="place">Place order</button></form></section>
<section><h2>Profile</h2><form><p><label>Name <input name="name"></label></p><button>Save</button></form></section>
<section><h2>Alerts</h2><form><p><label>Email <input name="email"></label></p><button>Save</button></form></section>`;

export const OWN_PAGES = { orders, cards, forms };
