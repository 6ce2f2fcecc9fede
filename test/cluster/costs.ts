// Measures what docs/performance.md sizes a cluster from: `MEASURE=1 npm run test:cluster`. Times are processor times.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { pause } from '../../src/base/waiting.ts';
import { createListener, WORKER_LISTENER_PORT, writeFinding } from '../../src/protocol/listener.ts';
import { LINK_VERSION } from '../../src/protocol/worker-link.ts';
import { createCredentials } from '../../src/runtimes/kubernetes/credentials.ts';
import { LABELS, nameOf } from '../../src/runtimes/kubernetes/manifests.ts';
import { connectAgent } from '../harness/agent.ts';
import { API_URL, CONTROL_PLANE, hostFolder, kubectl, objects } from '../harness/cluster.ts';
import { startMembersSite } from '../harness/members-site.ts';
import { startPostgres } from '../harness/postgres-server.ts';
import { BROWSERS, hubPid, hubPods, inPod, installRelease, urlOf } from './release.ts';

const CALLS = 200;
const PICTURED_CALLS = 40;
const THUMBNAILS = '(select count(distinct blob_key) from thumbnails)';
const STAND_INS = 1000;
const PASSES = 3;
const IDLE_SECONDS = 20;

const report = (what, amount) => console.log(`${what}: ${Number(amount.toFixed(2))}`);

function adminApi() {
  const [ca, cert, key] = ['ca.crt', 'admin.crt', 'admin.key'].map((name) =>
    readFileSync(hostFolder('cp', 'pki', name)),
  );
  const agent = new Agent({ ca, cert, key, keepAlive: true, maxSockets: 8 });
  return async (method, path, type, body) => {
    const sent = request(API_URL + path, { method, agent, headers: { 'content-type': type } });
    const [response] = await once(sent.end(JSON.stringify(body)), 'response');
    const reply = (await response.toArray()).join('');
    expect(response.statusCode, reply).toBeLessThan(300);
  };
}

/** Copies of a real browser's row and pod, which no node runs. One listener here answers for them all, as idle workers. */
async function addStandIns(database, model) {
  const ids = Array.from({ length: STAND_INS }, (_, index) => `br_copy${index}`);
  const credentials = createCredentials(hostFolder('cp', 'volumes/data-0/wheelhouse'));
  const pings = { count: 0 };
  const listener = createListener(credentials.of, (socket, { browserId }) => {
    const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
    writeFinding(socket, 'closed');
    send({ type: 'hello', version: LINK_VERSION, browserId, generation: 1 });
    createInterface({ input: socket })
      .on('error', () => {})
      .on('line', (line) => {
        pings.count += 1;
        send({ type: 'result', id: JSON.parse(line).id, value: [], nextRef: 1 });
      });
  });
  await once(listener.listen(WORKER_LISTENER_PORT, CONTROL_PLANE), 'listening');
  onTestFinished(() => void listener.close());

  const send = adminApi();
  const pods = `/api/v1/namespaces/${BROWSERS}/pods`;
  async function addPod(id) {
    const labels = { ...model.metadata.labels, [LABELS.browser]: id, [LABELS.generation]: '1' };
    const metadata = { name: nameOf(id), labels, annotations: model.metadata.annotations };
    const spec = { ...model.spec, nodeName: undefined, schedulerName: 'none' };
    await send('POST', pods, 'application/json', { metadata, spec });
    await send('PATCH', `${pods}/${nameOf(id)}/status`, 'application/merge-patch+json', {
      status: { podIP: CONTROL_PLANE },
    });
  }
  // No hub may look while a pod lacks its row or its address.
  await kubectl('scale', 'deployment/wheelhouse', '--replicas=0');
  await kubectl('wait', '--for=delete', '--timeout=120s', 'pod', '--selector=app.kubernetes.io/component=hub');
  await Promise.all(ids.map(addPod));
  await database.query(
    `insert into browsers select (jsonb_populate_record(b, jsonb_build_object('id', copy, 'name', copy, 'generation', 1))).*
     from browsers b, unnest($1::text[]) copy`,
    [ids],
  );
  await kubectl('scale', 'deployment/wheelhouse', '--replicas=1');
  await kubectl('rollout', 'status', 'deployment/wheelhouse');
  return pings;
}

/** Of the hub's process in a pod. */
async function usageOf(pod) {
  const pid = await hubPid(pod);
  const fields = (await inPod(pod, 'cat', `/proc/${pid}/stat`)).split(') ')[1].split(' ').map(Number);
  return { ms: (fields[11] + fields[12]) * 10, megabytes: fields[21] / 256 };
}

