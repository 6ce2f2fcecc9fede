import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import Papa from 'papaparse';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { runIdIn, startDesk, teachTicket } from './desk-site.ts';

let desk;
let hub;
let agent;
let person;

const routine = (args) => agent.ok('browser_routine', args);
const routineFails = (args) => agent.fails('browser_routine', args);
const putFile = (name, content) => agent.ok('browser_files', { action: 'put', name, content });
const runOf = async (id) => (await hub.api('GET', `/api/routine-runs/${id}`)).json;
const start = async (body) => (await hub.api('POST', '/api/routine-runs', body)).json.id;
const untilState = (id, state) => expect.poll(async () => (await runOf(id)).state).toBe(state);

async function resultsOf(id) {
  const { text } = await hub.api('GET', `/api/files/${(await runOf(id)).results_file.id}`);
  return Papa.parse(text, { header: true, skipEmptyLines: true }).data;
}

async function decide(id, decision) {
  await untilState(id, 'paused');
  await person.api('POST', `/api/requests/${(await runOf(id)).notice.request_id}/decision`, { decision });
}

beforeAll(async () => {
  desk = await startDesk();
  const policy = [
    { tool: 'browser_click', target: 'Pay', decision: 'ask' },
    { request: 'POST /refund', decision: 'ask' },
    { tool: 'routine_forbidden', decision: 'deny' },
  ];
  hub = await startHub({
    sites: [desk],
    settings: { policy, limits: { target_wait: '300ms', decision_wait: '200ms' } },
  });
  agent = await hub.connect();
  person = await hub.signIn();
  await teachTicket(agent, desk);
});
beforeEach(() => desk.reset());
afterAll(async () => {
  await hub?.close();
  await desk?.close();
});

describe('saving', () => {
  test('keeps the successful steps, also across a sleep, and refuses a parameter value that no step used', async () => {
    await agent.ok('browser_navigate', { url: desk.url('/new') });
    await agent.ok('browser_snapshot');
    await agent.fails('browser_click', { target: '#missing' });
    await agent.ok('browser_type', { target: '[name=subject]', text: 'Slept on' });
    await agent.ok('browser_control', { action: 'stop' });
    expect(await routine({ action: 'steps' })).toMatch(
      /\d\. Open ".*\/new"\n\d+\. Type "Slept on" into textbox "Subject"\n</,
    );
    expect(await routineFails({ action: 'save', name: 'x', params: { subject: 'Other' } })).toContain(
      'appears in none',
    );
    expect(JSON.stringify(await hub.journal())).not.toContain('Slept on');
  });

  test('a password typed as plain text is not saved, and becomes a required parameter', async () => {
    await agent.ok('browser_navigate', { url: desk.url('/login') });
    const fields = [
      { target: '[name=user]', value: 'tester' },
      { target: '[name=password]', value: 'hunter2-hunter2' },
    ];
    await agent.ok('browser_fill_form', { fields });
    await agent.ok('browser_click', { target: 'button' });
    await routine({ action: 'save', name: 'sign_in', params: { pin: 'hunter2-hunter2' } });
    expect(await routine({ action: 'get', name: 'sign_in' })).not.toContain('hunter2');
    expect(await routineFails({ action: 'run', name: 'sign_in' })).toContain('pin is required');
    await routine({ action: 'run', name: 'sign_in', params: { pin: 'another-password' } });
    expect(desk.state.logins.at(-1)).toEqual({ user: 'tester', password: 'another-password' });
    const rows = await hub.services.store.db.selectFrom('routine_rows').selectAll().execute();
    expect(rows.filter((row) => row.sealed_passwords || JSON.stringify(row).includes('another-password'))).toEqual([]);
  });

  test('an address with a password in it is not saved, and becomes a required parameter', async () => {
    const address = (password) => desk.url('/home').replace('//', `//tester:${password}@`);
    await agent.ok('browser_navigate', { url: address('hunter2-hunter2') });
    await routine({ action: 'save', name: 'basic' });
    expect(await routine({ action: 'get', name: 'basic' })).not.toContain('hunter2');
    await routine({ action: 'run', name: 'basic', params: { address: address('another-password') } });
  });

  test('a routine can be exported and imported again as YAML', async () => {
    await routine({ action: 'export', name: 'file_ticket', filename: 'ticket.yaml' });
    await routine({ action: 'import', name: 'copy', filename: 'ticket.yaml' });
    const [original, copy] = await Promise.all(
      ['file_ticket', 'copy'].map((name) => hub.api('GET', `/api/routines/${name}`)),
    );
    expect(copy.json.routine).toEqual({ ...original.json.routine, name: 'copy' });
    const stale = await hub.api('PUT', '/api/routines/copy', { yaml: copy.json.yaml, revision: 0 });
    expect(stale.text).toContain('already a routine');
    await routine({ action: 'delete', name: 'copy' });
    expect(await routine({ action: 'list' })).not.toContain('copy');
  });
});

