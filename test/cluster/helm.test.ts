// One story, in order: a browser that signs in once, and all that then befalls the cluster.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectAgent, refOf } from '../harness/agent.ts';
import { CONTROL_PLANE, kubectl, loseNode, objects, refusal } from '../harness/cluster.ts';
import { apiCaller, cookieFrom } from '../harness/hub.ts';
import { startMembersSite } from '../harness/members-site.ts';
import { startPostgres } from '../harness/postgres-server.ts';
import { openViewer } from '../harness/viewer.ts';
import { BROWSER_NODES, BROWSERS, hubPid, hubPods, inPod, installRelease, SERVICE_URL, urlOf } from './release.ts';

const SIGNED_IN = 'Stored: local-ada, indexed-ada';

describe.skipIf(refusal)('two replicas, installed by Helm', () => {
  const agents = [];
  let site;
  let postgres;
  let release;
  let token;
  let cookie;
  let agent;
  let refs;

  async function connect(url) {
    agents.push(await connectAgent(url, token));
    return agents.at(-1);
  }
  const person = (...request) => apiCaller(SERVICE_URL, { cookie, origin: SERVICE_URL })(...request);
  const browserPods = () => objects('pods', '--namespace', BROWSERS);
  const browserPodIds = async () => (await browserPods()).map(({ metadata }) => metadata.uid);
  const claims = () => objects('persistentvolumeclaims', '--namespace', BROWSERS);

  /** Types into the page, or makes the given call, again and again until stopped. Each outcome is `ok`, or what went wrong. */
  function startTraffic(caller, call = ['browser_type', { target: refs.item, text: 'tea' }]) {
    const outcomes = [];
    let stopped = false;
    const running = (async () => {
      while (!stopped) {
        const reply = await caller.call(...call).catch((error) => ({ isError: true, text: `${error} ${error.cause}` }));
        outcomes.push(reply.isError ? reply.text : 'ok');
      }
    })();
    return {
      outcomes,
      async goesOn() {
        const seen = outcomes.length;
        await expect.poll(() => outcomes.slice(seen + 1)).toContain('ok');
      },
      async stop() {
        stopped = true;
        await running;
      },
    };
  }

  async function expectSignedIn() {
    await expect
      .poll(async () => (await agent.call('browser_navigate', { url: site.url() })).text)
      .toContain('Signed in as ada');
    await agent.ok('browser_wait_for', { text: SIGNED_IN });
  }

  beforeAll(async () => {
    site = await startMembersSite({ host: CONTROL_PLANE });
    postgres = await startPostgres({ host: CONTROL_PLANE });
    release = await installRelease(postgres.url, {
      egress: { public: false, allow: [site.rules[0]] },
      policy: [
        { tool: 'browser_evaluate', decision: 'allow' },
        { target: 'Order', decision: 'ask' },
      ],
      limits: { decision_wait: '100ms', call_timeout: '30s', calls_per_minute: 100_000 },
      browser: { cleanup_interval: '5s' },
    });
    const [first, second] = await hubPods();
    [token] = /\bwh_[\w-]+/.exec(await inPod(first, 'wheelhouse', 'connect', 'claude-code'));
    cookie = await cookieFrom(/http:\S+/.exec(await inPod(second, 'wheelhouse', 'user', 'link', 'owner'))[0]);
    agent = await connect(SERVICE_URL);
  }, 400_000);

  afterAll(async () => {
    await Promise.allSettled(agents.map((each) => each.close()));
    await site?.close();
    await postgres?.remove();
  });

  test('an agent signs in, and either replica serves its refs, its screen, its files and the command line', async () => {
    await expect.poll(async () => (await agent.call('browser_snapshot')).isError).toBe(false);
    await site.signIn(agent, 'ada');
    const page = await agent.ok('browser_snapshot');
    refs = { item: refOf(page, 'textbox "Item"'), order: refOf(page, 'button "Order"') };
    await agent.ok('browser_evaluate', { function: '() => { document.body.style.background = "#00ff00" }' });
    await agent.ok('browser_take_screenshot', { filename: 'page.png' });
    for (const pod of await hubPods()) {
      const through = await connect(urlOf(pod));
      await through.ok('browser_type', { target: refs.item, text: pod.metadata.name });
      expect(await through.ok('browser_files', { action: 'list' })).toContain('page.png');
      const viewer = await openViewer({ url: urlOf(pod) }, { cookie });
      await expect.poll(() => viewer.colourAt({ x: 600, y: 600 })).toBe('#00ff00');
      viewer.close();
      expect(await inPod(pod, 'wheelhouse', 'browser', 'list')).toContain('running');
    }
    expect(await claims()).toHaveLength(1);
  });

  test("pages run in Chromium's own sandbox, in a pod that holds no token", async () => {
    const [{ metadata }] = await browserPods();
    const shell = (line) => kubectl('exec', '--namespace', BROWSERS, metadata.name, '--', 'sh', '-c', line);
    const renderers = await shell(
      'for c in $(grep -l "type=rendere[r]" /proc/[0-9]*/cmdline); do grep NSpid $(dirname $c)/status; done',
    );
    // Each has a second pid, in a namespace of its own.
    expect(renderers).toMatch(/^(NSpid:(\s+\d+){2,}\n?)+$/);
    expect(await shell('cat /proc/mounts')).not.toContain('serviceaccount');
  });

  test('doctor starts a trial browser, leaves the real one alone, and reports the open network as the API does', async () => {
    const before = await browserPodIds();
    const report = await inPod((await hubPods())[0], 'wheelhouse', 'doctor').catch((error) => error.stdout);
    expect(report).toContain('does not enforce the NetworkPolicy');
    expect(report).toContain('A browser started, with its own sandbox on');
    expect(await browserPodIds()).toEqual(before);
    const { boundaries } = (await person('GET', '/api/system')).json.isolation;
    expect(boundaries.filter((each) => !each.in_force)).toMatchObject([{ name: 'Network' }]);
  });

  test('a throw-away browser claims no volume, and a removed one leaves none', async () => {
    const made = [];
    for (const persistent of [false, true]) {
      made.push((await person('POST', '/api/browsers', { persistent, options: { headless: true } })).json);
      await expect.poll(claims).toHaveLength(persistent ? 2 : 1);
    }
    expect(made).toMatchObject([{ health: 'green' }, { health: 'green' }]);
    for (const { id } of made) await person('DELETE', `/api/browsers/${id}`);
    expect(await browserPods()).toHaveLength(1);
    await expect.poll(claims).toHaveLength(1);
  });

  test('a replica is killed under traffic, and no browser, ref or pending approval is lost', async () => {
    const before = await browserPodIds();
    const [doomed, survivor] = await hubPods();
    const [throughDoomed, throughSurvivor] = [await connect(urlOf(doomed)), await connect(urlOf(survivor))];
    await throughDoomed.ok('browser_type', { target: refs.item, text: 'tea' });
    const [requestId] = /req_\w+/.exec(await throughDoomed.fails('browser_click', { target: refs.order }));
    const pid = await hubPid(doomed);

    // An action on the page would void the approval.
    const read = ['browser_snapshot', { target: refs.item }];
    const [cut, steady] = [startTraffic(throughDoomed, read), startTraffic(throughSurvivor, read)];
    await cut.goesOn();
    // The container may end before `kill` has reported back.
    await inPod(doomed, 'sh', '-c', `kill -KILL ${pid}`).catch(() => {});
    await expect.poll(() => cut.outcomes.some((outcome) => outcome !== 'ok')).toBe(true);
    await cut.stop();
    await steady.goesOn();
    await steady.stop();
    expect(new Set(steady.outcomes)).toEqual(new Set(['ok']));

    const decide = apiCaller(urlOf(survivor), { cookie, origin: urlOf(survivor) });
    expect((await decide('POST', `/api/requests/${requestId}/decision`, { decision: 'approve' })).status).toBe(200);
    await throughSurvivor.ok('browser_click', { target: refs.order });
    await expect.poll(() => site.orders).toEqual(['ada: Small tea']);
    expect(await browserPodIds()).toEqual(before);
    const states = async () => (await hubPods()).map(({ status }) => status.containerStatuses[0]);
    await expect.poll(states).toMatchObject([
      { ready: true, restartCount: 1 },
      { ready: true, restartCount: 0 },
    ]);
  });

  test('the hub rolls to a new revision under traffic, and the browser and its refs carry on', async () => {
    const before = await browserPodIds();
    const old = (await hubPods()).map(({ metadata }) => metadata.name);
    const traffic = startTraffic(agent);
    await traffic.goesOn();
    await release.upgrade('--set', 'settings.browser.idle_timeout=1h');
    await kubectl('wait', '--for=delete', '--timeout=120s', ...old.map((name) => `pod/${name}`));
    await traffic.goesOn();
    await traffic.stop();
    expect(new Set(traffic.outcomes)).toEqual(new Set(['ok']));
    expect(await browserPodIds()).toEqual(before);
    await expectSignedIn();
  });

  test("a browser's pod is deleted, and it returns by itself, still signed in", async () => {
    const [{ metadata }] = await browserPods();
    await kubectl('delete', 'pod', '--namespace', BROWSERS, metadata.name);
    await expect.poll(browserPodIds).toEqual([expect.not.stringMatching(metadata.uid)]);
    await expectSignedIn();
    for (const pod of await hubPods()) await (await connect(urlOf(pod))).ok('browser_snapshot');
    // Both replicas lost their link, and only one of them started it again.
    expect(await browserPods()).toMatchObject([{ metadata: { labels: { 'wheelhouse.generation': '2' } } }]);
  });

  test('a node is lost: calls fail clearly, and the browser starts again only once the node is removed', async () => {
    const before = await browserPodIds();
    await kubectl('label', 'node', 'node1', BROWSER_NODES);
    await loseNode('node2');
    // The client gives up at 60 s, so a call that far outlasted the hub's 30 s would throw here.
    for (let failure = ''; !failure.includes('Node node2 has not confirmed'); ) {
      failure = await agent.fails('browser_snapshot');
      expect(failure).toMatch(/^Error (timeout|outcome_unknown|unavailable): .+\nNext: ./);
    }
    expect((await person('GET', '/api/browsers')).json.items).toMatchObject([{ state: 'failed' }]);
    expect(await browserPodIds()).toEqual(before);

    await kubectl('taint', 'node', 'node2', 'node.kubernetes.io/out-of-service=nodeshutdown:NoExecute');
    await expectSignedIn();
    expect(await browserPods()).toMatchObject([{ spec: { nodeName: 'node1' } }]);
  });
});
