import { expect, onTestFinished } from 'vitest';
import { apiCaller } from '../harness/hub.ts';
import { choicesOf, FORM } from './form.ts';
import { openLine } from './line.ts';
import { runRoutine, saveRoutine } from './routine-job.ts';
import { runScript } from './script-job.ts';
import { contentOf } from './shop.ts';

const TOOLSETS = ['core', 'unified', 'cdp'];
const WITHOUT_LOGIN = ['put', 'routine', 'script'];
const SDKS = ['v2', 'v1', 'v2', 'v1', 'sse'];
// A sleep interrupts every client of its browser, so only one chance in this many is taken.
const CHANCES_PER_SLEEP = 7;

/** What a client does, again and again. Each job has a key of its own, and is true if it was told that all went well. */
function jobsOf({ name, browserId, token, line, shop, target, told }) {
  const api = apiCaller(target.url, { authorization: `Bearer ${token}` });
  let [loginsTried, login] = [0, 0];

  async function open(path, key, query = '') {
    const url = shop.url(`${path}?client=${name}&job=${key}${query}`);
    const { outcome, text } = await line.call('browser_navigate', { url }, key);
    const [, shown] = (outcome === 'ok' && /heading "Login (\d+)"/.exec(text)) || [];
    if (shown === undefined) return false;
    if (Number(shown) < login) told.lostLogins.push(`${key}: login ${login} became ${shown}`);
    login = Number(shown);
    return true;
  }

  // By its key, so that a click on a page that is not the job's own finds nothing.
  const click = (label, key) => line.call('browser_click', { target: `text=${label} ${key}` }, key);

  async function decide({ text }, decision) {
    // A reply that says the approved call is still under way names none.
    const [id] = /req_\w+/.exec(text) ?? [];
    if (!id) return false;
    told.requests.add(id);
    const { status } = await target.api('POST', `/api/requests/${id}/decision`, { decision }).catch(() => ({}));
    return status === 200 && id;
  }

  async function perhapsSleep() {
    if (told.chancesToSleep++ % CHANCES_PER_SLEEP > 0) return;
    const { status } = await target.api('POST', `/api/browsers/${browserId}/stop`).catch(() => ({}));
    if (status === 200) told.sleeps++;
  }

  /** Pays by going to another page, which neither a wake nor a reload that a person denies may request again. */
  async function payAndReturn(label, key) {
    const calls = [await click(label, key)];
    told.actions.push({ key, calls });
    const approval = calls[0].outcome === 'approval_pending' && (await decide(calls[0], 'approve'));
    if (!approval) return false;
    told.approvals.push(approval);
    calls.push(await click(label, key));
    if (!calls[1].text.includes(`Done ${key}`)) return false;
    await perhapsSleep();
    await click('Nothing', key);
    const reload = await line.call('manage_tab', { action: 'refresh' }, key);
    if (reload.text.includes('approval_pending') && (await decide(reload, 'deny'))) told.heldReloads++;
    return true;
  }

  /** A rule holds the request that this click sends. Nothing but an approval may let it go. */
  async function transfer(key, decision) {
    if (!(await open('/', key))) return false;
    const held = await click('Transfer', key);
    const attempt = { key, calls: [held], mayBeApproved: false };
    told.transfers.push(attempt);
    if (held.outcome !== 'approval_pending') return false;
    attempt.mayBeApproved = decision === 'approve';
    const request_id = await decide(held, decision);
    if (!request_id) return false;
    if (decision === 'deny') return true;
    attempt.calls.push(await line.call('ask_human', { action: 'wait', request_id }, key));
    attempt.calls.push(await line.call('browser_snapshot', {}, key));
    return attempt.calls.some(({ text }) => text.includes(`Done ${key}`));
  }

  return {
    approvedRequest: (key) => transfer(key, 'approve'),
    deniedRequest: (key) => transfer(key, 'deny'),
    routine: (key) => runRoutine({ api, told }, key),
    script: (key) => runScript({ name, token, shop, target, told }, key),

    signIn: (key) => open('/sign-in', key, `&login=${++loginsTried}`),

    async order(key) {
      if (!(await open('/', key))) return false;
      const call = await click('Order', key);
      told.actions.push({ key, calls: [call] });
      return call.outcome === 'ok';
    },

    async pay(key) {
      if (!(await open('/', key))) return false;
      const calls = [await click('Pay', key)];
      told.actions.push({ key, calls });
      const approval = calls[0].outcome === 'approval_pending' && (await decide(calls[0], 'approve'));
      if (!approval) return false;
      told.approvals.push(approval);
      // One approval is for one run, however often the call is repeated.
      for (const _ of [1, 2]) calls.push(await click('Pay', key));
      const again = calls.slice(1).findLast(({ outcome }) => outcome === 'approval_pending');
      if (again) await decide(again, 'deny');
      return calls.some(({ outcome }) => outcome === 'ok');
    },

    payByLink: async (key) => (await open('/', key)) && payAndReturn('Pay by link', key),

    async payByForm(key) {
      if (!(await open('/', key))) return false;
      if ((await line.call('browser_type', { target: `#memo-${key}`, text: 'Rent' }, key)).outcome !== 'ok')
        return false;
      await perhapsSleep();
      return payAndReturn('Pay by form', key);
    },

    async put(key) {
      const args = { action: 'put', name: `${key}.txt`, content: contentOf(key) };
      const { outcome } = await line.call('browser_files', args, key);
      return outcome === 'ok' && told.files.push({ browserId, key });
    },

    async download(key) {
      if (!(await open('/', key))) return false;
      return (await click('Invoice', key)).outcome === 'ok';
    },
  };
}

