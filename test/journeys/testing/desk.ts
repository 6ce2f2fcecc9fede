import { text } from 'node:stream/consumers';
import { startSite } from '../../harness/site.ts';

/** Were it code, the exported test would not parse, or would exit. */
export const HOSTILE = `It's \`\${process.exit(3)}\` \\ "*/ <b>`;

const escaped = (words) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const orderRow = (order, day) =>
  `<tr><td>Order ${order}</td><td>${day} May</td>${['Boxes', 'Crates'].map((kind) => `<td><input onchange="log('${kind} ${order} ' + this.value)"></td>`).join('')}<td><button onclick="confirm('Cancel it?') && confirm('Sure?') && log('cancel ${order}')">Cancel</button></td></tr>`;
const card = (name) =>
  `<div class="card"><h3>${name}</h3><p>In stock</p><button onclick="log('buy ${name}')">Buy</button></div>`;
const task = (name) => `<li>${name}<button onclick="log('done ${name}')">Done</button></li>`;

// Synchronous, so that the site's list of events is in order.
const LOG = `<script>function log(event) { const x = new XMLHttpRequest(); x.open('POST', '/log', false); x.send(event); }</script>`;

const FORM = `${LOG}<title>New ticket</title>
<style>.required::after { content: '*' } .switch input { position: absolute; opacity: 0; width: 1px; height: 1px }
.switch span { position: relative; display: inline-block; width: 40px; height: 20px; background: gray }</style>
<h1>New ticket</h1>
<form method="post" action="/tickets">
  <p><label class="required" for="a1">Subject</label><input id="a1" name="subject">
  <p><label class="required" for="a2">Password</label><input id="a2" type="password" name="password">
  <p><label class="required" for="a3">Password again</label><input id="a3" type="password" name="again">
  <p><input placeholder="Code" autocomplete="one-time-code" onchange="log('code ' + this.value)">
  <p><label>Priority <select name="priority"><option value="1">Low<option value="2">High</select></label>
  <p><label>Notes <textarea name="notes">The old printer</textarea></label>
  <p><label><input type="checkbox" name="urgent"> Urgent</label>
  <label><input type="checkbox" name="quiet" hidden> Quiet</label>
  <label class="switch"><input type="checkbox" name="copy"><span></span> Send a copy</label>
  <fieldset><legend>Billing</legend><label>City <input name="billing"></label></fieldset>
  <fieldset><legend>Shipping</legend><label>City <input name="shipping"></label></fieldset>
  <p>Floor <input>
  <div contenteditable aria-label="Story" oninput="story.value = this.innerText">Once</div><input type="hidden" name="story" id="story">
  <div role="combobox" tabindex="0" aria-label="Team" onclick="teams.hidden = !teams.hidden">None</div><input type="hidden" name="team" id="team">
  <ul role="listbox" id="teams" hidden onclick="team.value = this.previousElementSibling.previousElementSibling.textContent = event.target.textContent; this.hidden = true">
    <li role="option">Print</li><li role="option">Printers</li></ul>
  <p><label>Attachment <input type="file" onchange="this.files[0].text().then((text) => log('attached ' + text))"></label>
  <button type="button" onclick="photo.click()">Add a photo</button>
  <input type="file" id="photo" hidden onchange="log('photo ' + this.files[0].name)">
  <p><button>Save</button> <button name="another">Save and add another</button>
</form>`;

const ORDERS = `${LOG}<title>Orders</title><h1>Orders</h1>
<table><tr><th>Order<th>Day<th>Boxes<th>Crates<th></tr>${[104, 1042, 7].map((order, day) => orderRow(order, day + 1)).join('')}</table>
<div>${['Lamp', 'Lampshade', 'Desk'].map(card).join('')}</div>
<ul aria-label="Tasks">${['Ann', 'Anna', 'Bo'].map(task).join('')}</ul>
<h2>Today</h2><button onclick="log('clear today')">Clear</button><h2>Later</h2><button onclick="log('clear later')">Clear</button>
<details><summary>More</summary><span onclick="log('orders')" style="cursor: pointer">Orders</span>
<i title="Archive" onclick="log('archive')" style="display: inline-block; width: 16px; height: 16px; background: gray"></i>
<button data-testid="star" onclick="log('star')" style="width: 20px; height: 20px"></button></details>
<button onclick="log('hostile')">${escaped(HOSTILE)}</button>
<button onclick="log('renamed ' + prompt('Name?', 'x'))">Rename</button>
<a href="/help" target="_blank">Help</a> <a href="/report.csv">Report</a>
<div id="host"></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button onclick="log(\\'sealed\\')">Sealed</button>'</script>
<div draggable="true" ondragstart="event.dataTransfer.setData('text', 'x')">Parcel</div>
<div role="region" aria-label="Van" ondragover="event.preventDefault()" ondrop="event.preventDefault(); log('loaded')">Drop here</div>
<iframe title="Chat" src="/chat" height="80"></iframe>
<button onclick="fetch('/slow').then(() => log('synced'))">Sync</button>`;

/** A help desk with one of each kind of control. `events` is what has been done on it. */
export async function startDesk() {
  const events = [];
  const site = await startSite({
    '/new': FORM,
    '/orders': ORDERS,
    '/help': `${LOG}<title>Help</title><button onclick="log('helpful')">Helpful</button>`,
    '/chat': `${LOG}<input aria-label="Message" onkeydown="event.key === 'Enter' && (log('chat ' + this.value), sent.hidden = false)"><p id="sent" hidden>Message sent`,
    '/slow': () => new Promise((resolve) => setTimeout(resolve, 100, '')),
    async '/log'(request) {
      events.push(await text(request));
      return '';
    },
    async '/tickets'(request, response) {
      events.push(await text(request));
      const path = `/tickets/${site.requests.length}`;
      site.page('<h1>Ticket filed</h1><table><tr><td>State</td><td>Open</td></tr></table>', path);
      response.writeHead(303, { location: path }).end();
    },
    '/report.csv'(_, response) {
      events.push('report');
      response.writeHead(200, { 'content-disposition': 'attachment; filename=report.csv' }).end('a,b\n1,2\n');
    },
  });
  return { ...site, events };
}