test('costs', { timeout: 1_800_000 }, async () => {
  const site = await startMembersSite({ host: CONTROL_PLANE });
  const postgres = await startPostgres({ host: CONTROL_PLANE });
  const database = new pg.Client(postgres.url);
  await database.connect();
  onTestFinished(() => database.end().then(postgres.remove).then(site.close));
  const number = async (query) => Number((await database.query(`select ${query} as n`)).rows[0].n);
  const counts = async () => ({
    'writing transactions': await number('pg_snapshot_xmax(pg_current_snapshot())'),
    'bytes of log': await number("pg_current_wal_insert_lsn() - '0/0'"),
    thumbnails: await number(THUMBNAILS),
  });
  const egress = { public: false, allow: [site.rules[0]] };
  await installRelease(postgres.url, {
    egress,
    browser: { cleanup_interval: '5s' },
    limits: { calls_per_minute: 100_000 },
  });
  const [hub] = await hubPods();
  const [token] = /\bwh_[\w-]+/.exec(await inPod(hub, 'wheelhouse', 'connect', 'claude-code'));
  const agent = await connectAgent(urlOf(hub), token);
  await expect.poll(async () => (await agent.call('browser_snapshot')).isError).toBe(false);
  await site.signIn(agent, 'ada');

  async function measureCalls(what, count, call) {
    const [before, countsBefore] = [await usageOf(hub), await counts()];
    for (let done = 0; done < count; done += 1) await call();
    const [after, countsAfter] = [await usageOf(hub), await counts()];
    report(`${what}, hub's ms`, (after.ms - before.ms) / count);
    for (const name in countsAfter) report(`${what}, ${name}`, (countsAfter[name] - countsBefore[name]) / count);
  }
  const type = (where = {}) => agent.ok('browser_type', { target: '[name=item]', text: 'tea', ...where });
  report('Hub with one browser, MB', (await usageOf(hub)).megabytes);
  await measureCalls('One of the first calls', CALLS, type);

  // A browser with no screen gets no thumbnails, whose number depends on the pauses between calls.
  const bare = { browser_id: 'bare' };
  await agent.ok('browser_control', { action: 'start', name: 'bare', headless: true });
  await site.signIn(agent, 'ada', bare);
  await measureCalls('A call with no thumbnail, warming up', CALLS, () => type(bare));
  await measureCalls('A call with no thumbnail', CALLS, () => type(bare));
  await agent.ok('browser_control', { action: 'remove', ...bare });
  await measureCalls('A call with a thumbnail', PICTURED_CALLS, async () => {
    const before = await number(THUMBNAILS);
    await type();
    await expect.poll(() => number(THUMBNAILS)).toBeGreaterThan(before);
  });
  await agent.close();

  const [pod] = await objects('pods', '--namespace', BROWSERS);
  const shell = async (line) =>
    Number.parseInt(await kubectl('exec', '--namespace', BROWSERS, pod.metadata.name, '--', 'sh', '-c', line), 10);
  const ticks = () => shell(`cat /proc/[0-9]*/stat | sed 's/.*) //' | awk '{ sum += $12 + $13 } END { print sum }'`);
  const [ticksBefore, idleHub] = [await ticks(), await usageOf(hub)];
  await pause(IDLE_SECONDS * 1000);
  report('Idle hub, thousandths of a core', ((await usageOf(hub)).ms - idleHub.ms) / IDLE_SECONDS);
  report('Idle browser, thousandths of a core', (((await ticks()) - ticksBefore) * 10) / IDLE_SECONDS);
  const { pods } = JSON.parse(await kubectl('get', '--raw', '/api/v1/nodes/node2/proxy/stats/summary'));
  report(
    'Idle browser, working set in MB',
    pods.find(({ podRef }) => podRef.namespace === BROWSERS).memory.workingSetBytes / 2 ** 20,
  );
  report('Profile, MB', (await shell('du -sk /profile')) / 1024);
  report('Pod, kB of JSON', JSON.stringify(pod).length / 1024);

  const pings = await addStandIns(database, pod);
  const [loaded] = await hubPods();
  report(`Hub, ms to start and adopt ${STAND_INS} browsers`, (await usageOf(loaded)).ms);
  async function afterPasses(count) {
    const wanted = (Math.floor(pings.count / STAND_INS) + count) * STAND_INS;
    await expect.poll(() => pings.count, { timeout: 300_000 }).toBeGreaterThanOrEqual(wanted);
    return usageOf(loaded);
  }
  const [first, last] = [await afterPasses(2), await afterPasses(PASSES)];
  report('Hub, ms per browser and reconcile pass', (last.ms - first.ms) / PASSES / STAND_INS);
  report(`Hub with ${STAND_INS} browsers, MB`, last.megabytes);
  expect(await number("(select count(*) from browsers where state = 'running')")).toBe(STAND_INS + 1);
});
