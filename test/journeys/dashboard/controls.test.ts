import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { consentTo, plainOAuthClient } from '../../harness/oauth.ts';
import { startOpsHub } from '../../harness/ops-hub.ts';
import { isRunning, OWN_NAME, startProcess } from '../../harness/processes.ts';
import { SYMFONY_CONSOLE } from '../../harness/rigs.ts';
import { startSite } from '../../harness/site.ts';
import { createVisitor } from '../../harness/visitor.ts';
import { launchChromium, openDashboard } from './person.ts';

const site = await startSite({ '/': '<h1>Orders</h1><button>Pay</button><button disabled>Refund</button>' });
const [ops, chrome] = await Promise.all([
  startOpsHub({
    tools: {
      process: { allowed_names: [`${OWN_NAME}*`] },
      console: { shop: { mode: 'local', path_console: `php "${SYMFONY_CONSOLE}"`, allowed_commands: ['app:*'] } },
    },
    settings: {
      egress: { allow: site.rules },
      limits: { target_wait: '0.2s', decision_wait: 0 },
      policy: [
        { tool: 'process_send_signal', decision: 'ask' },
        { tool: 'process_get_process_details', decision: 'ask' },
        { tool: 'execute_console_command', target: 'app:fail', decision: 'ask' },
        { tool: 'browser_click', target: 'Pay', decision: 'ask' },
      ],
    },
  }),
  launchChromium(),
]);
const { hub } = ops;
const { accounts, browsers, requests } = hub.services;
await accounts.people.add({ name: 'ada', display_name: 'Ada Lovelace', role: 'operator' });
const [owner, ada, viewer] = await Promise.all(
  ['owner', 'ada', 'viewer'].map((name) => openDashboard(chrome, hub, { name })),
);
const { api: asOwner } = await hub.signIn();
const { api: asAda } = await hub.signIn('ada');
const adasAgent = await hub.connect({ token: await hub.tokenFor('ada', { name: 'Shopper' }) });
await adasAgent.ok('browser_navigate', { url: site.url() });
const browserId = (await asAda('GET', '/api/browsers/default')).json.id;

afterEach(() => expect([owner, ada, viewer].flatMap(({ problems }) => problems.splice(0))).toEqual([]));
afterAll(() => Promise.all([chrome.close(), ops.close(), site.close()]));

const tokensNamed = async (name) =>
  (await asOwner('GET', '/api/tokens?scope=all')).json.items.filter((token) => token.name.startsWith(name));
const rowOf = ({ page }, text) => page.getByRole('row').filter({ hasText: text });

/** Keeps the person's next call to `path` from the hub until the returned function is called. */
async function delay({ page }, method, path) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(path, async (route) => {
    if (route.request().method() === method) await released;
    await route.continue();
  });
  onTestFinished(() => page.unrouteAll());
  return release;
}

