import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { agentOver, refOf } from '../harness/agent.ts';
import { startHub } from '../harness/hub.ts';
import { runCommand } from '../harness/run-command.ts';
import { startSite } from '../harness/site.ts';
import { CODING_AGENTS } from './clients.ts';
import { SUITE_FOLDER, startComputer } from './computer.ts';
import { LAST_WORDS, startScriptedModel } from './scripted-model.ts';

const BILL = `<title>Bill</title><form action="/paid"><label>Name <input name="name"></label><button>Pay</button></form>`;

let site, hub, hubPort, person;
beforeAll(async () => {
  site = await startSite({ '/': BILL, '/paid': '<h1>Thank you</h1>' });
  const policy = [{ tool: 'browser_click', target: 'Pay', decision: 'ask' }];
  hub = await startHub({ sites: [site], settings: { policy, limits: { decision_wait: '1s' } } });
  hubPort = Number(new URL(hub.url).port);
  person = (await hub.signIn()).api;
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

async function printedSetUp(client, env = {}) {
  const { code, stdout, stderr } = await runCommand(['connect', client, '--data-dir', hub.dataDir], env);
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

const paymentsBy = (name) => site.requests.filter((request) => request === `GET /paid?name=${name}`);

async function* payTheBill(name) {
  const { text: page } = yield ['browser_navigate', { url: site.url() }];
  const pay = { target: refOf(page, /button \\?"Pay/) };
  yield ['browser_type', { target: refOf(page, /textbox \\?"Name/), text: name }];
  expect(yield ['browser_take_screenshot', {}]).toMatchObject({ hasImage: true });

  const { text: held } = yield ['browser_click', pay];
  expect(held).toContain('approval_pending');
  expect(paymentsBy(name)).toEqual([]);
  const [id] = /req_\w+/.exec(held);
  await person('POST', `/api/requests/${id}/decision`, { decision: 'approve' });
  expect((yield ['ask_human', { action: 'wait', request_id: id }]).text).toContain('approved it');
  expect((yield ['browser_click', pay]).text).toContain('Thank you');
}

test.for(Object.keys(CODING_AGENTS))('%s navigates, types, sees a screenshot and meets an approval', async (client) => {
  const model = await startScriptedModel(payTheBill(client));
  const computer = await startComputer([hubPort, model.port]);
  const output = await CODING_AGENTS[client](computer, await printedSetUp(client), model.url);

  if (model.failure) throw model.failure;
  expect(output).toContain(LAST_WORDS);
  expect(paymentsBy(client)).toHaveLength(1);
  // Gemini CLI does not declare URL elicitation.
  expect(computer.receivedFrom(hubPort).includes('elicitation/create')).toBe(client !== 'gemini');
  expect(model.tools).toHaveLength((await (await hub.connect()).toolNames()).length);
  const schemas = JSON.stringify(model.tools);
  expect(schemas).not.toMatch(/"(exclusiveM..imum|multipleOf|\$ref|const)":|"pattern":"/);
  expect(schemas.includes('wait_for_previous')).toBe(client === 'gemini');
});

test("Claude Desktop's set-up from a hub in a container works on a computer that has only Node", async () => {
  const setUp = await printedSetUp('claude-desktop', { container: 'oci' });
  const { command, args, env } = JSON.parse(setUp).mcpServers.wheelhouse;
  const computer = await startComputer([hubPort]);
  const client = new Client({ name: 'desktop', version: '1' });
  // From this folder, npx finds the pinned version installed and needs no registry.
  const server = computer.inside([command, ...args], { env, cwd: SUITE_FOLDER });
  await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  expect(await agentOver(client).ok('browser_navigate', { url: site.url() })).toContain('button "Pay"');
});

test('the simulated computer reaches only the ports that it was given', async () => {
  const computer = await startComputer([hubPort]);
  const reach = (url) => computer.run(`node -e 'fetch("${url}").then(() => "open", () => "closed").then(console.log)'`);
  expect(await reach(hub.url)).toBe('open\n');
  expect(await reach(site.url())).toBe('closed\n');
});
