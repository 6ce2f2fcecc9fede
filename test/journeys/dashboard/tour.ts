import { refOf } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { consentTo, plainOAuthClient } from '../../harness/oauth.ts';
import { startSite } from '../../harness/site.ts';
import { signedIn } from '../../harness/visitor.ts';
import { openDashboard, screenOf } from './person.ts';
import { LOGIN, startShop } from './shop.ts';

/** Each place that shows text from outside gets this. Were it markup, an image would be asked for. */
const HOSTILE = '<img src=/hostile onerror=alert(1)><b>bold</b>';

const pressing = (label, text) => async (person) => {
  await person.button(label).click();
  await person.sees(text);
};
const watching = (person) => screenOf(person).connected();

/** Opens a scene's page, and waits until it has settled. */
export async function stageScene(chrome, scene, options = {}) {
  const person = await openDashboard(chrome, scene.hub, { name: scene.as, ...options });
  await showScene(person, scene);
  return person;
}

export async function showScene(person, { path, shows, before, act }) {
  await before?.(person);
  await person.page.goto(path);
  await person.sees(shows);
  await act?.(person);
  await person.page.getByText('Loading', { exact: true }).waitFor({ state: 'hidden' });
}

async function* beforeAnyBrowser({ hub, owner }) {
  const invitation = (await owner.api('POST', '/api/invitations', { role: 'operator', email: 'kim@example.com' })).json;
  const app = await plainOAuthClient(hub, { client_name: 'Expense Assistant' });
  const consent = app.address({ resource: `${hub.url}/mcp?tools=core,cdp` });

  yield { name: 'sign-in', as: null, path: '/sign-in?error=link_expired', shows: 'Make an account' };
  yield { name: 'sign-up', as: null, path: '/sign-up', shows: 'At least' };
  yield { name: 'invitation', as: null, path: invitation.url, shows: 'At least' };
  yield { name: 'invitation-failing', as: null, path: '/invite/used-up', shows: 'Sign in' };
  yield { name: 'consent', path: consent, shows: 'calls itself' };
  yield {
    name: 'consent-failing',
    path: `/consent?error=x&error_description=${encodeURIComponent(HOSTILE)}`,
    shows: HOSTILE,
  };
  yield { name: 'home-empty', path: '/', shows: 'Pick your client' };
  yield {
    name: 'connect',
    path: '/connect',
    shows: 'Pick your client',
    act: pressing('Fill in a new token', 'Waiting for its first call'),
  };
  yield { name: 'requests-empty', path: '/requests', shows: 'No agent has asked' };
  yield {
    name: 'rules-empty',
    path: '/rules',
    shows: 'Starting points',
    act: pressing(/^Payments/, 'no recent steps'),
  };
  yield {
    name: 'routines-empty',
    path: '/routines',
    shows: 'No routines',
    act: pressing('Import', 'Replace a routine'),
  };
  yield { name: 'secrets-empty', path: '/access/secrets', shows: 'No secrets' };
  yield { name: 'apps-empty', path: '/access/apps', shows: 'No connected apps' };
  yield { name: 'admin-empty', path: '/admin', shows: 'Nobody has', act: pressing('One-off browser', 'Time zone') };
  yield { name: 'ops-empty', path: '/ops', shows: 'The systemd units' };
  yield { name: 'account', path: '/account', shows: 'New password' };
}

async function* managing({ hub, owner }) {
  const app = await plainOAuthClient(hub, { client_name: HOSTILE.slice(0, 46) });
  const ada = await signedIn(hub, 'ada');
  await app.trade((await consentTo(ada, app.address())).answer.get('code'));
  await hub.addUser('kim', 'viewer');
  await owner.api('POST', '/api/tokens', {
    name: 'Nightly invoices',
    toolsets: ['core', 'pdf'],
    expires_in_ms: 2_592_000_000,
  });
  await owner.api('PUT', '/api/secrets/harbour', {
    origins: ['shop.example.com'],
    password: 'x',
    totp_seed: 'JBSWY3DPEHPK3PXP',
  });

  yield { name: 'tokens', path: '/access', shows: 'Nightly invoices' };
  yield {
    name: 'tokens-new',
    path: '/access',
    shows: 'Nightly invoices',
    act: pressing('New token', 'call the agent by it'),
  };
  yield { name: 'secrets', path: '/access/secrets', shows: '{{totp:harbour}}' };
  yield { name: 'apps', as: 'ada', path: '/access/apps', shows: '<b>bold</b>' };
  yield { name: 'people', path: '/admin/people', shows: 'Open invitations' };
  const { json: held } = await hub.api('POST', '/api/tools/process_list_processes', { name: 'nginx' });
  yield { name: 'request', path: `/requests/${held.details.request_id}`, shows: 'nginx' };
  await owner.api('POST', `/api/requests/${held.details.request_id}/decision`, { decision: 'deny', note: HOSTILE });
  yield { name: 'isolation', path: '/admin/isolation', shows: 'This hub' };
}