async function startBrowser(target, shop, name) {
  const { id } = await target.must('POST', '/api/browsers', { name });
  const tool = (tool, args) => target.must('POST', `/api/tools/${tool}`, { browser_id: id, ...args });
  await tool('browser_navigate', { url: shop.url() });
  await tool('browser_evaluate', { function: `() => { localStorage.login = '${name}'; }` });
  // Only an orderly exit is sure to save a page's storage.
  await target.must('POST', `/api/browsers/${id}/stop`);
  return { id, name };
}

/** Clients at work in a few browsers, and all that they have been `told`. */
export async function gatherCrowd(target, shop) {
  const told = {
    calls: [],
    actions: [],
    transfers: [],
    runs: [],
    scripts: 0,
    requests: new Set(),
    approvals: [],
    files: [],
    lostLogins: [],
    chancesToSleep: 0,
    sleeps: 0,
    heldReloads: 0,
  };
  const browsers = [];
  while (browsers.length < FORM.browsers) browsers.push(await startBrowser(target, shop, `b${browsers.length}`));
  await saveRoutine(target, shop);
  const clients = [];
  let working = true;

  for (let index = 0; index < FORM.clients; index++) {
    const [name, browserId] = [`c${index}`, browsers[index % browsers.length].id];
    const { token } = await target.must('POST', '/api/tokens', { name, browser_id: browserId, toolsets: TOOLSETS });
    const calls = [];
    const line = openLine(target, token, SDKS[index % SDKS.length], calls);
    const jobs = jobsOf({ name, browserId, token, line, shop, target, told });
    clients.push({ name, browserId, line, calls, jobs, done: [] });
  }

  async function work({ name, jobs, done, line }) {
    const choices = choicesOf(name);
    for (let number = 0; working; ) {
      for (const job of choices.shuffled(Object.keys(jobs))) {
        const from = Date.now();
        if (working && (await jobs[job](`${name}k${number++}z`))) done.push({ job, from });
      }
    }
    await line.close();
  }

  const loops = Promise.all(clients.map(work));
  async function stop() {
    working = false;
    await loops;
    told.calls = clients.flatMap(({ calls }) => calls);
    // A slow download is announced in whichever reply comes next.
    for (const { calls, browserId } of clients) {
      const announced = calls.flatMap(({ text }) => [...text.matchAll(/Downloaded "(\w+)\.txt"/g)]);
      told.files.push(...announced.map(([, key]) => ({ browserId, key })));
    }
  }
  onTestFinished(() => {
    working = false;
  });

  /** Waits until `lacks` finds nothing to say of any client, given the time at which the wait began. */
  function until(lacks) {
    const now = Date.now();
    const lacking = (client) => lacks(client, now) && `${client.name}, last told: ${client.calls.at(-1)?.text}`;
    return Promise.race([loops, expect.poll(() => clients.map(lacking).filter(Boolean)).toEqual([])]);
  }

  return {
    told,
    browsers,
    stop,
    jobsDone: () => clients.reduce((sum, { done }) => sum + done.length, 0),
    /** Until each client has begun and ended that many calls, well or badly. */
    eachHasCalled: (count) => until(({ calls }, now) => calls.filter(({ from }) => from >= now).length < count),
    /** Until each client has done a job well, and every kind of job has been done well. */
    worksAgain: () =>
      until(({ done, jobs }, now) => {
        const kinds = new Set(
          clients.flatMap((each) => each.done.filter(({ from }) => from >= now).map(({ job }) => job)),
        );
        // Only a page shows whether the login is still there.
        return (
          kinds.size < Object.keys(jobs).length ||
          !done.some(({ job, from }) => from >= now && !WITHOUT_LOGIN.includes(job))
        );
      }),
  };
}
