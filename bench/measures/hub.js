import { join } from 'node:path';
import { openSqlite } from '../../src/store/sqlite.ts';
import { STORE_FILE } from '../../src/store/store.ts';
import { sessionOn, startHub } from '../contenders/wheelhouse.js';
import { createDriver } from '../driver.js';
import { calm, cpuMs, scratchFolder, timed } from '../machine.js';

const [AWAKE, ASLEEP, JOURNAL_ROWS] = [30, 1000, 1_000_000];
const CLICKS_A_SAMPLE = 40;
const WEEK_MS = 7 * 24 * 3600 * 1000;

/** Resolves with a function that clicks a button, once the hub has done so `warmUp` times. */
async function readyToClick(hub, site, warmUp) {
  const driver = createDriver(sessionOn(hub));
  driver.open(site.url('/buttons'));
  const target = await driver.see({ role: 'button', name: 'Count' });
  const click = () => hub.call('browser_click', { target });
  for (let done = 0; done < warmUp; done++) await click();
  await calm(10_000);
  return click;
}

const series = (count) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})`;
const JOURNAL_COLUMNS = 'at, kind, action, summary, outcome, actor_kind, account_name, browser_id, details';

/** `commit` writes one journal row to a copy of the hub's store, and gives the processor time that it took. */
async function copyOfStore(dataDir) {
  const path = join(scratchFolder(), STORE_FILE);
  const original = await openSqlite(join(dataDir, STORE_FILE));
  original.prepare('vacuum into ?').run([path]);
  original.close();
  const copy = await openSqlite(path);
  const insert = copy.prepare(
    `insert into journal (${JOURNAL_COLUMNS}) values (?, 'call', 'a', 's', 'ok', 'agent', 'a', 'b', '{}')`,
  );
  return {
    commit() {
      const before = process.cpuUsage();
      insert.run([Date.now()]);
      const { user, system } = process.cpuUsage(before);
      return (user + system) / 1000;
    },
    close: () => copy.close(),
  };
}

export async function measureHubCpu({ world, record, repeats }) {
  const hub = await startHub(world.site);
  try {
    const click = await readyToClick(hub, world.site, 200);
    const copy = await copyOfStore(hub.dataDir);
    for (let sample = 0; sample < repeats(5); sample++) {
      const before = cpuMs(hub.pid);
      const commits = [];
      // A commit follows each click, as the hub's does: in a tight loop, with warm caches, it would cost far less.
      while (commits.length < CLICKS_A_SAMPLE) commits.push(await click().then(copy.commit));
      const whole_ms = (cpuMs(hub.pid) - before) / CLICKS_A_SAMPLE;
      const commit_ms = commits.sort((a, b) => a - b)[CLICKS_A_SAMPLE / 2];
      record('hub', 'wheelhouse', { ms: whole_ms - commit_ms, commit_ms });
    }
    copy.close();
  } finally {
    await hub.close();
  }
}

/** Sleeping copies of the one browser's record, and a week of calls by 20 accounts, of which one in 50 failed. */
async function fillStore(dataDir) {
  const store = await openSqlite(join(dataDir, STORE_FILE));
  const copied = `owner_id, persistent, options, allowed_addresses, state, state_changed_at, generation, headless, ref_floor,
    failures, created_at, last_used_at`;
  store.exec(`pragma cache_size = -500000;
    ${series(ASLEEP)} insert into browsers (id, name, ${copied})
      select substr(id, 1, length(id) - 4) || printf('%04d', i), 'asleep-' || i, ${copied} from n, browsers where name = 'default';
    delete from journal;
    ${series(JOURNAL_ROWS)} insert into journal (${JOURNAL_COLUMNS})
      select ${Date.now() - WEEK_MS} + i * ${Math.floor(WEEK_MS / JOURNAL_ROWS)}, 'call', iif(i % 3, 'browser_click', 'browser_navigate'),
        'Click button "Save" on example.com', iif(i % 50, 'ok', 'timeout'), 'agent', 'account-' || (i % 20),
        (select substr(id, 1, length(id) - 4) from browsers limit 1) || printf('%04d', 1 + i % ${ASLEEP}),
        '{"effect":"act","arguments":{"target":"e12"},"url":"https://example.com/orders"}' from n`);
  store.close();
}

const DAY_MS = WEEK_MS / 7;
const dashboardQueries = (now) => ({
  browsers: '/api/browsers',
  timeline: '/api/browsers/asleep-7/timeline',
  requests: '/api/requests',
  system: '/api/system',
  audit: '/api/audit',
  'audit by account': '/api/audit?account_name=account-3',
  'audit of failures': '/api/audit?outcome=failed',
  'audit of a rare action': '/api/audit?action=browser_drag',
  'audit of a rare action of a common kind': '/api/audit?kind=call&action=browser_drag',
  'audit since a day': `/api/audit?since=${now - 6 * DAY_MS}`,
  'audit until a day': `/api/audit?until=${now - 6 * DAY_MS}`,
  'audit by account until a day': `/api/audit?account_name=account-3&until=${now - 6 * DAY_MS}`,
  'audit between two days': `/api/audit?since=${now - 6 * DAY_MS}&until=${now - DAY_MS}`,
});

export async function measureCrowd({ world: { site }, record, repeats }) {
  async function timeClicks(hub, state) {
    const click = await readyToClick(hub, site, 30);
    for (let done = 0; done < repeats(60); done++) record('crowd', state, { ms: await timed(click) });
  }

  const empty = await startHub(site);
  const headers = await empty.signIn();
  await timeClicks(empty, 'empty').finally(empty.close);
  await fillStore(empty.dataDir);

  const { dataDir, token } = empty;
  const hub = await startHub(site, { dataDir, token, env: { WHEELHOUSE_BROWSER_MAX_BROWSERS: String(AWAKE) } });
  try {
    for (let index = 1; index < AWAKE; index++) {
      await hub.call('browser_navigate', { url: site.url('/hello'), browser_id: `asleep-${index}` });
    }
    await hub.call('browser_control', { action: 'start', name: 'default' });
    await timeClicks(hub, 'crowded');
    for (const [name, path] of Object.entries(dashboardQueries(Date.now()))) {
      async function ask() {
        const response = await fetch(hub.url + path, { headers });
        const body = await response.text();
        if (!response.ok) throw new Error(`${path}: ${body}`);
      }
      for (let done = 0; done < 3; done++) record('queries', name, { ms: await timed(ask) });
    }
  } finally {
    await hub.close();
  }
}