describe('one run', () => {
  test('is one short call, whose steps are in the journal', async () => {
    const reply = await routine({
      action: 'run',
      name: 'file_ticket',
      params: { subject: 'No toner', priority: 'Urgent' },
    });
    expect(desk.state.tickets).toEqual([{ subject: 'No toner', priority: 'Urgent' }]);
    expect(reply).toContain('Ticket 1: No toner');
    expect(encode(reply).length).toBeLessThan(60);
    const calls = (await hub.journal({ kind: 'call' })).slice(-6);
    const tools = ['navigate', 'type', 'select_option', 'click', 'read', 'routine'];
    expect(calls.map(({ action }) => action)).toEqual(tools.map((tool) => `browser_${tool}`));
    expect(new Set(calls.map(({ details }) => details.run_id)).size).toBe(1);
  });

  test('picks a row by its words, answers a dialog, and downloads in a popup', async () => {
    await agent.ok('browser_navigate', { url: desk.url('/orders') });
    await agent.ok('browser_click', { target: 'tr:has-text("1042") button' });
    await agent.ok('browser_handle_dialog', { accept: true });
    await agent.ok('browser_click', { target: 'text=Reports' });
    await agent.ok('browser_tabs', { action: 'select', index: 1 });
    await agent.ok('browser_click', { target: 'text=Get the report' });
    await routine({ action: 'save', name: 'cancel_order', params: { order: '1042' } });
    await agent.ok('browser_tabs', { action: 'close' });
    await putFile('orders.json', '[{"order": 1043}, {"order": 1999}, {"order": 1041}]');
    const reply = await routineFails({ action: 'run', name: 'cancel_order', rows: 'orders.json' });
    expect(desk.state.cancelled).toEqual(['1042', '1043', '1041']);
    const { json: results } = await hub.api('GET', `/api/files/${(await runOf(runIdIn(reply))).results_file.id}`);
    expect(results.map(({ status }) => status)).toEqual(['succeeded', 'failed', 'succeeded']);
    const [name] = results[2].outputs[0].files;
    expect(await agent.ok('browser_files', { action: 'read', name })).toContain('1042,1043,1041');
    expect((await agent.ok('browser_tabs', { action: 'list' })).split('\n')).toHaveLength(1);
  });

  test('answers each question of a form from its own parameter', async () => {
    const radio = (name, answer) => `<label><input type="radio" name="${name}" value="${answer}"> ${answer}</label>`;
    const question = (name) =>
      `<fieldset><legend>${name}?</legend>${radio(name, 'Yes')}${radio(name, 'No')}</fieldset>`;
    await agent.ok('browser_navigate', {
      url: desk.page(`<form>${['Insured', 'Boxed', 'Heavy'].map(question).join('')}</form>`),
    });
    await agent.ok('browser_click', { target: '[name=Insured][value=Yes]' });
    await agent.ok('browser_click', { target: '[name=Boxed][value=No]' });
    await agent.ok('browser_evaluate', {
      function: "() => [...document.querySelectorAll(':checked')].map((box) => box.name + '=' + box.value).join('&')",
    });
    await routine({ action: 'save', name: 'answers', params: { insured: 'Yes', boxed: 'No' } });
    expect(await routine({ action: 'run', name: 'answers', params: { insured: 'No', boxed: 'Yes' } })).toContain(
      'Insured=No&Boxed=Yes',
    );
  });

  test('that reaches a sign-in page stops, and continues after a sign-in', async () => {
    desk.state.signedIn = false;
    const reply = await routineFails({ action: 'run', name: 'file_ticket', params: { subject: 'Late' } });
    expect(reply).toMatch(/step 1 of 5.*asks for a password/s);
    await agent.ok('browser_click', { target: 'button' });
    await routine({ action: 'resume', run_id: runIdIn(reply) });
    expect(desk.subjects()).toEqual(['Late']);
  });

  test('that gets a validation error does not report success, nor submit again unasked', async () => {
    const reply = await routineFails({ action: 'run', name: 'file_ticket', params: { subject: 'bad one' } });
    expect(reply).toMatch(/step 4 of 5.*Subject is invalid/s);
    const run_id = runIdIn(reply);
    expect(await routineFails({ action: 'resume', run_id })).toContain('from: 4');
    await agent.ok('browser_type', { target: '[name=subject]', text: 'Good one', submit: true });
    expect(await routine({ action: 'resume', run_id })).toContain('Ticket 1: Good one');
    expect(desk.subjects()).toEqual(['Good one']);
  });
});