async function* agentAtWork({ hub, owner, shop, forbidden }) {
  const agent = await hub.connect({
    token: await hub.tokenFor('owner', { name: 'Claude Code' }),
    tools: 'core,devtools',
  });
  const create = async (name) => (await owner.api('POST', '/api/browsers', { name })).json.id;
  const [id, resting] = await Promise.all([create('purchasing'), create('research')]);
  async function call(name, args) {
    const reply = await agent.call(name, { browser_id: id, ...args });
    if (reply.isError && !reply.text.includes('approval_pending')) throw new Error(reply.text);
    return reply;
  }
  const path = `/browsers/${id}`;
  const escaped = HOSTILE.replaceAll('<', '&lt;');
  const trap = `<title>${escaped}</title><button>${escaped}</button>`;
  const waiting = async () => (await owner.api('GET', '/api/requests')).json.items[0];

  await call('browser_navigate', { url: shop.url('/shop/desk'), browser_id: resting });
  await call('browser_click', {
    target: refOf((await call('browser_navigate', { url: shop.page(trap) })).text, 'button'),
  });
  await agent.fails('browser_navigate', { browser_id: id, url: forbidden.url() });
  await call('browser_files', { action: 'put', name: 'purchase order 1042.csv', content: 'line,2\nfender,4' });
  await call('browser_start_video', { filename: 'checkout.webm' });
  const form = (await call('browser_navigate', { url: shop.url('/shop/checkout') })).text;
  await call('browser_video_chapter', { title: 'Sign in at the checkout' });
  await call('browser_stop_video');
  await call('browser_type', { target: refOf(form, 'textbox "Email"'), text: LOGIN.email });
  await owner.api('PUT', `/api/browsers/${id}/shares/kim`, { level: 'watch' });
  await call('ask_human', {
    action: 'handoff',
    reason: 'Harbour Supply wants a password and a one-time code. Please sign in.',
  });

  yield {
    name: 'copy-browser',
    path: `/browsers/${resting}`,
    shows: 'research',
    act: (person) => person.choose('Actions for research', 'Copy some sites').then(() => person.sees('its subdomains')),
  };
  yield { name: 'handoff', path, shows: 'asks you to take the wheel', act: watching };
  await owner.api('POST', `/api/requests/${(await waiting()).id}/decision`, { decision: 'approve' });
  yield {
    name: 'driving',
    path,
    shows: 'The agent has the wheel',
    act: pressing('Take the wheel', 'Clipboard'),
    leave: () => owner.api('POST', `/api/vnc-proxy/${id}/hand-back`),
  };

  await call('browser_type', { target: refOf(form, 'textbox "Password"'), text: LOGIN.password });
  await call('browser_type', { target: refOf(form, 'textbox "One-time code"'), text: LOGIN.code });
  const checkout = (await call('browser_click', { target: refOf(form, 'button "Sign in"') })).text;
  await call('browser_type', { target: refOf(checkout, 'textbox "Order reference"'), text: 'PO-1042' });
  await call('browser_click', { target: refOf(checkout, /button "Pay/) });
  await owner.api('POST', `/api/browsers/${resting}/stop`);

  yield { name: 'approval', path, shows: 'needs your approval', act: watching };
  await call('ask_human', { action: 'confirm', question: `Is this right? ${HOSTILE}`, browser_id: resting });
  yield { name: 'home', path: '/', shows: HOSTILE };
  yield { name: 'requests', path: '/requests', shows: 'Earlier' };
  yield { name: 'asleep', path: `/browsers/${resting}`, shows: 'This browser is asleep' };
  yield { name: 'watching', as: 'kim', path, shows: 'The agent has the wheel', act: watching };
  for (let request = await waiting(); request; request = await waiting()) {
    await owner.api('POST', `/api/requests/${request.id}/decision`, { decision: 'deny' });
  }

  yield { name: 'replay', path, shows: 'Timeline', act: pressing(/^Type.*One-time code/, 'Back to live') };
  yield {
    name: 'rule-from-step',
    path,
    shows: 'Timeline',
    async act(person) {
      await person.button(/^Click button "Sign in"/).click();
      await pressing('Ask me before this', 'It would have held')(person);
    },
  };
  yield { name: 'files', path: `${path}?tab=files`, shows: 'purchase order', act: watching };
  yield {
    name: 'videos',
    path: `${path}?tab=videos`,
    shows: 'checkout.webm',
    act: pressing(/^checkout.webm/, 'Sign in at the checkout'),
  };
  yield { name: 'logs', path: `${path}?tab=logs`, shows: 'Window manager', act: watching };
  yield { name: 'settings', path: `${path}?tab=settings`, shows: 'Time zone', act: watching };
  yield { name: 'sharing', path: `${path}?tab=sharing`, shows: 'kim', act: watching };
  yield { name: 'viewer', path: `/api/vnc-proxy/${id}/vnc.html`, shows: 'The agent has the wheel', act: watching };
  yield { name: 'audit', path: '/admin/audit?kind=call', shows: HOSTILE.slice(0, 20) };

  const rule = { scope: 'account', decision: 'ask', action: 'request', requests: ['POST /shop/refund'] };
  await owner.api('POST', '/api/rules', { ...rule, name: 'Refunds', sites: [shop.url()] });
  await owner.api('POST', '/api/rules', {
    scope: 'hub',
    decision: 'deny',
    name: HOSTILE,
    action: 'browser_click',
    words: ['Close account'],
  });
  yield { name: 'rules', path: '/rules', shows: HOSTILE };
  const refund = `fetch('/shop/refund', { method: 'POST', body: 'order=1042&amount=1284.50' })`;
  await call('browser_navigate', { url: shop.page(`<button onclick="${refund}">Refund the order</button>`) });
  await call('browser_click', { target: 'button' });
  yield { name: 'held-request', path, shows: 'amount=1284.50', act: watching };
  await owner.api('POST', `/api/requests/${(await waiting()).id}/decision`, { decision: 'deny' });

  await owner.api('POST', `/api/admin/browsers/${id}/parts/window_manager`, { action: 'stop' });
  yield { name: 'admin', path: '/admin', shows: 'Window manager stopped' };
}

async function* routinesAtWork({ owner, shop }) {
  const [{ id }] = (await owner.api('GET', '/api/browsers')).json.items.filter(({ name }) => name === 'purchasing');
  const form = shop.page('<label>Item <input></label> <button>Order</button>');
  const steps = [
    { action: 'navigate', value: form },
    { action: 'type', locator: { role: 'textbox', name: 'Item' }, value: '{{item}}' },
    { action: 'verify_value', locator: { role: 'textbox', name: 'Item' }, value: 'Fender' },
    { action: 'read_text', locator: { role: 'button', name: 'Order' } },
  ];
  const routine = { version: 1, name: 'reorder', description: HOSTILE, params: { item: { default: HOSTILE } }, steps };
  await owner.api('PUT', '/api/routines/reorder', { yaml: JSON.stringify(routine) });
  const rows = { rows: 'items.json', rows_base64: btoa(JSON.stringify([{ item: 'Fender' }, { item: HOSTILE }])) };
  const start = async (body) => (await owner.api('POST', '/api/routine-runs', { browser_id: id, ...body })).json.id;
  const [failed, path] = [await start({ name: 'reorder', ...rows }), '/routines/reorder'];
  const gone = { action: 'click', locator: { role: 'button', name: HOSTILE } };
  const stopped = await start({ yaml: JSON.stringify({ version: 1, name: 'old_order', steps: [steps[0], gone] }) });

  yield {
    name: 'routine-save',
    path: `/browsers/${id}`,
    shows: 'Timeline',
    act: pressing('Save as a routine', 'Another value'),
  };
  yield { name: 'routine-edit', path, shows: 'Parameters', act: pressing('Edit', 'Edit as YAML') };
  yield { name: 'routine-run', path, shows: 'Parameters', act: pressing('Run', 'How often') };
  yield { name: 'routine-rows', path: `/runs/${failed}`, shows: '1 failed' };
  yield { name: 'routine-stopped', path: `/runs/${stopped}`, shows: 'Stopped at' };
  yield { name: 'routine', path, shows: '1 failed' };
  yield { name: 'routines', path: '/routines', shows: 'old_order' };
}

async function* failing({ hub, owner }) {
  hub.services.settings.browser.executable_path = '/opt/uninstalled/chromium';
  await owner.api('POST', '/api/browsers/research/start');
  const cutOff = ({ page }) => page.route(/\/api\/(?!me)/, (route) => route.abort());

  yield { name: 'browser-failing', path: '/browsers/research', shows: 'This browser has failed' };
  yield { name: 'home-failing', path: '/', shows: 'could not start' };
  yield { name: 'browser-missing', path: '/browsers/br_gone', shows: 'No such browser' };
  yield { name: 'hub-failing', path: '/', before: cutOff, shows: 'Try again' };
}

/**
 * Takes a real hub through its states (empty, busy, failing), and yields a scene for each page on the way: a `name`,
 * whom to sign in `as`, a `path`, a text that it `shows`, and optional steps: `before`, `act` and `leave`.
 */
export async function* tour() {
  const [shop, forbidden] = await Promise.all([startShop(), startSite()]);
  const settings = {
    accounts: { sign_up: true },
    limits: { decision_wait: 0.1 },
    policy: [
      { tool: 'browser_click', target: '/^pay/i', decision: 'ask' },
      { tool: 'process_list_processes', decision: 'ask' },
    ],
  };
  const hub = await startHub({ sites: [shop], settings });
  try {
    const world = { hub, shop, forbidden, owner: await hub.signIn() };
    for (const stretch of [beforeAnyBrowser, managing, agentAtWork, routinesAtWork, failing]) {
      for await (const scene of stretch(world)) yield { hub, ...scene };
    }
  } finally {
    await hub.close();
    await Promise.all([shop.close(), forbidden.close()]);
  }
}
