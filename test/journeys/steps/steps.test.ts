import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { compareResults } from '../../../src/protocol/compare-results.ts';
import { forParameters, toTarget } from '../../../src/protocol/locator.ts';
import { callFor } from '../../../src/tools/step-call.ts';
import { sharedWheel } from '../screens/wheel-rig.ts';

const rig = sharedWheel();

/** Calls a tool through the API, which answers with its steps. */
async function call(tool, args = {}) {
  const reply = await rig.owner.api('POST', `/api/tools/${tool}`, { browser_id: rig.browserId, ...args });
  expect(reply.status, reply.text).toBe(200);
  return reply.json;
}
const stepsOf = async (tool, args) => (await call(`browser_${tool}`, args)).steps;
const stepOf = async (tool, args) => (await stepsOf(tool, args))[0];
const open = (html) => stepOf('navigate', { url: rig.site.page(html) });

async function repeat(step) {
  const { tool, arguments: args } = callFor(step);
  return (await call(tool, { ...args, snapshot: false })).steps[0];
}

describe('an action is recorded as a step', () => {
  test('each field of a form is a repeatable step, and no step holds a password', async () => {
    const form = `<h1>Join</h1><form><label>Name <input name=who></label><label>Password <input type=password></label>
      <label>Plan <select><option>Free<option>Team</select></label><label><input type=checkbox> Agree</label></form>`;
    await open(form);
    const fields = [
      { target: '[name=who]', value: 'Ann' },
      { target: '[type=password]', value: 'open sesame' },
      { target: 'select', value: 'Team' },
      { target: '[type=checkbox]', value: 'true' },
    ];
    const reply = await call('browser_fill_form', { fields });
    expect(reply.data.facts).toEqual([{ kind: 'filled', count: 4 }]);
    expect(reply.steps).toMatchObject([
      { action: 'type', value: 'Ann', locator: { role: 'textbox', name: 'Name', field: 'who', section: 'Join' } },
      { action: 'type', password: true, locator: { name: 'Password' } },
      { action: 'select', value: ['Team'], locator: { role: 'combobox', name: 'Plan' } },
      { action: 'set_checked', value: 'true', locator: { role: 'checkbox', name: 'Agree' } },
    ]);
    expect(JSON.stringify(reply)).not.toContain('sesame');

    await open(form.replace('Name', 'Your name:').replace('<form>', '<form><input aria-label=Nickname>'));
    for (const step of reply.steps.filter(({ password }) => !password)) await repeat(step);
    const values = '() => [...document.forms[0]].map((field) => field.checked || field.value)';
    expect((await stepOf('evaluate', { function: values })).result.output).toEqual(['', 'Ann', '', 'Team', true]);
  });

  test('a target is described as it was before the click, through a frame and a closed shadow root', async () => {
    const inner = rig.site.page(`<x-pay></x-pay><script>
      const root = document.querySelector('x-pay').attachShadow({ mode: 'closed' });
      root.innerHTML = '<button><b>Pay</b></button>';
      root.firstChild.onclick = () => { root.firstChild.textContent = 'Paid' }</script>`);
    const page = `<button>Pay</button><iframe title=Checkout src="${inner.replace('127.0.0.1', 'localhost')}"></iframe>`;
    await open(page);
    const [, ref] = [...(await call('browser_snapshot')).text.matchAll(/button "Pay" \[ref=(e\d+)/g)].at(-1);
    const step = await stepOf('click', { target: ref });
    expect(step.locator).toMatchObject({
      role: 'button',
      name: 'Pay',
      frames: [{ title: 'Checkout' }],
      shadow: ['x-pay'],
    });

    await open(page);
    expect((await call('browser_click', { target: toTarget(step.locator) })).text).toContain('Paid');
  });

  test('a click by coordinates names its element, and its result has the dialog, tab or download that followed', async () => {
    const file = rig.site.page('a,b');
    await open(`<button style="position:fixed;inset:0 auto auto 0;padding:40px" onclick="confirm('Sure?')">Erase</button>
      <p style="margin-top:200px"><a href="${file}" download=report.csv>Report</a> <a href="${file}" target=_blank>Help</a>`);
    expect(await stepOf('mouse_click_xy', { x: 20, y: 20 })).toMatchObject({
      action: 'click',
      locator: { role: 'button', name: 'Erase' },
      result: { dialog: { type: 'confirm', message: 'Sure?' } },
    });
    expect(await stepOf('handle_dialog', { accept: false })).toMatchObject({ action: 'dismiss_dialog' });
    expect((await stepOf('click', { target: 'text=Report' })).result.downloads).toEqual(['report.csv']);
    const [popup] = (await stepOf('click', { target: 'text=Help' })).result.newTabs;
    expect(popup.url).toBe(file);
    expect(await stepOf('tabs', { action: 'close', tab_id: popup.tab })).toMatchObject({
      action: 'close_tab',
      tab: popup.tab,
    });
  });

  test('an element that is read is found again although its text has changed, and a late target is waited for', async () => {
    const page = (total) =>
      `<p><span>Tax</span> <span>$1</span></p><p><span>Total</span> <span class=sum>${total}</span></p>`;
    await open(page('$35'));
    const [step] = (await call('find_element', { action: 'get_text', selector: { class_name: 'sum' } })).steps;
    expect(step.result.output).toBe('$35');
    await open(`<script>setTimeout(() => { document.body.innerHTML = '${page('$7')}' }, 1200)</script><body>`);
    const { tool, arguments: args } = callFor(step);
    expect((await call(tool, args)).data.text).toBe('$7');
  });

  test("a parameter picks another record's row, and a record that is not there stops the click", async () => {
    const row = ([order, who]) =>
      `<tr><td>Order ${order}<td>${who}<td><button onclick="fetch('/tell?${order}')">Cancel</button>`;
    await open(
      `<table>${[
        [1042, 'Ann'],
        [1043, 'Bo'],
        [10440, 'Cy'],
      ]
        .map(row)
        .join('')}</table>`,
    );
    const { locator } = await stepOf('hover', { target: 'tr:first-child button' });
    const saved = JSON.stringify(forParameters(locator, ['1042']));
    const targetFor = (order) => toTarget(JSON.parse(saved.replace('1042', order)));

    rig.told.length = 0;
    await call('browser_click', { target: targetFor('1043') });
    const refusal = await rig.owner.api('POST', '/api/tools/browser_fill_form', {
      browser_id: rig.browserId,
      fields: [{ target: targetFor('1044'), value: 'true' }],
    });
    expect(refusal.json).toMatchObject({ error_code: 'not_found', details: { sought: { row: ['Order 1044'] } } });
    expect(refusal.json.details.candidates).toContainEqual({
      ref: expect.stringMatching(/^e\d+$/),
      description: 'button "Cancel" in the row of "Order 10440"',
    });
    expect(rig.told).toEqual(['1043']);
  });
});

describe('a repeated step is compared with the saved one', () => {
  const form = (onSubmit, field = '') =>
    `<form onsubmit="event.preventDefault(); ${onSubmit}"><input aria-label=Subject value=Jam ${field}><button>Send</button></form><p id=out></p>`;
  const ACCEPTED = form('this.reset(); this[0].value = null');
  let saved;

  beforeAll(async () => {
    await open(ACCEPTED);
    saved = await stepOf('click', { target: 'button' });
  });

  test.each([
    ['an error', form("out.className = 'form-error'; out.append('Too short')"), 'shows an error: "Too short"'],
    ['a refusal in plain words', form("out.append('Try again')"), 'The form still holds what was entered'],
    ["the browser's own validation", form('', 'pattern=x'), 'These fields were refused: "Subject"'],
    ['a sign-in form', form("document.body.innerHTML = '<input type=password>'"), 'asks for a password'],
    ['a refused request', form("fetch('/missing', { method: 'POST' })"), 'POST /missing 404'],
  ])('and fails when it meets %s', async (_, html, difference) => {
    await open(html);
    expect(compareResults(saved.result, (await repeat(saved)).result).join(' ')).toContain(difference);
  });

  test('an opened page is described alone, whatever the tab showed before', async () => {
    const url = rig.site.page('<input type=password>');
    for (const address of [url, url, `${url}#again`]) {
      expect((await stepOf('navigate', { url: address })).result.asksForPassword).toBe(true);
    }
  });

  test('an error that was there before does not count as a difference', async () => {
    await open(`<p class=error>The licence has expired</p>${ACCEPTED}`);
    expect(compareResults(saved.result, (await repeat(saved)).result)).toEqual([]);
  });
});

describe('a person at the wheel', () => {
  const FORM = `<input aria-label=Subject oninput="tell(this.value)"><input type=password aria-label=PIN oninput="tell('pin' + this.value.length)">
    <select aria-label=Queue onchange="tell(this.value)"><option>Sales<option>Repairs</select>
    <label><input type=checkbox onchange="tell('urgent')"> Urgent</label><button onclick="tell('sent')">Send</button>`;

  async function fillIn(viewer, subject) {
    await viewer.click(rig.row(0));
    await viewer.type(subject);
    await rig.heard(subject);
    await viewer.click(rig.row(1));
    await viewer.type('73914628');
    await rig.heard('pin8');
    await viewer.press('Tab');
    await viewer.press('ArrowDown');
    await rig.heard('Repairs');
    await viewer.click(rig.row(3));
    await rig.heard('urgent');
    await viewer.click(rig.row(4));
    await rig.heard('sent');
  }

  test('has their steps recorded in an open takeover, and none in a private one', async () => {
    const next = rig.site.page("<script>fetch('/tell?arrived')</script>", '/next');
    const added = vi.spyOn(rig.hub.services.routines.recent, 'add');
    onTestFinished(() => added.mockRestore());
    const demonstrated = () => added.mock.calls.filter(([{ eventKey }]) => eventKey).map(([, [{ step }]]) => step);

    await rig.show(FORM.replace('Subject', 'Diagnosis'));
    await fillIn(await rig.drive({ private: true }), 'Measles');
    await rig.handBack();

    await rig.show(FORM);
    const viewer = await rig.drive();
    await fillIn(viewer, 'Printer jam');
    await viewer.click({ x: 600, y: rig.row(0).y - 55 });
    await viewer.type(`${next}\n`);
    await rig.heard('arrived');
    await rig.handBack();

    await expect.poll(() => demonstrated().at(-1)?.action).toBe('navigate');
    expect(demonstrated()).toMatchObject([
      { action: 'type', value: 'Printer jam', locator: { role: 'textbox', name: 'Subject' } },
      { action: 'type', password: true, locator: { name: 'PIN' } },
      { action: 'select', value: ['Repairs'], locator: { name: 'Queue' } },
      { action: 'set_checked', value: 'true', locator: { name: 'Urgent' } },
      { action: 'click', locator: { role: 'button', name: 'Send' } },
      { action: 'navigate', value: next, result: { url: next, navigated: true } },
    ]);
    expect(JSON.stringify(demonstrated())).not.toMatch(/Measles|73914628/);
  });
});
