import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sha256 } from '../harness/files.ts';
import { cgroupsOf, filesBelow, processesOf } from './census.ts';
import { report } from './form.ts';
import { isResultsFile, isUnderWay } from './routine-job.ts';
import { contentOf } from './shop.ts';
import { CALL_TIMEOUT_MS } from './target.ts';

// What a busy machine may add to a deadline. A call that nothing bounds takes longer, since an outage waits for it.
const LATE_MS = CALL_TIMEOUT_MS + 10_000;
// After any other error a client may take it that nothing was done, and repeat the call.
const MAY_HAVE_ACTED = ['ok', 'outcome_unknown', 'timeout', 'transport'];
const LASTING_FILES =
  /^(wheelhouse\.(yaml|db(-journal|-wal|-shm)?)|secret\.key|welcomed|hub\.lock|journal-backlog\/reserve)$/;

function inWords({ tool, key, sdk, outcome, text, from, to, sent = to }) {
  const when = from ? `, at ${new Date(from).toISOString()}, ${sent - from} ms to connect, ${to - sent} to answer` : '';
  return `${tool} ${key} (${sdk}${when}) ${outcome}: ${text.slice(0, 300)}`;
}

function tally(words) {
  const counts = {};
  for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

function judgeAnswers(target, { calls }) {
  const took = ({ from, to }) => to - from - target.msAbsent('frozen', from, to) - target.msAbsent('dead', from, to);
  const none = (what, matches) => expect.soft(calls.filter(matches).slice(0, 5).map(inWords), what).toEqual([]);
  none('late answers', (call) => took(call) > LATE_MS);
  none('errors that explain nothing', ({ outcome }) => ['internal', 'unreadable', 'hung'].includes(outcome));
  function mayBreak({ key, sdk, from, to }) {
    // A client may first learn with its next call that its connection has gone.
    const since = calls.findLast((earlier) => earlier.key[1] === key[1] && earlier.to < from)?.from ?? from;
    // A stream is cut when its token can no longer be checked.
    return ['dead', ...(sdk !== 'v2' ? ['without its store'] : [])].some((how) => target.msAbsent(how, since, to) > 0);
  }
  none('broken connections to a hub that lived', (call) => call.outcome === 'transport' && !mayBreak(call));
  return { outcomes: tally(calls.map(({ outcome }) => outcome)), slowestMs: Math.max(...calls.map(took)) };
}

function judgeActions(shop, { actions }) {
  const wrong = actions.filter(({ key, calls }) => {
    const most = calls.some(({ outcome }) => MAY_HAVE_ACTED.includes(outcome)) ? 1 : 0;
    const least = calls.some(({ text }) => text.includes(`Done ${key}`)) ? 1 : 0;
    return shop.timesDone(key) > most || shop.timesDone(key) < least;
  });
  const accounts = wrong.map(({ key, calls }) => [`done ${shop.timesDone(key)} times`, ...calls.map(inWords)]);
  expect.soft(accounts, 'actions that ran twice, or not as the client was told').toEqual([]);
  expect.soft(shop.emptyForms, 'forms that were sent without what had been typed').toEqual([]);
  return { actions: actions.filter(({ key }) => shop.timesDone(key) > 0).length };
}

function judgeTransfers(shop, { transfers }) {
  const wrong = transfers.filter(({ key, calls, mayBeApproved }) => {
    const least = calls.some(({ text }) => text.includes(`Done ${key}`)) ? 1 : 0;
    return shop.timesDone(key) > Number(mayBeApproved) || shop.timesDone(key) < least;
  });
  const accounts = wrong.map(({ key, calls }) => [`sent ${shop.timesDone(key)} times`, ...calls.map(inWords)]);
  expect.soft(accounts, 'held requests that left twice, or with no approval').toEqual([]);
  return { heldRequests: transfers.length, sentRequests: transfers.filter(({ key }) => shop.timesDone(key)).length };
}

/** A run whose start was never answered may exist too, so the rows are those of every run that the hub has. */
async function judgeRuns(target, shop, { runs }) {
  const listed = () => target.everyItem('/api/routine-runs');
  await expect.poll(async () => (await listed()).filter(isUnderWay)).toEqual([]);
  const ids = (await listed()).map(({ id }) => id);
  expect
    .soft(
      runs.filter(({ id }) => id && !ids.includes(id)),
      'lost runs',
    )
    .toEqual([]);
  const rows = new Map();
  for (const id of ids) {
    for (const row of await target.everyItem(`/api/routine-runs/${id}/rows`)) rows.set(row.params.job, row);
  }
  const TIMES = { succeeded: [1], pending: [0], absent: [0] };
  const wrong = runs
    .flatMap(({ keys }) => keys.map((key) => ({ key, status: 'absent', ...rows.get(key), done: shop.timesDone(key) })))
    .filter(({ status, done }) => !(TIMES[status] ?? [0, 1]).includes(done));
  expect.soft(wrong, 'rows that ran twice, or not as their status says').toEqual([]);
  return { rows: tally([...rows.values()].map(({ status }) => status)) };
}

async function judgeJournal(target, told) {
  // The entries of these name no job.
  const calls = told.calls.filter(({ tool }) => !['ask_human', 'browser_snapshot'].includes(tool));
  const rows = await target.everyItem('/api/audit');
  const named = (tool, key) => `${tool} ${key}`;
  const succeeded = rows.filter(({ kind, outcome }) => kind === 'call' && outcome === 'ok');
  const written = tally(
    succeeded.map((row) => named(row.action, /c\dk\d+z/.exec(row.summary + JSON.stringify(row.details)))),
  );
  const sent = tally(calls.map(({ tool, key }) => named(tool, key)));
  const acknowledged = tally(calls.filter(({ outcome }) => outcome === 'ok').map(({ tool, key }) => named(tool, key)));
  const wrong = Object.keys(sent).filter(
    (name) => (written[name] ?? 0) < (acknowledged[name] ?? 0) || written[name] > sent[name],
  );
  expect.soft(wrong, 'calls that are missing from the journal, or in it twice').toEqual([]);
  return { journalRows: rows.length };
}

async function judgeApprovals(target, { requests, approvals }) {
  const lost = [];
  for (const id of requests) {
    const { state } = (await target.api('GET', `/api/requests/${id}`)).json;
    if (approvals.includes(id) ? !['approved', 'used'].includes(state) : !state) lost.push(`${id}: ${state}`);
  }
  expect.soft(lost, 'lost requests and approvals').toEqual([]);
  return { approvals: approvals.length };
}

/** Every listed file is whole, whether or not its client heard of it. Resolves with the blobs that there should be. */
async function judgeFiles(target, { files }, browsers) {
  const listed = [];
  for (const { id } of browsers) listed.push(...(await target.everyItem(`/api/browsers/${id}/files`)));
  const damaged = [];
  for (const { id, name } of listed.filter(({ name }) => !isResultsFile(name))) {
    const { text } = await target.api('GET', `/api/files/${id}`);
    if (sha256(text) !== sha256(contentOf(name.replace('.txt', '')))) damaged.push(name);
  }
  const names = new Set(listed.map(({ browser_id, name }) => `${browser_id}/${name}`));
  const lost = files.filter(({ browserId, key }) => !names.has(`${browserId}/${key}.txt`));
  expect.soft({ lost, damaged }, 'files').toEqual({ lost: [], damaged: [] });
  return listed.map(({ browser_id, id }) => `files/${browser_id}/${id}`).sort();
}

async function judgeLogins(target, shop, { lostLogins }, browsers) {
  expect.soft(lostLogins, 'lost logins').toEqual([]);
  for (const { id, name } of browsers) {
    const open = () => target.api('POST', '/api/tools/browser_navigate', { browser_id: id, url: shop.url() });
    await expect.poll(async () => (await open()).text).toContain(`Kept ${name}`);
  }
}

/** Each browser has one of each part, nothing frozen, and nothing waiting to be fetched. */
async function judgeSandboxes(target, browsers) {
  const ONE_EACH = { worker: 1, display: 1, 'window manager': 1, chromium: 1, network: 1 };
  for (const { id } of browsers) {
    const parts = () => processesOf(id).map(({ part, state }) => (state === 'T' ? `frozen ${part}` : part));
    await expect.poll(() => parts().filter((part) => part.startsWith('frozen'))).toEqual([]);
    await expect.poll(() => tally(parts())).toMatchObject(ONE_EACH);
    await expect.poll(() => filesBelow(join(target.folder, 'browsers', id, 'profile/wheelhouse-staging'))).toEqual([]);
  }
}

/** No tab is left of a CDP client's context. */
async function judgeContexts(target, browsers) {
  for (const { id } of browsers) {
    const tabs = () => target.must('POST', '/api/tools/browser_tabs', { browser_id: id, action: 'list' });
    await expect.poll(async () => JSON.stringify(await tabs())).not.toContain('by=script');
  }
}

/** A hub clears away what a write that was cut off has left, once that is too old to be another replica's. */
async function judgeBlobs(target, wanted) {
  const blobs = () => filesBelow(join(target.folder, 'blobs')).filter((key) => !key.startsWith('thumbnails/'));
  if (blobs().length > wanted.length) {
    for (const key of blobs()) utimesSync(join(target.folder, 'blobs', key), 1, 1);
    await target.restart('SIGTERM');
  }
  await expect.poll(blobs).toEqual(wanted);
}

/** Removes the browsers and ends the hub, after which only the store may be there. */
export async function expectNothingLeft(target, browserIds) {
  for (const { id } of await target.everyItem('/api/browsers')) await target.must('DELETE', `/api/browsers/${id}`);
  expect(await target.hub().end('SIGINT')).toBe(0);
  expect({
    processes: browserIds.flatMap(processesOf),
    cgroups: browserIds.flatMap(cgroupsOf),
    data: filesBelow(target.folder).filter((path) => !LASTING_FILES.test(path)),
    temporary: readdirSync(target.tempFolder),
  }).toEqual({ processes: [], cgroups: [], data: [], temporary: [] });
}

/** Once the faults are over: holds all that the clients were told against what the site and the hub now say. */
export async function judge(title, { target, shop, crowd }, faults) {
  const { told, browsers } = crowd;
  await crowd.worksAgain();
  await crowd.stop();
  const rows = await judgeRuns(target, shop, told);
  await judgeLogins(target, shop, told, browsers);
  await judgeSandboxes(target, browsers);
  await judgeContexts(target, browsers);
  const blobs = await judgeFiles(target, told, browsers);
  report(title, {
    faults: tally(faults),
    calls: told.calls.length,
    sleeps: told.sleeps,
    heldReloads: told.heldReloads,
    ...judgeAnswers(target, told),
    ...judgeActions(shop, told),
    scripts: told.scripts,
    ...judgeTransfers(shop, told),
    ...rows,
    ...(await judgeJournal(target, told)),
    ...(await judgeApprovals(target, told)),
    files: blobs.length,
  });
  await judgeBlobs(target, blobs);
  await expectNothingLeft(
    target,
    browsers.map(({ id }) => id),
  );
}
