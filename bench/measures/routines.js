import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { startTestBrowser } from '../contenders/exported-test.js';
import { sessionOn, startHub } from '../contenders/wheelhouse.js';
import { createDriver } from '../driver.js';
import { calm, timed } from '../machine.js';
import { FORM_FIELDS } from '../site/pages.js';
import { ACCOUNT } from '../site/site.js';
import { TASKS } from '../tasks.js';

const FENCED = /<untrusted-page>\n(.*?)\n<\/untrusted-page>/gs;
const { password } = ACCOUNT;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * For each task: the values of its first run that become parameters, other values for the replay, and whether the
 * site's own record agrees that the replay did the task with those.
 */
const ROUTINES = {
  shop: {
    used: () => ({ product: 'Rudder 1137', password }),
    replay: () => ({ product: 'Anchor 1020', password }),
    done: ({ run }) => run.signedIn && run.ordered === '20',
  },
  form: {
    used: () => ({ company: 'Quay Traders', hull: 'Aluminium' }),
    replay: () => ({ company: 'Pier Partners', hull: 'Steel' }),
    done({ run, params }) {
      const changed = { Company: params.company, Hull: params.hull };
      return FORM_FIELDS.every(({ name, value }) => run.form[name] === (changed[name] ?? value));
    },
  },
  app: {
    used: () => ({ first: '507', second: '533', answer: 'Found at the depot.' }),
    replay: () => ({ first: '512', second: '521', answer: 'Sent by boat.' }),
    done: ({ run, params }) => Object.keys(run.replies).join() === '12,21' && run.replies[21] === params.answer,
  },
  // A routine does no sums, so the total is a parameter. Its outputs must hold every amount.
  table: {
    used: ({ run }) => ({ total: run.total }),
    replay: ({ run }) => ({ total: sum(run.amounts) }),
    done({ run, params, outputs }) {
      const read = [...outputs.matchAll(/\$(\d+)/g)].map(([, amount]) => Number(amount));
      return run.total === params.total && sum(read) === params.total;
    },
  },
  wiki: {
    used: ({ run, hub }) => ({ page: /id=(\w+)/.exec(hub.transcript[0].args.url)[1], file: run.attachment, password }),
    async replay({ site, store }) {
      const { page, file } = site.prepareWiki();
      await store(file.name, page);
      return { page, file: file.name, password };
    },
    done: ({ run, site, params: { page, file } }) =>
      site.wikiFile(`pages/${page}.txt`) && site.wikiFile(`media/${file}`)?.toString() === page && run.downloaded,
  },
  flows: {
    used: ({ hub }) => ({ visit: /visit=(\d+)/.exec(hub.transcript[0].args.url)[1], path: '/arrivals' }),
    replay: () => ({ visit: String(Date.now()), path: '/departures' }),
    done: async ({ site, params }) => (await site.nodeRed.entry()).url === params.path,
  },
};

/** An agent that means to save a task reads its results with browser_read, since a mere look is no step. */
function withReads(driver, hub) {
  return {
    ...driver,
    async read(words, pattern) {
      const fact = await driver.read(words, pattern);
      await hub.call('browser_read', { target: `text=${words}` });
      return fact;
    },
    async readAll(_words, extract) {
      await driver.finish();
      return extract(await hub.call('browser_read', { target: 'table' }));
    },
  };
}

/** Runs each routine's exported test with the values of a replay. The first run warms the cache, as saving did. */
async function measureExportedTests({ world, repeats, record, each }, sources) {
  const { site } = world;
  const browser = await startTestBrowser(world);
  async function measure(name) {
    const { replay, done } = ROUTINES[name];
    const runTest = await browser.load(sources[name]);
    for (let count = 0; count <= repeats(3); count++) {
      const run = await site.beginTask(name);
      const params = await replay({ run, site, store: browser.store });
      let outputs;
      await calm();
      const ms = await timed(async () => {
        outputs = await runTest(params);
      });
      if (!outputs.includes(run.code) || !(await done({ run, site, params, outputs })))
        throw new Error(`The test did not do the task: ${outputs}`);
      if (count > 0) record(`routine: ${name}`, 'playwright-test', { ms: ms - run.serverMs });
    }
  }
  await each(Object.keys(sources), measure, 'exported test');
  await browser.close();
}

/** Does each task once, saves it, and replays it with other values. */
export async function measureRoutines(bench) {
  const { world, tasks, repeats, record, each, trace } = bench;
  const { site } = world;
  const hub = await startHub(site);
  const store = (name, content) => hub.call('browser_files', { action: 'put', name, content });
  const headers = { authorization: `Bearer ${hub.token}` };
  const sources = {};
  await each(tasks, async (name) => {
    const { used, replay, done } = ROUTINES[name];
    hub.transcript.length = 0;
    try {
      let run = await site.beginTask(name);
      const driver = createDriver(sessionOn(hub));
      if (!(await TASKS[name](withReads(driver, hub), site, run)))
        throw new Error('The first run did not do the task.');
      await hub.call('browser_routine', { action: 'save', name, params: used({ run, hub }) });
      for (let count = 0; count < repeats(3); count++) {
        run = await site.beginTask(name);
        const params = await replay({ run, site, store });
        await calm();
        const reply = await hub.call('browser_routine', { action: 'run', name, params });
        const outputs = [...reply.matchAll(FENCED)].map(([, text]) => text).join('\n');
        if (!outputs.includes(run.code) || !(await done({ run, site, params, outputs })))
          throw new Error(`The replay did not do the task: ${reply}`);
        const tokens = encode(reply).length - encode(outputs).length;
        record(`routine: ${name}`, 'wheelhouse', { calls: 1, tokens, ms: hub.transcript.at(-1).ms - run.serverMs });
      }
      const exported = await fetch(`${hub.url}/api/routines/${name}/playwright-test`, { headers });
      if (!exported.ok) throw new Error(`It was not exported: ${await exported.text()}`);
      sources[name] = (await exported.json()).source;
    } finally {
      trace(hub.transcript);
    }
  });
  await hub.close();
  await measureExportedTests(bench, sources);
}