/** A double click whose second half comes only after `between`, as it does when the hub is quick. */
async function slowDoubleClick({ page }, control, between) {
  await control.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** The text that a screen reader gives with a field, once the field is marked as wrong. */
async function errorOf(person, label) {
  const field = person.field(label).and(person.page.locator('[aria-invalid=true]:focus'));
  const [id] = (await field.getAttribute('aria-describedby')).split(' ');
  return person.page.locator(`[id="${id}"]`).innerText();
}

async function heldRequestId(person) {
  return (await person.link('Open the request').getAttribute('href')).split('/').at(-1);
}
const decide = (id, decision) => asOwner('POST', `/api/requests/${id}/decision`, { decision });

describe('a control acts once', () => {
  test('a double click, quick or slow, and a held Enter each run a command once', async () => {
    await ada.page.goto('/ops/console');
    const sent = [];
    ada.page.on(
      'request',
      (request) =>
        request.postData()?.includes('execute_console') && sent.push(request.postDataJSON().arguments.command),
    );
    const finished = async (word) => {
      await ada.sees(`["${word}"]`);
      await ada.button('Run').and(ada.page.locator(':not([aria-disabled])')).waitFor();
    };
    await ada.field('Command').fill('app:echo quick');
    await ada.button('Run').evaluate((button) => [button.click(), button.click()]);
    await finished('quick');
    await ada.field('Command').fill('app:echo slow');
    await slowDoubleClick(ada, ada.button('Run'), () => finished('slow'));
    await ada.field('Command').fill('app:echo held');
    await ada.page.keyboard.down('Enter');
    await finished('held');
    await ada.page.keyboard.down('Enter');
    await ada.page.keyboard.up('Enter');
    await ada.field('Command').fill('app:echo last');
    await ada.button('Run').click();
    await finished('last');
    expect(sent).toEqual(['quick', 'slow', 'held', 'last'].map((word) => `app:echo ${word}`));
  });

  test('Connect makes one token on a double click, says when it is revoked, and gives the next another name', async () => {
    await ada.page.goto('/connect');
    await accounts.tokens.create({ account: await accounts.people.get('ada'), name: 'Cursor' });
    await ada.button('Cursor').click();
    await ada.button('Fill in a new token').dblclick();
    await ada.sees('Waiting for its first call');
    const made = await tokensNamed('Cursor');
    expect(made.map(({ name }) => name)).toEqual(['Cursor 2', 'Cursor']);
    await asOwner('DELETE', `/api/tokens/${made[0].id}`);
    await ada.sees('no longer works');
    expect(await ada.page.getByText('Waiting for its first call').count()).toBe(0);
  });

  test('Cancel during Create token leaves no token, and is not offered during what cannot be undone', async () => {
    await ada.page.goto('/access');
    const releaseCreation = await delay(ada, 'POST', '**/api/tokens');
    await ada.button('New token').click();
    await ada.field('Name').fill('Regretted');
    await ada.confirm('Create token');
    await ada.confirm('Cancel');
    releaseCreation();
    await expect
      .poll(async () => (await hub.journal({ action: 'token.revoked' })).at(-1).summary)
      .toContain('Regretted');
    expect(await tokensNamed('Regretted')).toEqual([]);

    const releaseRevocation = await delay(ada, 'DELETE', '**/api/tokens/*');
    await ada.button('Revoke Cursor').click();
    await ada.confirm('Revoke');
    await ada.button('Cancel').and(ada.page.locator(':disabled')).waitFor();
    await ada.page.keyboard.press('Escape');
    await ada.page.keyboard.press('Escape');
    expect(await ada.page.getByRole('dialog').isVisible()).toBe(true);
    releaseRevocation();
    await ada.page.getByRole('dialog').waitFor({ state: 'detached' });
  });
});

describe('an Ops call that waits for approval', () => {
  test('is withdrawn by Cancel, and otherwise runs on approval though its page has been left', async () => {
    const { pid } = await startProcess('-worker');
    async function signal() {
      await ada.button(`Signal ${OWN_NAME}-worker (${pid})`).click();
      await ada.confirm('Send');
      return heldRequestId(ada);
    }
    await ada.page.goto('/ops/processes');
    await ada.button(`Details of ${OWN_NAME}-worker (${pid})`).click();
    await decide(await heldRequestId(ada), 'approve');
    await ada.sees('Threads');
    await ada.confirm('Close');

    const first = await signal();
    expect(await ada.page.getByRole('dialog').innerText()).not.toMatch(/ask_human|req_|your user/);
    await ada.confirm('Cancel');
    await ada.sees('The request is withdrawn.');
    expect((await decide(first, 'approve')).status).toBe(409);
    expect(isRunning(pid)).toBe(true);

    const second = await signal();
    for (const method of ['GET', 'DELETE'])
      expect((await asOwner(method, `/api/held-calls/${second}`)).status).toBe(404);
    await ada.page.goto('/');
    await owner.page.goto(`/requests/${second}`);
    await owner.heading('Ada Lovelace needs your approval').waitFor();
    await owner.button('Approve').click();
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('shows its result or its denial, and needs a new approval each time that Run is pressed', async () => {
    await ada.page.goto('/ops/console');
    await ada.field('Command').fill('app:fail');
    for (const [decision, shown] of [
      ['deny', 'owner denied this, so nothing was done.'],
      ['approve', 'The command failed.'],
      ['deny', 'owner denied this'],
    ]) {
      await ada.button('Run').click();
      await decide(await heldRequestId(ada), decision);
      await ada.sees(shown);
    }
  });

  test('is not run for someone who has lost the role meanwhile', async () => {
    const { api } = await hub.signIn('operator');
    const held = await api('POST', '/api/held-calls', {
      tool: 'execute_console_command',
      arguments: { command: 'app:fail' },
    });
    const id = held.json.details.request_id;
    await accounts.people.setRole('operator', 'viewer');
    await decide(id, 'approve');
    await expect
      .poll(async () => (await api('GET', `/api/held-calls/${id}`)).json.next_step)
      .toContain('operator role');
    expect(await hub.journal({ kind: 'attempt', account_name: 'operator' })).toEqual([]);
  });
});

describe('forms', () => {
  test('a name with a space and accents is taken, and a bad username is explained by its field', async () => {
    await owner.page.goto('/admin/people');
    await owner.button('Add an account').click();
    await owner.field('Name').fill('Zoë Müller');
    expect(await owner.field('Username').inputValue()).toBe('zoe.muller');
    for (const [username, words] of [
      ['Zoë M', 'Use up to 64 letters from a to z'],
      ['ada', 'already exists'],
      ['  ', 'Fill this in.'],
    ]) {
      await owner.field('Username').fill(username);
      await owner.confirm('Add');
      expect(await errorOf(owner, 'Username')).toContain(words);
      expect(await owner.page.getByRole('alert').count()).toBe(1);
    }
    expect(await owner.violations()).toEqual([]);
    await owner.field('Username').fill('zoe');
    await owner.confirm('Add');
    await rowOf(owner, 'Zoë Müller').waitFor();
  });

  test('no toolset, a wrong time zone, a refused proxy and a name for a site are each explained in place', async () => {
    await ada.page.goto('/access');
    await ada.button('New token').click();
    await ada.field('Name').fill('Nothing');
    await ada.field('Tools').selectOption('chosen');
    await ada.field('core').uncheck();
    await ada.confirm('Create token');
    expect(await ada.page.getByRole('group', { name: 'Toolsets' }).getByRole('alert').innerText()).toBe(
      'Choose at least one toolset.',
    );

    await ada.page.goto('/');
    await ada.button('New browser').click();
    await ada.page.getByText('Launch settings').click();
    await ada.field('Time zone').fill('Berlin');
    await ada.page.getByText('Launch settings').click();
    await ada.confirm('Start it');
    expect(await errorOf(ada, 'Time zone')).toBe('Use a time zone such as Europe/Berlin.');
    await ada.field('Time zone').fill('');
    await ada.field('Proxy').fill('http://127.0.0.1:1');
    await ada.confirm('Start it');
    expect(await errorOf(ada, 'Proxy')).toContain('127.0.0.1');

    await ada.page.goto('/access/secrets');
    await ada.button('New secret').click();
    await ada.field('Name').fill('..');
    await ada.field('Sites').fill('My bank');
    await ada.field('Password').fill('hunter2');
    await ada.confirm('Save');
    expect(await errorOf(ada, 'Sites')).toContain('"My bank" is not the address of a site.');
    await ada.field('Sites').fill('bank.example');
    await ada.confirm('Save');
    expect(await errorOf(ada, 'Name')).toBe('Enter a name that has a letter or a digit.');
    expect((await asAda('GET', '/api/secrets')).json.items).toEqual([]);
  });
});

describe('privileges', () => {
  test('an arrow key on a role asks first, and the person is told of a change with no false alarm', async () => {
    await Promise.all([owner.page.goto('/admin/people'), ada.page.goto('/access')]);
    await owner.field('Role of Ada Lovelace').press('ArrowDown');
    await owner.heading('Make Ada Lovelace (ada) an admin?').waitFor();
    await owner.page.keyboard.press('Enter');
    await owner.page.getByRole('dialog').waitFor({ state: 'detached' });
    expect((await accounts.people.get('ada')).role).toBe('operator');

    await ada.page.evaluate(() => {
      const note = () =>
        Object.assign(window, { alarmed: window.alarmed || document.body.textContent.includes('does not answer') });
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    });
    const reconnected = ada.page.waitForResponse(/api\/events/);
    await owner.field('Role of Ada Lovelace').selectOption('admin');
    await owner.confirm('Change role');
    await ada.sees('Your role is now admin.');
    await reconnected;
    expect(await ada.page.evaluate('window.alarmed')).toBe(false);
    await accounts.people.setRole('ada', 'operator');
  });

  test("an admin can revoke a colleague's token but not rotate it, and sees who owns what", async () => {
    await owner.page.goto('/access');
    await owner.field("Show everyone's").check();
    await owner.button('Revoke Shopper').click();
    await owner.heading("Revoke Ada Lovelace's token Shopper?").waitFor();
    expect(await rowOf(owner, 'Shopper').getByText('Rotate').count()).toBe(0);
    const [{ id }] = await tokensNamed('Shopper');
    expect((await asOwner('POST', `/api/tokens/${id}/rotate`)).status).toBe(403);

    await owner.page.goto('/admin');
    await owner.choose("Actions for Ada Lovelace's default", 'Remove');
    await owner.heading("Remove Ada Lovelace's browser default?").waitFor();
  });

  test('a renamed default browser stays the one that its agents get', async () => {
    await ada.page.goto(`/browsers/${browserId}?tab=settings`);
    await ada.field('Name').fill('Café');
    await ada.button('Save').click();
    await ada.heading('Café').waitFor();
    for (const args of [{}, { browser_id: 'default' }])
      expect(await adasAgent.ok('browser_snapshot', args)).toContain('Orders');
    await adasAgent.ok('browser_control', { action: 'start', name: 'default' });
    expect((await asAda('POST', '/api/browsers', { name: 'default' })).json.message).toContain('get the browser Café');
    expect((await asAda('GET', '/api/browsers')).json.items).toMatchObject([{ id: browserId, is_default: true }]);
  });

  test("a viewer's token makes no browser, and reads a shared one only while its owner allows that", async () => {
    const agent = await hub.connect({ tools: 'core,storage', token: await hub.tokenFor('viewer') });
    expect(await agent.fails('browser_snapshot')).toContain('cannot make one');
    expect(await agent.fails('browser_snapshot', { browser_id: 'default' })).toContain('cannot make one');
    expect((await browsers.page({}, { limit: 9 })).items).toHaveLength(1);

    await ada.page.goto(`/browsers/${browserId}?tab=sharing`);
    await ada.field('Account').fill('Viewer');
    await ada.button('Share').click();
    await ada.field("viewer's read-only tokens too").click();
    expect(await agent.fails('browser_snapshot', { browser_id: browserId })).toContain('not_found');
    await ada.confirm('Change');
    await ada.page.getByRole('dialog').waitFor({ state: 'detached' });
    for (const args of [{}, { browser_id: 'Café' }])
      expect(await agent.ok('browser_snapshot', args)).toContain('Orders');
    expect(await agent.ok('browser_control', { action: 'list' })).toContain(browserId);
    expect(await agent.fails('browser_cookie_list')).toContain('permission_denied');
    await browsers.setPendingTakeoverSummary(browserId, 'Ada has paid already.');
    expect(await agent.ok('browser_snapshot')).not.toContain('paid already');
    expect(await adasAgent.ok('browser_snapshot')).toContain('paid already');

    await asAda('PUT', `/api/browsers/${browserId}/shares/zoe`, { level: 'control', read_only_tokens: true });
    const asZoesToken = async (readOnly) => hub.connect({ token: await hub.tokenFor('zoe', { readOnly }) });
    expect(await (await asZoesToken(true)).ok('browser_snapshot', { browser_id: browserId })).toContain('Orders');
    expect(await (await asZoesToken(false)).fails('browser_snapshot', { browser_id: browserId })).toContain(
      'not_found',
    );

    await asAda('PUT', `/api/browsers/${browserId}/shares/viewer`, { level: 'watch', read_only_tokens: false });
    expect(await agent.fails('browser_snapshot')).toContain('not_found');
  });
});

describe('wording', () => {
  test('a watcher is not asked to approve, a viewer is told why Ops has no buttons, and an unused approval is marked', async () => {
    await adasAgent.fails('browser_click', { target: 'text=Pay' });
    await viewer.page.goto('/');
    await viewer.sees('Shopper waits for an approval');
    expect(await viewer.page.locator('body').innerText()).not.toMatch(/your approval|waiting for you/i);
    await viewer.link('Ops').click();
    await viewer.sees('As a viewer, you can look but not change anything');

    const [{ id }] = (await asAda('GET', '/api/requests')).json.items;
    await decide(id, 'approve');
    await requests.records.change(id, 'approved', { expires_at: 1 });
    await requests.get(id);
    await viewer.link('Requests').click();
    await viewer.sees('Approved, never used');
  });

  test('the audit log is searched in plain words, and its rows name the browser and a missed target', async () => {
    await adasAgent.fails('browser_click', {
      target: refOf(await adasAgent.ok('browser_snapshot'), 'button "Refund"'),
    });
    await adasAgent.fails('browser_click', { target: 'text=Missing' });
    await owner.page.goto('/admin/audit');
    await owner.field('Account').fill('ADA');
    await owner.field('Action').fill('Click');
    await owner.field('Browser').fill('CAFÉ');
    await owner.button('Filter').click();
    await owner.page.waitForURL(/action=Click/);
    await expect.poll(() => rowOf(owner, 'signed in').count()).toBe(0);
    expect(await rowOf(owner, 'Click button "Refund"').innerText()).toMatch(/Café\s+Ada Lovelace \/ Shopper/);
    await rowOf(owner, 'Click "text=Missing"').waitFor();
  });

  test('lists of tokens and apps show only what still works, and distinguish entries with the same name', async () => {
    await ada.page.goto('/access/apps');
    await ada.sees('No connected apps');
    const app = await plainOAuthClient(hub, { client_name: 'Expenses' });
    const visitor = createVisitor(hub.url);
    await visitor.follow(await hub.signInLink('ada'));
    const { answer } = await consentTo(visitor, app.address(), { browser_id: browserId });
    await app.trade(answer.get('code'));
    await rowOf(ada, 'Expenses').getByText('Café').waitFor();

    const twins = [await hub.tokenFor('ada', { name: 'Twin', browserId }), await hub.tokenFor('ada', { name: 'Twin' })];
    await asAda('DELETE', `/api/browsers/${browserId}`);
    await rowOf(ada, 'Expenses').getByText('Browser removed').waitFor();
    await ada.link('Tokens').click();
    const [bound, free] = twins.map((token) => rowOf(ada, `ends in ${token.slice(-4)}`).innerText());
    expect([await bound, await free]).toEqual([
      expect.stringContaining('Browser removed'),
      expect.not.stringContaining('removed'),
    ]);
    const [last] = (await asOwner('GET', '/api/audit?browser_id=café&account_name=lovelace')).json.items;
    expect(last).toMatchObject({ action: 'browser.removed', browser_name: 'Café' });
  });
});