describe('many rows', () => {
  test('are all validated before the first runs', async () => {
    await putFile('rows.csv', 'subject,priority\nOne,Low\nTwo,\n');
    expect(await routineFails({ action: 'run', name: 'file_ticket', rows: 'rows.csv' })).toContain(
      'row 3 of the file, priority is empty',
    );
    expect(desk.subjects()).toEqual([]);
  });

  test('each get a fresh page, also at an address with a fragment, and can use their files', async () => {
    await putFile('a.txt', 'a');
    const url = desk.page('<input type="file" aria-label="File" onchange="this.remove()">', '/single-page');
    await agent.ok('browser_navigate', { url: `${url}#/upload` });
    await agent.ok('browser_file_upload', { target: 'input', paths: ['a.txt'] });
    await routine({ action: 'save', name: 'upload', params: { file: 'a.txt' } });
    await putFile('rows.csv', 'file\na.txt\nb.txt');
    expect(await routineFails({ action: 'run', name: 'upload', rows: 'rows.csv' })).toMatch(/No row was run.*"b.txt"/);
    await putFile('b.txt', 'b');
    expect(await routine({ action: 'run', name: 'upload', rows: 'rows.csv' })).toContain('2 of 2 rows succeeded');
  });

  test('continue after a row that left an alert open, or a form that warns before it is left', async () => {
    const url = desk.page(`<input aria-label="Code" oninput="onbeforeunload = () => true">
      <button onclick="if (document.querySelector('input').value === 'bad') alert('No'); else onbeforeunload = null">Save</button>`);
    await agent.ok('browser_navigate', { url });
    await agent.ok('browser_type', { target: 'input', text: 'first' });
    await agent.ok('browser_click', { target: 'button' });
    await routine({ action: 'save', name: 'codes', params: { code: 'first' } });
    await putFile('rows.csv', 'code\nbad\ngood\n');
    expect(await routineFails({ action: 'run', name: 'codes', rows: 'rows.csv' })).toContain(
      'has ended: 1 of 2 rows succeeded, 1 failed',
    );
  });

  test('stop at a target that is gone, and a saved repair applies to the remaining rows', async () => {
    await hub.api('PUT', '/api/routines/mended', {
      yaml: (await hub.api('GET', '/api/routines/file_ticket')).json.yaml,
    });
    desk.state.button = 'Send';
    await putFile('rows.csv', 'Subject;Priority\nOne;Low\nbad two;Low\n=3+3;High\n');
    const reply = await routineFails({ action: 'run', name: 'mended', rows: 'rows.csv' });
    expect(reply).toMatch(
      /row 1, step 4 of 5: Click button "Create ticket".*Nearest.*button "Send".*textbox "Subject"/s,
    );
    expect(desk.subjects()).toEqual([]);
    await agent.ok('browser_click', { target: 'button' });
    const run_id = runIdIn(reply);
    expect(await routineFails({ action: 'resume', run_id, keep: true })).toContain('2 of 3 rows succeeded, 1 failed');
    expect(desk.subjects()).toEqual(['One', '=3+3']);
    expect(await resultsOf(run_id)).toMatchObject([
      { subject: 'One', status: 'succeeded', step_5: 'Ticket 1: One' },
      { status: 'failed', error: expect.stringContaining('Subject is invalid') },
      { subject: "'=3+3", status: 'succeeded' },
    ]);
    expect((await hub.api('GET', '/api/routines/mended')).json.sentences[3]).toBe('Click button "Send"');
  });

  test('go on from a page that another client has repaired', async () => {
    const form = (name) => `<input aria-label="${name}"><button onclick="document.title = 'Saved'">Save</button>`;
    await agent.ok('browser_navigate', { url: desk.page(form('Code'), '/renamed') });
    await agent.ok('browser_type', { target: 'input', text: 'first' });
    await agent.ok('browser_click', { target: 'button' });
    await routine({ action: 'save', name: 'renamed' });
    desk.page(form('Voucher').replace('<input', '<input id=other type=search'), '/renamed');
    const run_id = runIdIn(await routineFails({ action: 'run', name: 'renamed' }));

    const [, tab_id] = /\[tab (\w+)\]/.exec(await agent.ok('browser_snapshot'));
    const other = await hub.connect({ sdk: 'v1' });
    await other.ok('browser_snapshot', { tab_id });
    await other.ok('browser_type', { tab_id, target: 'input', text: 'first' });
    await other.close();
    await routine({ action: 'resume', run_id });
    expect(await agent.ok('browser_snapshot')).toContain('"Saved"');
  });

  test('do not resume while a row that must run again lacks its password', async () => {
    const type = (name, value) => ({ action: 'type', locator: { role: 'textbox', name }, value });
    const field = (name) => `<label>${name} <input type="password"></label>`;
    desk.page(field('Colour'), '/door/odd');
    const yaml = JSON.stringify({
      version: 1,
      name: 'doors',
      params: { door: {}, pin: { password: true } },
      steps: [
        { action: 'navigate', value: desk.url('/door/{{door}}'), result: { asksForPassword: true } },
        type('Password', '{{pin}}'),
      ],
    });
    await putFile('rows.csv', 'door\nmissing\nodd\n');
    const run_id = await start({ yaml, rows: 'rows.csv', params: { pin: 'open-sesame' } });
    await untilState(run_id, 'stopped');
    await person.api('POST', `/api/routine-runs/${run_id}/rows/1/verdict`, { status: 'pending' });
    expect(await routineFails({ action: 'resume', run_id })).toContain('no longer has its passwords');
    for (const door of ['missing', 'odd']) desk.page(field('Password'), `/door/${door}`);
    expect(await routine({ action: 'resume', run_id, from: 1, params: { pin: 'open-sesame' } })).toContain('2 of 2');
  });

  test('can be cancelled and resumed, and wait while a person has the wheel', async () => {
    const held = [];
    desk.state.onPost = (number) => number < 3 && new Promise((release) => held.push(release));
    await putFile('rows.csv', 'subject\nOne\nTwo\nThree\n');
    const id = await start({ name: 'file_ticket', rows: 'rows.csv', params: { priority: 'Low' } });
    await expect.poll(() => held.length).toBe(1);
    await hub.api('POST', `/api/routine-runs/${id}/cancel`);
    held[0]();
    await expect.poll(() => routine({ action: 'status', run_id: id })).toContain('was cancelled');
    expect(desk.subjects()).toEqual(['One']);

    const { browser_id } = (await hub.api('POST', `/api/routine-runs/${id}/resume`)).json;
    await expect.poll(() => held.length).toBe(2);
    const click = await hub.api('POST', '/api/tools/browser_press_key', { key: 'a' });
    expect(click.text).toContain('A routine is running in your tab');
    const taking = person.api('POST', `/api/vnc-proxy/${browser_id}/take-control`, { private: false });
    await expect.poll(() => hub.services.screens.control.current(browser_id)).toBeDefined();
    held[1]();
    await taking;
    await untilState(id, 'paused');
    expect(desk.subjects()).toEqual(['One', 'Two']);
    await person.api('POST', `/api/vnc-proxy/${browser_id}/hand-back`, {});
    await expect.poll(() => routine({ action: 'status', run_id: id })).toContain('3 of 3 rows succeeded');
    expect(desk.subjects()).toEqual(['One', 'Two', 'Three']);
  });
});

