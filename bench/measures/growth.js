import { withContender } from '../contenders/contenders.js';
import { startHub } from '../contenders/wheelhouse.js';
import { allPids, calm, cpuOfAllMs, eventually, privateMegabytes, timed } from '../machine.js';
import { ACCOUNT } from '../site/site.js';

const ROWS = [10_000, 100_000];
const LINES = 100_000;
const TABS = 100;
const CLICKS_A_SAMPLE = 20;

/** The time that `work` took, and the processor time of the hub and all that it runs. */
async function cost(work) {
  await calm();
  const before = cpuOfAllMs();
  const ms = await timed(work);
  return { ms, cpu_ms: cpuOfAllMs() - before };
}

const megabytes = () => privateMegabytes(allPids().filter((pid) => Number(pid) !== process.pid));

/** Runs `work` on a new hub, whose one browser has shown a small page. */
async function withHub({ world: { site }, trace }, work) {
  const env = { WHEELHOUSE_BROWSER_WARM_SPARES: '0', WHEELHOUSE_BROWSER_MAX_TABS_PER_BROWSER: String(TABS) };
  const hub = await startHub(site, { env });
  try {
    await hub.call('browser_navigate', { url: site.url('/hello') });
    await work(hub);
  } finally {
    trace(hub.transcript);
    await hub.close();
  }
}

/** Chromium may need longer for the page than a call has. The reply says so, and an agent would ask again. */
async function patiently(ask, tries = 3) {
  try {
    const reply = await ask();
    return tries > 1 && /No matches.*still loading/s.test(reply) ? patiently(ask, tries - 1) : reply;
  } catch (error) {
    if (tries === 1 || !/still laying out|too busy|not read in time/.test(error.message)) throw error;
    return patiently(ask, tries - 1);
  }
}

async function rows({ world: { site }, record }, hub, count) {
  const run = site.beginRun();
  const before = megabytes();
  const figures = await cost(async () => {
    await hub.call('browser_navigate', { url: site.url(`/rows?count=${count}`) });
    const found = await patiently(() => hub.call('browser_find', { text: `Order ${count}` }));
    const [, target] = new RegExp(`Order ${count}.*?button.*?ref=(\\w+)`).exec(found) ?? [];
    if (!target) throw new Error(`The last row was not found: ${found}`);
    await hub.call('browser_click', { target });
  });
  await eventually('the click on the last row', () => run.basket.join() === String(count));
  record('rows', String(count), { ...figures, mb: megabytes() - before });
}

/** What the same page costs a bare Chromium, to load and lay out. */
const bareRows = ({ world, record }, count) =>
  withContender('raw-cdp', world, async (session) => {
    const before = megabytes();
    const figures = await cost(async () => {
      await session.act([{ action: 'open', url: world.site.url(`/rows?count=${count}`), loads: true }]);
      await session.look({ kind: 'text' });
    });
    record('rows', `${count}, bare Chromium`, { ...figures, mb: megabytes() - before });
  });

async function flood({ world: { site }, record }, hub) {
  const before = megabytes();
  const figures = await cost(async () => {
    await hub.call('browser_navigate', { url: site.url(`/chatter?count=${LINES}`) });
    await hub.call('browser_wait_for', { text: 'All said' });
    const log = await hub.call('browser_console_messages');
    if (!log.includes(`line ${LINES}`)) throw new Error(`The last line is not in the log: ${log.slice(0, 300)}`);
  });
  record('console flood', 'wheelhouse', { ...figures, mb: megabytes() - before });
}

async function tabs({ world: { site }, record, repeats }, hub) {
  // Once a site has a secret, each of its tabs could show it, and the hub has more to watch.
  await hub.call('browser_navigate', { url: site.url('/shop') });
  await hub.call('browser_type', { target: '[type=password]', text: ACCOUNT.password, submit: true });
  const [, target] = /button "Count".*?ref=(\w+)/.exec(
    await hub.call('browser_navigate', { url: site.url('/buttons') }),
  );
  async function clicks() {
    for (let done = 0; done < CLICKS_A_SAMPLE; done++) await hub.call('browser_click', { target });
  }
  async function sample(name) {
    await clicks();
    await calm(20_000);
    for (let round = 0; round < repeats(5); round++) {
      const { ms, cpu_ms } = await cost(clicks);
      record('tabs', name, { ms: ms / CLICKS_A_SAMPLE, cpu_ms: cpu_ms / CLICKS_A_SAMPLE });
    }
  }
  // The second sample must not gain from code that has only then been compiled.
  for (let round = 0; round < 5; round++) await clicks();
  await sample('1');
  for (let open = 1; open < TABS; open++) await hub.call('browser_tabs', { action: 'new', url: site.url('/hello') });
  await hub.call('browser_tabs', { action: 'select', index: 0 });
  await sample(String(TABS));
}

export function measureGrowth(bench) {
  const repeated = (work) => async () => {
    for (let round = 0; round < bench.repeats(3); round++) await withHub(bench, work);
  };
  const parts = {
    ...Object.fromEntries(ROWS.map((count) => [`${count} rows`, repeated((hub) => rows(bench, hub, count))])),
    ...Object.fromEntries(ROWS.map((count) => [`${count} bare rows`, () => bareRows(bench, count)])),
    flood: repeated((hub) => flood(bench, hub)),
    tabs: () => withHub(bench, (hub) => tabs(bench, hub)),
  };
  return bench.each(Object.keys(parts), (name) => parts[name](), 'growth');
}
