import { startContender } from '../contenders/contenders.js';
import { sessionOn, startHub } from '../contenders/wheelhouse.js';
import { createDriver } from '../driver.js';
import { calm, startXvfb, timed } from '../machine.js';
import { startSite } from '../site/site.js';
import { TASKS } from '../tasks.js';

const AGENTS = 8;

/** One hub, and for each agent a connection and a browser. */
async function hubSessions(name, sites, opened) {
  const env = { WHEELHOUSE_BROWSER_MAX_BROWSERS: String(AGENTS + 1) };
  const hub = await startHub({ hosts: sites.flatMap(({ hosts }) => hosts) }, { env });
  opened.unshift(hub);
  const sessions = [];
  for (const index of sites.keys()) {
    const browser_id = `agent-${index}`;
    const client = await hub.connect();
    opened.unshift(client);
    await client.call('browser_control', { action: 'start', name: browser_id });
    const call = (tool, args) => client.call(tool, { ...args, browser_id });
    sessions.push(sessionOn({ ...client, call }, name.endsWith(':best')));
  }
  return sessions;
}

/** For each agent a server, a browser and a display, so that no window covers another. */
async function peerSessions(name, sites, opened, world) {
  const sessions = [];
  for (const site of sites) {
    const xvfb = await startXvfb();
    opened.unshift(xvfb);
    sessions.push(await startContender(name, { ...world, site, display: xvfb.name }));
    opened.unshift(sessions.at(-1));
  }
  return sessions;
}

/** Does each task once, beginning with another than its neighbour. Gives how many the site confirms. */
async function work(session, site, tasks, first) {
  let finished = 0;
  for (const task of [...tasks.slice(first), ...tasks.slice(0, first)]) {
    try {
      const run = await site.beginTask(task);
      if (!(await TASKS[task](createDriver(session, { patient: true }), site, run)))
        throw new Error('The site does not confirm it.');
      finished += 1;
    } catch (error) {
      console.error(`Not finished: ${task}: ${error.message.slice(0, 300)}`);
    }
  }
  return finished;
}

async function measureContender({ world, tasks, repeats, record }, name, sites) {
  const opened = [];
  try {
    const sessions = await (name.startsWith('wheelhouse') ? hubSessions : peerSessions)(name, sites, opened, world);
    for (const [index, session] of sessions.entries()) {
      await session.act([{ action: 'open', url: sites[index].url('/hello'), loads: true }]);
    }
    for (let round = 0; round < repeats(1); round++) {
      await calm(20_000);
      let finished = 0;
      const ms = await timed(async () => {
        const counts = sessions.map((session, index) => work(session, sites[index], tasks, index % tasks.length));
        for (const count of await Promise.all(counts)) finished += count;
      });
      record('agents', name, { per_minute: (finished * 60_000) / ms, unfinished: AGENTS * tasks.length - finished });
    }
  } finally {
    for (const part of opened) await part.close();
  }
}

/** Each agent has a copy of the site, so that the site's record of a run is that agent's alone. */
export async function measureAgents(bench) {
  const sites = [];
  try {
    while (sites.length < AGENTS) sites.push(await startSite());
    for (const site of sites) for (const task of bench.tasks) await site.beginTask(task);
    const servers = bench.contenders.filter((name) => name !== 'raw-cdp' && !name.endsWith(':informed'));
    await bench.each(servers, (name) => measureContender(bench, name, sites), 'agents');
  } finally {
    for (const site of sites) await site.close();
  }
}