describe('the guards', () => {
  const yamlOf = (...steps) => JSON.stringify({ version: 1, name: 'inline', steps });
  const click = (name, result) => ({ action: 'click', locator: { role: 'button', name }, result });
  const sent = (line) => desk.requests.filter((request) => request === line).length;

  test('a held step and a held request pause the run, and each is done once', async () => {
    desk.page('<form method="post" action="/refund"><button>Refund</button></form>', '/paid');
    desk.page('<h1>Refunded</h1>', '/refund');
    const url = desk.page('<form method="post" action="/paid"><button>Pay</button></form>');
    const landsOn = (path) => ({ url: desk.url(path), navigated: true });
    const yaml = yamlOf(
      { action: 'navigate', value: url },
      click('Pay', landsOn('/paid')),
      click('Refund', landsOn('/refund')),
    );
    const reply = await routine({ action: 'run', yaml });
    expect(reply).toMatch(/is paused.*\/requests\/req_/s);
    expect(sent('POST /paid')).toBe(0);
    const id = runIdIn(reply);
    await decide(id, 'approve');
    await expect.poll(async () => (await runOf(id)).notice?.step).toBe(3);
    expect(sent('POST /refund')).toBe(0);
    await decide(id, 'approve');
    await untilState(id, 'succeeded');
    expect([sent('POST /paid'), sent('POST /refund')]).toEqual([1, 1]);
  });

  test('the response to a held request is checked like any other', async () => {
    desk.page('<p role="alert" class="error">Refund refused</p>', '/refund');
    const url = desk.page('<form method="post" action="/refund"><button>Refund</button></form>');
    const id = await start({ yaml: yamlOf({ action: 'navigate', value: url }, click('Refund', { navigated: true })) });
    await decide(id, 'approve');
    await untilState(id, 'stopped');
    expect((await runOf(id)).notice.message).toBe('The page shows an error: "Refund refused".');
  });

  test('a saved question is asked again, and a no stops the run', async () => {
    await agent.ok('browser_navigate', { url: desk.url('/home') });
    const [request_id] = /req_\w+/.exec(await agent.fails('ask_human', { action: 'confirm', question: 'Go on?' }));
    await person.api('POST', `/api/requests/${request_id}/decision`, { decision: 'approve' });
    await agent.ok('ask_human', { action: 'wait', request_id });
    expect(await routine({ action: 'save', name: 'asks' })).toContain('2. Ask a person "Go on?"');
    const id = await start({ name: 'asks' });
    await decide(id, 'deny');
    await untilState(id, 'stopped');
    expect(await routineFails({ action: 'status', run_id: id })).toContain('answered no');
  });

  test('a token with only the routines toolset runs them, and nothing else', async () => {
    const token = await hub.tokenFor('owner', { toolsets: ['routines'] });
    const narrow = await hub.connect({ token, tools: '' });
    const { tools } = await narrow.client.listTools();
    expect(tools.filter(({ name }) => !name.startsWith('routine_'))).toEqual([]);
    expect(tools.find(({ name }) => name === 'routine_file_ticket').inputSchema.properties).toHaveProperty('subject');
    expect(await narrow.ok('routine_file_ticket', { subject: 'Narrow' })).toContain('Ticket 1: Narrow');
    for (const [tool, args] of [['browser_snapshot'], ['browser_routine', { action: 'list' }]]) {
      expect(await narrow.fails(tool, args)).toContain('permission_denied');
    }
    expect(await narrow.fails('routine_file_ticket', { subject: '{{secret:bank}}' })).toContain(
      'names a stored secret',
    );
    expect(await narrow.fails('routine_file_ticket', { subject: 'bad' })).not.toMatch(/ref=|Priority/);
  });

  test("a routines-only token is not shown the page when it waits on its run's requests", async () => {
    desk.page('<h1>Private ledger</h1>', '/refund');
    const url = desk.page('<form method="post" action="/refund"><button>Refund</button></form>');
    const steps = [{ action: 'navigate', value: url }, click('Refund'), { action: 'ask_human', value: 'Check it' }];
    await hub.api('PUT', '/api/routines/refund', { yaml: yamlOf(...steps) });
    const narrow = await hub.connect({ token: await hub.tokenFor('owner', { toolsets: ['routines'] }), tools: '' });
    const id = runIdIn(await narrow.ok('routine_refund'));
    const requests = [];
    for (const step of [2, 3]) {
      await expect.poll(async () => (await runOf(id)).notice?.step).toBe(step);
      requests.push((await runOf(id)).notice.request_id);
      await decide(id, 'approve');
    }
    await untilState(id, 'succeeded');
    const answers = [];
    for (const request_id of requests) answers.push(await narrow.ok('ask_human', { action: 'wait', request_id }));
    expect(answers).toEqual(['owner approved it, and it was sent.', 'owner says that it is done.']);
  });

  test("a rule on a routine's tool applies however the routine is run", async () => {
    const yaml = yamlOf({ action: 'navigate', value: desk.url('/home') });
    await hub.api('PUT', '/api/routines/forbidden', { yaml });
    expect(await agent.fails('routine_forbidden')).toContain('forbids');
    expect((await hub.api('POST', '/api/routine-runs', { name: 'forbidden' })).status).toBe(403);
  });

  test('a person saves chosen steps, and the routine is deleted with their account', async () => {
    const { id: accountId } = await hub.addUser('teacher');
    const teacher = await hub.signIn('teacher');
    const own = await hub.connect({ token: await hub.tokenFor('teacher') });
    await own.ok('browser_navigate', { url: desk.url('/home') });
    const { items } = (await teacher.api('GET', '/api/browsers/default/steps')).json;
    expect(items).toMatchObject([{ entry_id: (await hub.journal({ action: 'browser_navigate' })).at(-1).id }]);
    await teacher.api('POST', '/api/routines', { name: 'home', browser_id: 'default', step_ids: [items[0].id] });
    await own.ok('browser_routine', { action: 'run', name: 'home' });
    expect(await routineFails({ action: 'run', name: 'home' })).toContain('no routine');
    await person.api('DELETE', `/api/people/${accountId}`);
    for (const table of ['routines', 'routine_runs', 'recent_steps']) {
      expect(
        await hub.services.store.db.selectFrom(table).selectAll().where('account_id', '=', accountId).execute(),
      ).toEqual([]);
    }
  });
});
