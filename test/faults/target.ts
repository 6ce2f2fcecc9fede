import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { apiCaller, cookieFrom } from '../harness/hub.ts';
import { serve, WHEELHOUSE } from '../harness/served-hub.ts';
import { temporaryFolder } from '../harness/temporary.ts';

export const CALL_TIMEOUT_MS = 15_000;

/** `wheelhouse serve`, to be killed, frozen and started again at one address. It all ends with the running test. */
export async function startTarget(site, { settings = {}, disk = undefined, nodeFlags = [] } = {}) {
  const folder = disk?.outside ?? temporaryFolder();
  const tempFolder = temporaryFolder();
  const written = {
    egress: { allow: site.rules },
    browser: { cleanup_interval: '2s' },
    limits: { call_timeout: `${CALL_TIMEOUT_MS}ms`, decision_wait: '100ms', calls_per_minute: 1_000_000 },
    policy: [
      { tool: 'browser_click', target: '/^Pay/', decision: 'ask' },
      { tool: 'browser_evaluate', decision: 'allow' },
      { toolset: 'cdp', decision: 'allow' },
      { request: 'POST /transfer', decision: 'ask' },
    ],
    ...settings,
  };
  writeFileSync(join(folder, 'wheelhouse.yaml'), JSON.stringify(written));
  // These run last to first, so each hub has been killed by then.
  onTestFinished(async () => {
    const runtime = createRuntime({ ...settingsSchema.parse({}), data_dir: folder }, createLogger('silent'));
    for (const { browserId } of await runtime.list()) await runtime.stop(browserId);
    await runtime.close();
    if (process.env.HUB_LOG) process.stderr.write(hubs.map(({ output }) => output.stderr).join(''));
  });

  const [node, ...script] = WHEELHOUSE;
  const how = { command: [...(disk?.enter ?? []), node, ...nodeFlags, ...script], env: { TMPDIR: tempFolder } };
  const hubs = [];
  const start = async (port) => hubs.push(await serve(disk?.inside ?? folder, ['--port', port], how));
  await start('0');
  const [{ url, port, link }] = hubs;
  const api = apiCaller(url, { cookie: await cookieFrom(link), origin: url });
  const absences = [];

  async function absent(how, work) {
    const absence = { how, from: Date.now(), to: Number.POSITIVE_INFINITY };
    absences.push(absence);
    await work();
    absence.to = Date.now();
  }

  /** The body of a request that must succeed. */
  async function must(method, path, body = undefined) {
    const { status, json, text } = await api(method, path, body);
    if (status !== 200) throw new Error(`${method} ${path} answered ${status}: ${text}`);
    return json;
  }

  return {
    url,
    folder,
    tempFolder,
    /** As the owner, signed in. */
    api,
    must,
    hub: () => hubs.at(-1),
    log: () => hubs.map(({ output }) => output.stderr).join(''),

    async everyItem(path) {
      const items = [];
      for (let cursor = ''; cursor !== null; ) {
        const page = await must('GET', `${path}?limit=500${cursor && `&cursor=${cursor}`}`);
        items.push(...page.items);
        cursor = page.next_cursor;
      }
      return items;
    },

    restart: (signal) =>
      absent('dead', async () => {
        await hubs.at(-1).end(signal);
        await start(port);
      }),

    freeze: (meanwhile) =>
      absent('frozen', async () => {
        process.kill(hubs.at(-1).pid, 'SIGSTOP');
        await meanwhile();
        process.kill(hubs.at(-1).pid, 'SIGCONT');
      }),

    withoutStore: (outage) => absent('without its store', outage),

    /** For how much of a span the hub was `dead`, `frozen` or `without its store`. */
    msAbsent: (how, from, to) =>
      absences
        .filter((absence) => absence.how === how)
        .reduce((sum, absence) => sum + Math.max(0, Math.min(to, absence.to) - Math.max(from, absence.from) + 1), 0),
  };
}
